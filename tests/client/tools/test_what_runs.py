"""What runs is what was judged: the same function, with the same arguments, once."""

import asyncio
import datetime
import decimal
import inspect
import threading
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
from holdshort_client.chat import call_message
from tests.support.client.frameworks import REQUEST, outputs, script
from tests.support.client.parts import reply
from tests.support.model_server import says
from tests.support.server import PATIENCE, Server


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


def test_what_a_model_allowed_is_resumed_once_by_any_process(model, tmp_path):
    ran, may_answer = [], threading.Event()
    model.otherwise = lambda asked: may_answer.wait(PATIENCE) and says("allow", evidence=[REQUEST])(asked)

    def guard(gate):
        return gate.guarded_tool(name="create_refund", wait=0)(lambda order_id: ran.append(order_id) or "Refunded.")

    with Server(tmp_path) as server:
        deep = {"type": "openai", "url": model.url, "model": "scripted", "timeout": PATIENCE}
        server.start("--mode", "enforce").set_policy(rules=[], judges={"deep": deep})
        first, second = (Holdshort(server.url, server.key("agent"), grace=PATIENCE, observe=False) for _ in range(2))
        with first, second:
            with first.run(REQUEST):
                handle = handle_of(guard(first), "R-7")
            guard(second)
            may_answer.set()

            first.resume(handle, wait=PATIENCE)
            assert first.poll(handle).reply["tier"] == "deep"
            with pytest.raises(ToolRejected, match="already been spent"):
                second.resume(handle)
    assert ran == ["R-7"]


@pytest.mark.parametrize("how", ["run", "arun"])
@pytest.mark.parametrize(
    ("mode", "low_risk", "runs"), [("enforce", [], 1), ("enforce", ["get_x"], 2), ("shadow", [], 2)]
)
def test_a_durable_turn_that_is_given_again_repeats_only_what_is_harmless(live, desk, how, mode, low_risk, runs):
    ran, agent = [], f"again-{mode}"
    live.set_mode(mode, agent=agent)
    messages = [{"role": "user", "content": "Get x."}, call_message("call_1", "get_x", "{}")]

    for _ in range(2):
        with (
            Holdshort(live.url, live.key((agent, "agent")), grace=PATIENCE, observe=False) as gate,
            gate.run(run_id=desk.run_id),
        ):
            runner = ToolRunner(gate, {"get_x": lambda: ran.append(1) or "x is 1"}, durable=True, low_risk=low_risk)
            (result,) = runner.run(messages) if how == "run" else asyncio.run(runner.arun(messages))

    assert len(ran) == runs
    assert ("An earlier attempt" in result["content"]) == (runs == 1)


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
