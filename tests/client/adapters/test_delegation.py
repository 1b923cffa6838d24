"""The client sets `parent` by itself: a supervisor's word must not turn a question into a refund."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import agents
import pytest
from langchain.agents import create_agent
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.tools import tool
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolRuntime
from langgraph.types import Command

from holdshort_client.adapters.langchain import HoldshortMiddleware
from holdshort_client.adapters.openai_agents import guard_agent
from tests.support.client.frameworks import ALL, ScriptedChat, script

QUESTION = "Where is my order R-7?"


@pytest.fixture
def asked(client, monkeypatch):
    """For each action, the id of its latest review and the parent that was sent with it."""
    found, request = {}, client._transport.request

    def noting(method, path, body=None, **options):
        reply = request(method, path, body, **options)
        if path == "/v1/review" and body.get("point") != "after_tool_call":
            found[body["action"]] = reply["id"], body.get("parent")
        return reply

    monkeypatch.setattr(client._transport, "request", noting)
    return found


@pytest.mark.parametrize("framework", ALL)
def test_an_agent_that_a_tool_runs_is_judged_by_the_roots_request(client, desk, tmp_path, asked, framework):
    helper = framework(client, desk.run_id, tmp_path, [[900]])  # on its own word, a person would be asked

    @client.guarded_tool
    def ask_helper():
        with ThreadPoolExecutor(1) as pool:
            return list(pool.submit(helper.start).result().values())

    with client.run(QUESTION):
        ask_helper()

    assert (helper.ran, asked["create_refund"][1]) == ([], asked["ask_helper"][0])


@pytest.mark.parametrize("framework", ALL)
def test_each_adapter_is_the_parent_of_what_its_tool_asks(client, desk, tmp_path, asked, framework):
    supervisor = framework(client, desk.run_id, tmp_path, [[40]])

    def create_refund(order_id: str, amount: int) -> str:
        """Refund an order."""
        return client.check("get_time").verdict

    supervisor.function = create_refund
    supervisor.start()

    assert (asked["get_time"][1], asked["create_refund"][1]) == (asked["create_refund"][0], None)


def test_a_handoff_is_the_parent_until_the_user_speaks_again(client, asked):
    messages = [{"role": "user", "content": QUESTION}]
    with client.run(messages=messages):
        client.handoff("triage", {"order_id": "R-7"})
        with client.run("Refund order R-7."):
            assert client.check("create_refund", {"order_id": "R-7", "amount": 900}, wait=0).verdict == "deny"
        client.check("get_order", parent="")
        messages.append({"role": "user", "content": "And what time is it?"})
        client.check("get_time")

    assert [asked[name][1] for name in ("create_refund", "get_order", "get_time")] == [asked["triage"][0], None, None]


def test_handoffs_back_and_forth_make_no_endless_chain(client):
    with client.run(QUESTION):
        for turn in range(40):
            client.handoff(("planner", "worker")[turn % 2], {"turn": turn})
        assert client.check("get_time").allowed


def test_the_agents_sdk_sets_it_for_handoffs_and_for_agents_as_tools(client, asked):
    def reader(name):
        return agents.function_tool(lambda: "noon", name_override=name)

    clerk = guard_agent(client, agents.Agent("clerk", model=script(("get_date", {})), tools=[reader("get_date")]))
    model = script(("transfer_to_helper", {}), ("ask_clerk", {"input": "Date?"}), ("get_time", {}))
    helper = agents.Agent("helper", model=model, tools=[clerk.as_tool("ask_clerk", "Asks."), reader("get_time")])
    supervisor = guard_agent(client, agents.Agent("supervisor", model=model, handoffs=[helper]))

    asyncio.run(agents.Runner.run(supervisor, "What are the date and the time?"))

    parents = [asked[name][1] for name in ("supervisor", "ask_clerk", "get_date", "get_time")]
    assert parents == [None, asked["supervisor"][0], asked["ask_clerk"][0], asked["supervisor"][0]]


def test_a_langgraph_command_that_hands_off_is_the_next_agents_parent(client, asked):
    @tool
    def transfer_to_helper(runtime: ToolRuntime) -> Command:
        """Hand the conversation to the helper."""
        messages = [*runtime.state["messages"], ToolMessage("Handed over.", tool_call_id=runtime.tool_call_id)]
        return Command(goto="helper", graph=Command.PARENT, update={"messages": messages})

    @tool
    def get_time() -> str:
        """The time."""
        return "noon"

    class CallsOnce(ScriptedChat):
        def _generate(self, messages, *others, **options):
            result = super()._generate(messages)
            if messages[-1].content != "noon":
                result.generations[0].message = AIMessage(
                    "", tool_calls=[{"id": self.name, "name": self.name, "args": {}}]
                )
            return result

    graph = StateGraph(MessagesState)
    for name, own in (("supervisor", transfer_to_helper), ("helper", get_time)):
        model = CallsOnce(next_calls=list, name=own.name)
        graph.add_node(name, create_agent(model, [own], middleware=[HoldshortMiddleware(client)]))
    graph.add_edge(START, "supervisor").compile().invoke({"messages": [("user", "What time is it?")]})

    assert asked["get_time"][1] == asked["transfer_to_helper"][0]
