"""`holdshort import`."""

import json

import pytest

from judge.core.parsing.transcripts.files import read_transcripts
from judge.core.parsing.transcripts.steps import steps_of
from tests.support.client.hosts import ClaudeCode, Codex

ASKED = {"role": "user", "content": "Where is my order A-1001?"}
PARAMS, DONE = {"order_id": "A-1001", "amount": 40}, {"role": "assistant", "content": "Done."}
FUNCTION = {"name": "create_refund", "arguments": json.dumps(PARAMS)}
OPENAI = [
    ASKED,
    {"role": "assistant", "content": None, "tool_calls": [{"id": "c1", "type": "function", "function": FUNCTION}]},
    {"role": "tool", "tool_call_id": "c1", "content": "Refunded."},
    DONE,
]
USE = {"type": "tool_use", "id": "c1", "name": "create_refund", "input": PARAMS}
RESULT = {"type": "tool_result", "tool_use_id": "c1", "content": [{"type": "text", "text": "Refunded."}]}
ANTHROPIC = [
    ASKED,
    {
        "role": "assistant",
        "content": [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "On it."}, USE],
    },
    {"role": "user", "content": [RESULT]},
    DONE,
]
RESPONSES = [
    ASKED,
    {"type": "reasoning", "summary": []},
    {"type": "function_call", "call_id": "c1", **FUNCTION},
    {"type": "function_call_output", "call_id": "c1", "output": "Refunded."},
]
LEGACY = [ASKED, {"role": "assistant", "function_call": FUNCTION}, {"role": "function", "content": "Refunded."}, DONE]


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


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
    ],
    ids=range(10),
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


def test_the_command_fills_the_misfire_table_once_and_reports_bad_lines(live, desk, tmp_path):
    file = tmp_path / "saved.jsonl"
    text = lines({"messages": OPENAI[:2]}, {"messages": OPENAI}) + "{broken\n"
    text += lines({"messages": ANTHROPIC}, {"messages": [{"role": "robot"}]}, 7, {"messages": [DONE], "tools": [1]})
    file.write_text(text.replace("create_refund", "issue_refund"))

    first, second = (live.run("import", file, "--agent", "old-bot", status=2) for _ in range(2))

    assert "Steps added: 6. Already there: 1." in first.stdout
    assert "Steps added: 0." in second.stdout
    assert "100%" in first.stderr
    reported = [line.split(": ")[1] for line in first.stderr.splitlines() if line.startswith(str(file))]
    assert reported == ["line 3", "line 5", "line 6", "line 7"]
    assert {(each["agent"], each["mode"], each["verdict"]) for each in desk.seen()} == {("old-bot", "shadow", "allow")}
    assert live.misfires()["issue_refund"]["rejected"] == 2
    assert desk.pending() == []


def test_an_empty_or_missing_file_is_named(live, tmp_path):
    assert "no conversations" in live.run("import", "-", input="", status=2).stderr
    assert "missing.jsonl" in live.run("import", tmp_path / "missing.jsonl", status=2).stderr


def test_an_approved_plan_is_the_users_word_and_a_summary_is_not():
    result = [{"type": "tool_result", "tool_use_id": "1", "content": "User has approved your plan."}]
    entries = [
        {"message": {"role": "user", "content": "Summary: push it."}, "isCompactSummary": True},
        {"message": {"role": "user", "content": result}, "toolUseResult": {"plan": "1. Edit", "isAgent": False}},
    ]

    (session,) = read_transcripts("\n".join(json.dumps({"type": "user", **each}) for each in entries).encode())

    assert [each["content"] for each in session.messages if each["role"] == "user"] == ["The plan is good."]
