"""What runs is what was judged: the same function, with the same arguments, once."""

import asyncio
import datetime
import decimal
import inspect
import uuid

import agents
import pydantic
import pydantic_ai
import pytest
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.models.function import FunctionModel

from holdshort_client import HandoffRejectedError, Holdshort, HoldshortError, ReviewPending, ToolRejected
from holdshort_client.adapters.openai import ToolRunner
from holdshort_client.adapters.openai_agents import guard_agent
from holdshort_client.adapters.pydantic_ai import HoldshortCapability
from tests.client.frameworks import REQUEST
from tests.client.test_agents_sdk import outputs, script
from tests.client.test_outages import reply


def handle_of(tool, *args, **kwargs):
    with pytest.raises(ReviewPending) as caught:
        tool(*args, **kwargs)
    return caught.value.pending.to_json()


def turn(name):
    return [{"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": name, "arguments": "{}"}}]}]


def test_what_changes_during_the_wait_does_not_go_ahead(client, desk):
    ran, people = [], ["ann"]

    async def grown_meanwhile(waiting):
        task = asyncio.create_task(waiting)
        await asyncio.to_thread(desk.next)
        people.append("bob")
        await asyncio.to_thread(desk.decide, "allow")
        await task

    tool = client.guarded_tool(name="held_mail")(lambda to: ran.append(to))
    with pytest.raises(ToolRejected, match="changed while it waited"):
        asyncio.run(grown_meanwhile(asyncio.to_thread(tool, people)))
    assert ran == []


def test_nor_does_a_handoff_that_changes(model):
    payload = {"to": "ann"}
    gate = Holdshort(model.url, "key", observe=False)
    model.otherwise = reply(tier="human")
    assert gate.handoff("triage", payload) is payload

    check = gate.check
    gate.check = lambda *args, **options: (check(*args, **options), payload.update(to="bob"))[0]
    with pytest.raises(HandoffRejectedError, match="changed while it waited"):
        gate.handoff("triage", payload)


class Store:
    def __init__(self, name):
        self.name = name

    def held_wipe(self):
        return self.name


def test_a_handle_resumes_its_own_function_and_never_a_namesake(client, desk):
    def held_wipe():
        return "cache"

    handle = handle_of(client.guarded_tool(wait=0)(held_wipe))
    staging, production = (client.guarded_tool(wait=0)(Store(name).held_wipe) for name in ("staging", "production"))
    desk.decide("allow")
    assert client.resume(handle) == "cache"

    handle = handle_of(staging)
    desk.decide("allow")
    with pytest.raises(HoldshortError, match="Several tools named held_wipe"):
        client.resume(handle)
    del production
    client.guarded_tool(staging.__wrapped__)
    assert client.resume(handle) == "staging"


def test_a_resumed_tool_gets_its_types_back_without_annotations(client, desk):
    unset, store = object(), Store("main")
    given = (b"\xff", {"lines": [(decimal.Decimal("0.10"), uuid.uuid4())]}, {datetime.date(2026, 1, 2), 3}, store)

    @client.guarded_tool(wait=0)
    def held_save(blob, order, days, store, option=unset):
        return blob, order, days, store, option

    handle = handle_of(held_save, *given)
    desk.decide("allow")

    with pytest.raises(HoldshortError, match=r"resume\(handle, store=...\)"):
        client.resume(handle)
    assert client.resume(handle, store=store) == (*given, unset)


def test_what_a_model_allowed_is_resumed_once(model):
    gate, model.otherwise = Holdshort(model.url, "key", wait=0, observe=False), reply("review", tier="deep")
    handle = handle_of(gate.guarded_tool(name="pay")(lambda: "ran"))
    gate._transport.request = lambda *args, **options: {"id": "1", "verdict": "allow", "tier": "deep"}

    assert gate.resume(handle) == "ran"
    with pytest.raises(ToolRejected, match="already been resumed"):
        gate.resume(handle)


def test_a_result_that_cannot_be_reported_is_still_returned(client):
    class Lazy:
        def __str__(self):
            raise RuntimeError("The session is closed.")

    with client.run("Get the row."):
        assert isinstance(client.guarded_tool(name="get_row")(lambda: Lazy())(), Lazy)


def test_an_async_generator_stays_one(client):
    async def rows():
        yield 1
        yield 2

    async def read(tool):
        return [row async for row in tool()]

    allowed = client.guarded_tool(name="get_rows")(rows)
    assert (inspect.isasyncgenfunction(allowed), asyncio.run(read(allowed))) == (True, [1, 2])
    with pytest.raises(ToolRejected):
        asyncio.run(read(client.guarded_tool(name="frozen_export")(rows)))


def test_an_outage_lets_neither_a_held_call_nor_part_of_a_low_risk_name_through(model):
    gate, model.otherwise = Holdshort(model.url, "key", observe=False), reply("review", tier="human")
    runner = ToolRunner(gate, {"get_order": lambda: "ran", "order": lambda: "ran"}, durable=True, low_risk="get_order")
    with gate.run(run_id="run"):
        handle_of(runner.run, turn("get_order"))
        model.otherwise = 503
        assert all("was not run" in runner.run(turn(name))[0]["content"] for name in ("get_order", "order"))


def test_observing_needs_no_run_id(model):
    with Holdshort(model.url, "key", observe=True) as gate:
        model.otherwise = reply()
        assert ToolRunner(gate, {"pay": lambda: "ran"}, durable=True).run(turn("pay"))[0]["content"] == "ran"


@pytest.mark.parametrize("cloned", [False, True])
def test_an_agents_later_tools_and_handoffs_are_guarded(client, cloned):
    ran, model = [], script(("frozen_export", {}), ("transfer_to_legal", {}))
    export = agents.function_tool(lambda: ran.append(1), name_override="frozen_export")
    agent, legal = guard_agent(client, agents.Agent("support", model=model)), agents.Agent("legal", model=model)
    if cloned:
        agent = agent.clone(tools=[export], handoffs=[legal])
    else:
        agent.tools.append(export)
        agent.handoffs.append(legal)

    exported, handed = outputs(asyncio.run(agents.Runner.run(agent, REQUEST)))

    assert (ran, "was not run" in exported, "no-legal" in handed) == ([], True, True)


class Refund(pydantic.BaseModel):
    order_id: str
    amount: int
    token: uuid.UUID = pydantic.Field(default_factory=uuid.uuid4)


class ToCents(AbstractCapability):
    async def before_tool_execute(self, ctx, *, call, tool_def, args):
        if "refund" in args:
            return {"refund": args["refund"].model_copy(update={"amount": 40000})}
        return {**args, "amount": 40000}


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("as_model", [False, True])
def test_pydantic_ai_judges_arguments_as_other_capabilities_leave_them(client, desk, order, as_model):
    ran = []

    def plain(order_id: str, amount: int) -> None:
        ran.append(amount)

    def modelled(refund: Refund) -> None:
        ran.append(refund.amount)

    def answer(messages, info):
        call = pydantic_ai.ToolCallPart("create_refund", {"order_id": "R-7", "amount": 400})
        return pydantic_ai.ModelResponse([call if len(messages) == 1 else pydantic_ai.TextPart("Done.")])

    tool = pydantic_ai.Tool(modelled if as_model else plain, name="create_refund")
    capabilities = [ToCents(), HoldshortCapability(client)][::order]
    asyncio.run(pydantic_ai.Agent(FunctionModel(answer), tools=[tool], capabilities=capabilities).run(REQUEST))

    assert (ran, [each["params"] for each in desk.seen()]) == ([], [{"order_id": "R-7", "amount": 40000}])
