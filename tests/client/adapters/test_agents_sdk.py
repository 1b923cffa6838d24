"""What only the OpenAI Agents SDK has: handoffs, and tools from MCP servers."""

import asyncio

import agents
import pydantic
from agents.mcp import MCPServerStdio

from holdshort_client import Holdshort
from holdshort_client.adapters.openai_agents import guard_agent
from tests.support.client.frameworks import REQUEST, outputs, script
from tests.support.client.parts import SHOP
from tests.support.server import PATIENCE


def test_handoffs_are_judged_and_their_targets_are_guarded(client):
    class Notes(pydantic.BaseModel):
        notes: str

    ran = []
    model = script(
        ("transfer_to_legal", {}),
        ("transfer_to_billing", {"notes": "Traceback (most recent call last): KeyError"}),
        ("transfer_to_billing", {"notes": "The customer wants order R-7 refunded."}),
        ("frozen_export", {}),
    )
    export = agents.function_tool(lambda: ran.append("export"), name_override="frozen_export")
    billing, legal = agents.Agent("billing", model=model, tools=[export]), agents.Agent("legal", model=model)
    to_billing = agents.handoff(billing, input_type=Notes, on_handoff=lambda run, given: ran.append(given.notes))
    triage = agents.Agent("triage", model=model, handoffs=[legal, to_billing])
    billing.handoffs.append(triage)

    result = asyncio.run(agents.Runner.run(guard_agent(client, triage), REQUEST))

    to_legal, broken, _, exported = outputs(result)
    assert ("no-legal" in to_legal, "an error instead of data" in broken, "was not run" in exported) == (True,) * 3
    assert (result.last_agent, ran) == (billing, ["The customer wants order R-7 refunded."])


def test_the_tools_of_an_mcp_server_are_guarded_in_a_clone_too(client, tmp_path):
    model = script(*[("create_refund", {"order_id": "R-7", "amount": amount}) for amount in (20000, 40)])
    command = {"command": SHOP[0], "args": [SHOP[1], str(tmp_path / "ledger")]}

    async def main():
        async with MCPServerStdio(command, client_session_timeout_seconds=PATIENCE) as shop:
            agent = guard_agent(client, agents.Agent("support", model=model, mcp_servers=[shop]))
            return await agents.Runner.run(agent.clone(), REQUEST)

    assert "huge-refund" in outputs(asyncio.run(main()))[0]
    assert (tmp_path / "ledger").read_text() == "40\n"


def test_a_sub_agent_acts_under_the_gate_that_it_was_given_last(live, client, desk):
    model = script(("transfer_to_helper", {}), ("get_time", {}))
    clock = agents.function_tool(lambda: "noon", name_override="get_time")
    helper = agents.Agent("helper", model=model, tools=[clock])
    supervisor = guard_agent(client, agents.Agent("supervisor", model=model, handoffs=[helper]))

    with Holdshort(live.url, live.key(("readonly", "agent")), grace=PATIENCE, observe=False) as readonly:
        guard_agent(readonly, helper)
        asyncio.run(agents.Runner.run(supervisor, "What time is it?"))

    assert [each["agent"] for each in desk.seen("before_tool_call") if each["action"] == "get_time"] == ["readonly"]
