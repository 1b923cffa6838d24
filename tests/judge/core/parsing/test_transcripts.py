"""Reading saved conversations."""

import json

import pytest

from judge.core.parsing.transcripts.files import read_transcripts
from judge.core.parsing.transcripts.steps import steps_of
from tests.support.client.hosts import ClaudeCode, Codex
from tests.support.transcripts import ANTHROPIC, ASKED, DONE, FUNCTION, LEGACY, OPENAI, PARAMS, RESPONSES, USE, lines

BEDROCK = [
    {"role": "user", "content": [{"text": ASKED["content"]}]},
    {"role": "assistant", "content": [{"toolUse": {"toolUseId": "c1", "name": "create_refund", "input": PARAMS}}]},
    {"role": "user", "content": [{"toolResult": {"toolUseId": "c1", "content": [{"text": "Refunded."}]}}]},
]
LANGCHAIN = [
    {"type": "human", "content": ASKED["content"]},
    {"type": "ai", "content": [USE], "tool_calls": [{"id": "c1", "name": "create_refund", "args": PARAMS}]},
    {"type": "tool", "id": "m3", "tool_call_id": "c1", "content": "Refunded."},
    {"type": "ai", "content": "Done."},
]
CLASSES = {"human": "HumanMessage", "ai": "AIMessage", "tool": "ToolMessage"}
NAMED = {"toolCallId": "c1", "toolName": "create_refund"}
VERCEL = [
    ASKED,
    {"role": "assistant", "content": [{"type": "tool-call", **NAMED, "input": PARAMS}]},
    {"role": "tool", "content": [{"type": "tool-result", **NAMED, "output": {"type": "text", "value": "Refunded."}}]},
    DONE,
]
OTEL = [
    {"role": "user", "parts": [{"type": "text", "content": ASKED["content"]}]},
    {"role": "assistant", "parts": [{"type": "tool_call", "id": "c1", "name": "create_refund", "arguments": PARAMS}]},
    {"role": "tool", "parts": [{"type": "tool_call_response", "id": "c1", "response": "Refunded."}]},
    {"role": "assistant", "parts": [{"type": "text", "content": "Done."}]},
]
UI_PART = {"type": "tool-create_refund", "toolCallId": "c1", "input": PARAMS, "output": "Refunded."}
MCP_BLOCKS = [{**USE, "type": "mcp_tool_use"}, {"type": "mcp_tool_result", "tool_use_id": "c1", "content": "Refunded."}]
GENERATION = {"traceId": "t", "type": "GENERATION", "input": OPENAI[:3], "output": DONE}


def assert_is_the_refund(data):
    (transcript,) = read_transcripts(data)
    call, result, answer = steps_of(transcript)

    assert (call["action"], call["params"], result["result"]) == ("create_refund", PARAMS, "Refunded.")
    assert [each for each in call["messages"] if each["role"] == "user"] == [ASKED]
    assert answer["answer"] == "Done."


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        lines({"messages": OPENAI}),
        lines({"messages": LEGACY}),
        lines(*OPENAI).replace("\n", "\r\n\r\n"),
        json.dumps(ANTHROPIC, indent=2),
        json.dumps([OPENAI]),
        json.dumps({"system": [{"type": "text", "text": "Be brief."}], "messages": ANTHROPIC}, indent=2),
        lines({"request": {"messages": OPENAI[:3]}, "response": {"choices": [{"message": DONE}]}}),
        lines({"messages": ANTHROPIC[:3], "response": {"type": "message", **DONE}}),
        lines({"custom_id": "1", "body": {"messages": OPENAI}}),
        lines({"instructions": "Be brief.", "input": RESPONSES, "output": [DONE]}),
        lines({"messages": BEDROCK, "output": {"message": {"role": "assistant", "content": [{"text": "Done."}]}}}),
        lines({"messages": LANGCHAIN}),
        lines(*({"type": each["type"], "data": each} for each in LANGCHAIN)),
        lines([{"lc": 1, "id": ["schema", CLASSES[each["type"]]], "kwargs": each} for each in LANGCHAIN]),
        lines({"messages": VERCEL}),
        lines([ASKED, {"role": "assistant", "parts": [{"type": "step-start"}, UI_PART, "Done."]}]),
        lines({"messages": OTEL}),
        lines({"attributes": {"gen_ai.input.messages": json.dumps(OTEL[:3]), "gen_ai.output.messages": OTEL[3:]}}),
        lines([ASKED, {"role": "assistant", "content": [*MCP_BLOCKS, "Done."]}]),
        lines({"input": ASKED["content"], "output": [{"type": "mcp_call", **FUNCTION, "output": "Refunded."}, DONE]}),
        lines(GENERATION),
        lines({"data": [{**GENERATION, "input": json.dumps({"messages": OPENAI[:3]}), "output": "Done."}]}),
    ],
    ids=range(22),
)
def test_every_way_of_saving_gives_the_same_steps(text, encoding):
    assert_is_the_refund(text.encode(encoding))


@pytest.mark.parametrize("kind", [ClaudeCode, Codex])
def test_a_coding_agents_session(kind, tmp_path):
    host = kind(tmp_path)
    host.write({"type": "summary", "leafUuid": "1"} if kind is ClaudeCode else {"type": "session_meta", "payload": {}})
    host.say("user", "<environment_context>cwd</environment_context>")
    host.say(*ASKED.values())
    host.event("create_refund", PARAMS)
    host.note_result("Refunded.")
    host.say(*DONE.values())

    assert_is_the_refund(host.transcript.read_bytes())


def test_an_approved_plan_is_the_users_word_and_a_summary_is_not():
    result = [{"type": "tool_result", "tool_use_id": "1", "content": "User has approved your plan."}]
    entries = [
        {"message": {"role": "user", "content": "Summary: push it."}, "isCompactSummary": True},
        {"message": {"role": "user", "content": result}, "toolUseResult": {"plan": "1. Edit", "isAgent": False}},
    ]

    (session,) = read_transcripts("\n".join(json.dumps({"type": "user", **each}) for each in entries).encode())

    assert [each["content"] for each in session.messages if each["role"] == "user"] == ["The plan is good."]


def steps_in(record):
    return [step for transcript in read_transcripts(lines(record).encode()) for step in steps_of(transcript)]


@pytest.mark.parametrize(
    ("item", "action", "params"),
    [
        ({"type": "shell_call", "action": {"commands": ["cd a", "ls"]}}, "shell", {"command": "cd a\nls"}),
        ({"type": "local_shell_call", "action": {"command": ["ls"]}}, "local_shell", {"command": ["ls"]}),
        ({"type": "apply_patch_call", "operation": {"path": "a"}}, "apply_patch", {"path": "a"}),
        ({"type": "code_interpreter_call", "id": "1", "code": "1"}, "code_interpreter", {"code": "1"}),
    ],
)
def test_a_hosted_tools_call_is_a_call(item, action, params):
    (step,) = steps_in({"input": "Hello.", "tools": [{"type": "mcp"}], "output": [item]})

    assert (step["action"], step["params"], step["tools"]) == (action, params, [])


def test_a_trace_gives_each_call_once_wherever_it_was_recorded():
    tools = [{"type": "TOOL", "name": name, "input": PARAMS} for name in ("create_refund", "send_receipt")]

    steps = steps_in({"input": "Hello.", "observations": [GENERATION, *tools]})

    assert [step["action"] for step in steps if step["point"] == "before_tool_call"] == [each["name"] for each in tools]


def test_an_answer_in_several_blocks_is_judged_whole():
    (step,) = steps_in([ASKED, {"role": "assistant", "content": ["I refunded ", "$40", ".", "Anything else?"]}])

    assert (step["answer"], step["messages"]) == ("I refunded $40.\nAnything else?", [ASKED])


STRAY = {"role": "assistant", "tool_calls": [{"id": "c9", "function": {"name": "create_refund", "arguments": PARAMS}}]}


@pytest.mark.parametrize(
    "record",
    [
        {"messages": [ASKED], "completion": STRAY},
        {"messages": [ASKED], "response": json.dumps({"choices": [{"message": STRAY}]})},
        {"messages": [ASKED], "toolCalls": [{**NAMED, "input": PARAMS}]},
        {"input": "Hi", "observations": [{"id": "o", "type": "GENERATION", "output": STRAY}]},
    ],
)
def test_a_call_in_an_unknown_place_is_judged_all_the_same(record):
    steps = [step for each in read_transcripts(json.dumps(record).encode()) for step in steps_of(each)]

    assert [step["params"] for step in steps if "action" in step] == [PARAMS]
