"""The conversation of an OpenAI Agents SDK run, which the SDK shows to hooks but not to tools."""

import weakref
from dataclasses import dataclass, field
from typing import Any, cast

from agents import Agent, AgentHooks, FunctionTool, Handoff, RunContextWrapper

from holdshort_client.adapters.calls import Context, definition
from holdshort_client.asking import new_id
from holdshort_client.chat import from_response_item
from holdshort_client.delegation import Link, back_at, running_tool
from holdshort_client.review import Review
from holdshort_client.values.encoding import jsonable


@dataclass
class Notes:
    run_id: str = field(default_factory=new_id)
    inputs: dict[str, list[Any]] = field(default_factory=dict)
    # By gate and call id.
    reviews: dict[tuple[object, str], Review] = field(default_factory=dict)
    # By the call that they were made under, since an agent that is used as a tool shares these notes.
    handoffs: dict[Link | None, list[Link]] = field(default_factory=dict)


_notes: dict[int, Notes] = {}


def notes_of(run: RunContextWrapper[Any]) -> Notes:
    """The usage counter is the one object that all the contexts of a run share."""
    key = id(run.usage)
    if key not in _notes:
        _notes[key] = Notes()
        weakref.finalize(run.usage, _notes.pop, key, None)
    return _notes[key]


def _under() -> Link | None:
    tool = running_tool()
    return tool.link if tool else None


def note_handoff(run: RunContextWrapper[Any], link: Link) -> None:
    handoffs = notes_of(run).handoffs
    handoffs[_under()] = [*back_at(handoffs.get(_under(), []), link.sender), link]


def context_of(run: RunContextWrapper[Any], agent: Agent[Any], mcp_tools: list[Any]) -> Context:
    notes = notes_of(run)
    items = jsonable(notes.inputs.get(agent.name, run.turn_input))
    tools = [
        definition(tool.name, tool.description, tool.params_json_schema)
        for tool in (*agent.tools, *mcp_tools)
        if isinstance(tool, FunctionTool)
    ]
    tools += [
        definition(each.tool_name, each.tool_description, each.input_json_schema)
        for each in agent.handoffs
        if isinstance(each, Handoff)
    ]
    handoffs = back_at(notes.handoffs.get(_under(), []), agent.name)
    return Context(list(filter(None, map(from_response_item, items))), tools, guess=notes.run_id, handoffs=handoffs)


def recording(hooks: AgentHooks[Any] | None) -> AgentHooks[Any]:
    """The agent's hooks, which now also note what the model is shown."""
    recorder: Any = AgentHooks()
    own = hooks or AgentHooks()
    for name in dir(recorder):
        if name.startswith("on_"):
            setattr(recorder, name, getattr(own, name))

    async def on_llm_start(run: RunContextWrapper[Any], agent: Agent[Any], system: str | None, items: Any) -> None:
        notes_of(run).inputs[agent.name] = [*([{"role": "system", "content": system}] if system else []), *items]
        await own.on_llm_start(run, agent, system, items)

    recorder.on_llm_start = on_llm_start
    return cast(AgentHooks[Any], recorder)
