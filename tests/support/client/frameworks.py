"""Each framework with a scripted model, behind one interface.

`turns` lists, for each turn of the model, the amounts that it refunds at once. `start` and `resume` give each call's
result by its id, or None when the run has paused. `resume` builds everything anew from what was stored.
"""

import asyncio
import json
from contextlib import ExitStack

import agents
import openai
import pydantic_ai
from agents.testing import ScriptedModel, assistant_message, function_call
from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import tools_condition
from pydantic_ai.messages import ModelMessagesTypeAdapter, ModelResponse, TextPart, ToolCallPart, ToolReturnPart
from pydantic_ai.models.function import FunctionModel

from holdshort_client import ReviewPending
from holdshort_client.adapters.langchain import HoldshortMiddleware
from holdshort_client.adapters.langgraph import GuardedToolNode, resume_command
from holdshort_client.adapters.openai import ToolRunner
from holdshort_client.adapters.openai_agents import guard_agent, release_decided
from holdshort_client.adapters.pydantic_ai import HoldshortCapability, resume_results
from tests.support.model_server import ScriptedModel as ModelServer
from tests.support.model_server import completion

agents.set_tracing_disabled(True)
pydantic_ai.models.ALLOW_MODEL_REQUESTS = False

SYSTEM, REQUEST = "You work for the shop.", "Please refund order R-7."
SCHEMA = {"type": "object", "properties": {"order_id": {"type": "string"}, "amount": {"type": "integer"}}}
TOOLS = [
    {"type": "function", "function": {"name": "create_refund", "description": "Refund an order.", "parameters": SCHEMA}}
]


class Framework:
    def __init__(self, gate, run_id, folder, turns, *, durable=False):
        self.gate, self.run_id, self.folder, self.durable, self.ran = gate, run_id, folder, durable, []
        self.turns = [
            [(f"call_{turn}_{amount}", {"order_id": "R-7", "amount": amount}) for amount in amounts]
            for turn, amounts in enumerate(turns)
        ]

        def create_refund(order_id: str, amount: int) -> str:
            """Refund an order."""
            self.ran.append(amount)
            return f"Refunded {amount} on {order_id}."

        self.function = create_refund

    def next_calls(self):
        return self.turns.pop(0) if self.turns else []


class OpenAILoop(Framework):
    def start(self):
        self.stored = json.dumps([{"role": "system", "content": SYSTEM}, {"role": "user", "content": REQUEST}])
        return self.resume()

    def reply(self, asked):
        calls = [
            {"id": id, "type": "function", "function": {"name": "create_refund", "arguments": json.dumps(params)}}
            for id, params in self.next_calls()
        ]
        return completion(None if calls else "Done.", role="assistant", tool_calls=calls or None)

    def answer(self, runner, messages):
        return runner.run(messages)

    def resume(self):
        messages, runner = json.loads(self.stored), ToolRunner(self.gate, [self.function], TOOLS, durable=self.durable)
        with ModelServer() as server, ExitStack() as stack:
            if self.durable:
                stack.enter_context(self.gate.run(run_id=self.run_id))
            else:
                messages[0]["name"] = self.run_id
            server.otherwise = self.reply
            model = stack.enter_context(openai.OpenAI(base_url=server.url, api_key="none"))
            while messages[-1].get("content") != "Done.":
                try:
                    messages += self.answer(runner, messages)
                except ReviewPending:
                    self.stored = json.dumps(messages)
                    return None
                reply = model.chat.completions.create(model="scripted", messages=messages, tools=TOOLS)
                messages.append(reply.choices[0].message.model_dump(exclude_none=True))
        return {each["tool_call_id"]: each["content"] for each in messages if each["role"] == "tool"}


class AsyncOpenAILoop(OpenAILoop):
    def answer(self, runner, messages):
        return asyncio.run(runner.arun(messages))


class ScriptedChat(BaseChatModel):
    next_calls: object
    _llm_type = "scripted"

    def bind_tools(self, tools, **options):
        return self

    def _generate(self, messages, stop=None, run_manager=None, **options):
        calls = [{"id": id, "name": "create_refund", "args": params} for id, params in self.next_calls()]
        return ChatResult(generations=[ChatGeneration(message=AIMessage("" if calls else "Done.", tool_calls=calls))])


class LangChain(Framework):
    opening = (("user", REQUEST),)

    def build(self, saver):
        middleware = [HoldshortMiddleware(self.gate, durable=self.durable)]
        model = ScriptedChat(next_calls=self.next_calls)
        return create_agent(
            model, [tool(self.function)], system_prompt=SYSTEM, middleware=middleware, checkpointer=saver
        )

    def start(self):
        return self.go(lambda state: {"messages": list(self.opening)})

    def resume(self):
        return self.go(resume_command)

    def invoke(self, input_for, config):
        with SqliteSaver.from_conn_string(str(self.folder / "graph.sqlite")) as saver:
            graph = self.build(saver)
            return graph.invoke(input_for(graph.get_state(config)), config)

    def go(self, input_for):
        state = self.invoke(input_for, {"configurable": {"thread_id": self.run_id}})
        if "__interrupt__" in state:
            return None
        return {each.tool_call_id: each.content for each in state["messages"] if isinstance(each, ToolMessage)}


class LangGraph(LangChain):
    def build(self, saver):
        model, graph = ScriptedChat(next_calls=self.next_calls), StateGraph(MessagesState)
        graph.add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
        tools = GuardedToolNode(self.gate, [tool(self.function)], durable=self.durable, system_prompt=SYSTEM)
        graph.add_node("tools", tools)
        graph.add_edge(START, "model").add_conditional_edges("model", tools_condition).add_edge("tools", "model")
        return graph.compile(checkpointer=saver)


class Awaited:
    def invoke(self, input_for, config):
        graph = self.build(vars(self).setdefault("saver", InMemorySaver()))
        return asyncio.run(graph.ainvoke(input_for(graph.get_state(config)), config))


class AsyncLangChain(Awaited, LangChain):
    pass


class AsyncLangGraph(Awaited, LangGraph):
    pass


class AgentsSDK(Framework):
    def build(self):
        script = [[function_call("create_refund", params, call_id=id) for id, params in turn] for turn in self.turns]
        self.model = vars(self).get("model") or ScriptedModel([*script, [assistant_message("Done.")]])
        agent = agents.Agent(
            "support", instructions=SYSTEM, model=self.model, tools=[agents.function_tool(self.function)]
        )
        return guard_agent(self.gate, agent, durable=self.durable)

    def start(self):
        return asyncio.run(self.go(None))

    def resume(self):
        return asyncio.run(self.go(self.stored))

    async def go(self, stored):
        agent, given = self.build(), REQUEST
        with self.gate.run(run_id=self.run_id) if self.durable else ExitStack():
            if stored:
                given = await agents.RunState.from_string(agent, stored)
                await release_decided(given)
            result = await agents.Runner.run(agent, given)
        if result.interruptions:
            self.stored = result.to_state().to_string()
            return None
        return {each["call_id"]: each["output"] for each in result.to_input_list() if "output" in each}


class PydanticAI(Framework):
    def reply(self, messages, info):
        calls = [ToolCallPart("create_refund", params, id) for id, params in self.next_calls()]
        return ModelResponse(calls or [TextPart("Done.")])

    def start(self):
        return self.go(REQUEST)

    def resume(self):
        history = ModelMessagesTypeAdapter.validate_json(self.stored)
        return self.go(message_history=history, deferred_tool_results=resume_results(self.requests))

    def go(self, *prompt, **options):
        agent = pydantic_ai.Agent(
            FunctionModel(self.reply),
            instructions=SYSTEM,
            tools=[self.function],
            output_type=[str, pydantic_ai.DeferredToolRequests],
            capabilities=[HoldshortCapability(self.gate, durable=self.durable)],
        )
        result = asyncio.run(agent.run(*prompt, **options))
        if isinstance(result.output, pydantic_ai.DeferredToolRequests):
            self.stored, self.requests = result.all_messages_json(), result.output
            return None
        parts = [part for message in result.all_messages() for part in message.parts]
        return {part.tool_call_id: part.content for part in parts if isinstance(part, ToolReturnPart)}


ALL = [OpenAILoop, AsyncOpenAILoop, LangChain, AsyncLangChain, LangGraph, AsyncLangGraph, AgentsSDK, PydanticAI]


def script(*calls):
    turns = [[function_call(name, params, call_id=f"call_{turn}")] for turn, (name, params) in enumerate(calls)]
    return ScriptedModel([*turns, [assistant_message("Done.")]])


def outputs(result):
    return [str(each["output"]) for each in result.to_input_list() if "output" in each]
