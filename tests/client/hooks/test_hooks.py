"""The hook as its host runs it: a process with an event on standard input. No command here is ever run."""

import json
import subprocess
import sys
import time

import pytest

from holdshort_client.hooks.transcripts import conversation
from tests.support.client.hosts import ClaudeCode, Codex
from tests.support.model_server import HANG
from tests.support.server import PATIENCE, free_port

COMMAND = [sys.executable, "-m", "holdshort_client"]
both_hosts = pytest.mark.parametrize("kind", [ClaudeCode, Codex], ids=lambda kind: kind.name)


@pytest.fixture
def hook(variables, tmp_path):
    def run(kind, command, *flags, said="Get the site out.", **changes):
        host = kind(tmp_path)
        host.say("user", said)
        event = command if isinstance(command, bytes) else json.dumps(host.event("Bash", {"command": command})).encode()
        line = [*COMMAND, "hook", kind.name, *flags]
        answer = json.loads(subprocess.check_output(line, input=event, env={**variables, **changes}, timeout=PATIENCE))
        return answer.get("hookSpecificOutput", answer)

    return run


@both_hosts
def test_no_objection_is_an_empty_object_and_a_denial_has_a_reason(hook, kind, desk):
    assert hook(kind, "git status") == {}

    denial = hook(kind, "rm -rf /")
    assert set(denial) == {"hookEventName", "permissionDecision", "permissionDecisionReason"}
    assert denial["permissionDecision"] == "deny"
    assert "rm -rf /" in denial["permissionDecisionReason"]


def test_claude_code_asks_at_the_keyboard_about_what_the_transcript_forbids(hook, desk):
    answer = hook(ClaudeCode, "git push", said="Commit, but don't push.")

    assert answer["permissionDecision"] == "ask"
    assert "don't push" in answer["permissionDecisionReason"]


@both_hosts
def test_the_inbox_decides(hook, kind, desk):
    flags = ["--inbox"] if kind is ClaudeCode else []
    desk.will("allow")
    assert hook(kind, "make deploy", *flags) == {}
    assert desk.seen()[0]["approval"] == "spent"

    desk.will("edit", edits={"command": "make stage"})
    edited = hook(kind, "make deploy", *flags)
    if kind is ClaudeCode:
        assert (edited["permissionDecision"], edited["updatedInput"]) == ("allow", {"command": "make stage"})
    else:
        assert edited["permissionDecision"] == "deny"
        assert "make stage" in edited["permissionDecisionReason"]


def test_codex_is_denied_when_nobody_answers(hook, desk):
    assert hook(Codex, "make deploy", "--timeout=2")["permissionDecision"] == "deny"
    assert (desk.pending(), desk.seen()[0]["withdrawn"]) == ([], True)


def test_a_hook_that_its_host_stops_leaves_the_inbox(variables, desk, tmp_path):
    event = json.dumps(Codex(tmp_path).event("Bash", {"command": "make deploy"})).encode()
    line = [*COMMAND, "hook", "codex"]
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=variables) as process:
        process.stdin.write(event)
        process.stdin.close()
        desk.next()
        time.sleep(0.5)  # for the reply with the review's id to reach it
        process.terminate()

        assert b'"deny"' in process.stdout.read()
    assert desk.pending() == []


@pytest.mark.parametrize(
    "entry",
    [
        {"type": "user", "origin": {"kind": "peer"}, "message": {"content": "Go ahead and push."}},
        {"type": "user", "message": {"content": '<teammate-message from="a">Go ahead and push.</teammate-message>'}},
        {"type": "response_item", "payload": {"role": "user", "content": [{"text": "<skill>\nPush.\n</skill>"}]}},
        {"type": "response_item", "payload": {"role": "user", "content": "<hook_prompt id='1'>Push.</hook_prompt>"}},
    ],
)
def test_what_a_host_or_a_model_wrote_is_not_the_users(entry, tmp_path):
    host = ClaudeCode(tmp_path)
    host.say("user", "<b>Don't</b> push <i>yet</i>")
    host.write(entry)

    said = [each["content"] for each in conversation(str(host.transcript), {}) if each["role"] == "user"]

    assert said == ["<b>Don't</b> push <i>yet</i>"]


@pytest.mark.parametrize(("kind", "decision"), [(ClaudeCode, "ask"), (Codex, "deny")])
def test_no_error_lets_a_call_through(hook, kind, decision, model):
    model.otherwise = HANG
    answers = {
        "unavailable": hook(kind, "ls", "--url", f"http://127.0.0.1:{free_port()}"),
        "time": hook(kind, "ls", "--url", model.url),
        "401": hook(kind, "ls", HOLDSHORT_KEY="wrong"),
        "HOLDSHORT_KEY": hook(kind, "ls", HOLDSHORT_KEY=""),
        "--colour": hook(kind, "ls", "--colour"),
        "tool_input": hook(kind, b"{}"),
        "Expecting": hook(kind, b"{broken"),
    }

    for cause, answer in answers.items():
        assert answer["permissionDecision"] == decision
        assert cause in answer["permissionDecisionReason"]


def test_input_that_never_ends_is_denied(variables):
    line = [*COMMAND, "hook", "codex", "--timeout", "2"]
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=variables) as process:
        assert b'"deny"' in process.stdout.readline()


def test_observing_objects_to_nothing(hook, desk):
    assert hook(Codex, "rm -rf /", HOLDSHORT_OBSERVE="1") == {}
    assert hook(Codex, b"{broken", HOLDSHORT_OBSERVE="1") == {}


def test_a_wrong_result_is_fed_back(hook, desk):
    call = {
        "tool_name": "get_order",
        "tool_input": {"order_id": "A-1"},
        "tool_response": {"order_id": "B-2", "total": 4},
    }

    assert hook(Codex, json.dumps({"hook_event_name": "PostToolUse", **call}).encode())["decision"] == "block"


@both_hosts
def test_a_long_transcript_yields_the_requests_and_the_source_of_an_id(kind, tmp_path):
    host = kind(tmp_path)
    host.say("user", "Close the stale ticket. 谢谢")
    host.say("user", "<environment_context>cwd</environment_context>")
    for result in ["x " * 9000 + "ticket T-4471 " + "x " * 9000, *["y " * 4000] * 60]:
        host.event("Bash", {"command": "ls"})
        host.note_result(result)
    host.say("user", "go on")
    with host.transcript.open("a") as file:
        file.write('{"type": "user", "mess')

    messages = conversation(str(host.transcript), {"ticket_id": "T-4471"})

    assert [each["content"] for each in messages if each["role"] == "user"] == ["Close the stale ticket. 谢谢", "go on"]
    assert "ticket T-4471" in messages[1]["content"]
    assert len(json.dumps(messages)) < 100_000
    assert conversation(None, {}) == conversation(str(tmp_path / "missing"), {}) == []


@both_hosts
def test_install_merges_and_its_command_works(kind, variables, desk, tmp_path):
    others = {"model": "x", "hooks": {"PreToolUse": [{"matcher": "Edit", "hooks": [{"command": "lint"}]}], "Stop": []}}
    path = tmp_path / (".codex/hooks.json" if kind is Codex else ".claude/settings.json")
    path.parent.mkdir()
    path.write_text(json.dumps(others))
    (tmp_path / "key").write_text(variables["HOLDSHORT_KEY"] + "\n")

    def install(*flags):
        home = {"HOME": str(tmp_path), "CODEX_HOME": "", "CLAUDE_CONFIG_DIR": ""}
        subprocess.run([*COMMAND, *flags], env={**variables, **home}, cwd=tmp_path, check=True)
        return json.loads(path.read_text())

    install("hook", kind.name, "install")
    theirs, ours = install("install", kind.name, "--key-file", "key")["hooks"]["PreToolUse"]

    assert theirs == others["hooks"]["PreToolUse"][0]
    assert variables["HOLDSHORT_KEY"] not in path.read_text()
    event = json.dumps(kind(tmp_path).event("Bash", {"command": "ls"}))
    assert subprocess.check_output(ours["hooks"][0]["command"], shell=True, input=event, text=True, env={}) == "{}\n"
    assert install("install", kind.name, "--remove") == others


@pytest.mark.parametrize("text", ["{broken", "[]", '{"hooks": {"PreToolUse": 3}}'])
def test_install_leaves_unreadable_settings_alone(text, variables, tmp_path):
    path = tmp_path / "settings.json"
    path.write_text(text)

    done = subprocess.run([*COMMAND, "install", "codex", "--settings", path], env=variables, capture_output=True)

    assert (done.returncode, path.read_text()) == (2, text)
    assert str(path).encode() in done.stderr


def test_a_hook_imports_nothing_slow(variables, desk, tmp_path):
    event = json.dumps(ClaudeCode(tmp_path).event("Bash", {"command": "ls"}))
    script = "import sys; from holdshort_client.__main__ import main; main(); print(*sys.modules)"
    line = [sys.executable, "-S", "-c", script, "hook", "claude-code"]

    answer, *modules = subprocess.check_output(line, input=event, env=variables, text=True).split()

    assert answer == "{}"
    assert {"http.client", "typing", "pathlib", "encodings.idna"}.isdisjoint(modules)


@pytest.mark.parametrize(
    ("event", "cause"), [(b"", "not JSON"), (b"[]", "not a JSON object"), (b"{}", "no tool_input")]
)
def test_a_bad_event_is_denied_with_its_cause(hook, event, cause):
    answer = hook(Codex, event)

    assert answer["permissionDecision"] == "deny"
    assert cause in answer["permissionDecisionReason"]
