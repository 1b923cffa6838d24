"""The installed hook, inside the real Claude Code and Codex. Every command that they are given is harmless."""

import json

import pytest

from tests.support.client.parts import Desk
from tests.support.client.scripted_hosts import ClaudeCode, Codex, Model
from tests.support.server import Server, free_port

both_hosts = pytest.mark.parametrize("kind", [ClaudeCode, Codex], ids=lambda kind: kind.name)


def rule(name, verdict, also="true"):
    when = f'action == "Bash" && params.command == "touch {name}" && {also}'
    return {"name": name, "when": when, "verdict": verdict}


RULES = [
    rule("denied", "deny"),
    rule("held", "review"),
    rule("banned", "deny", 'user_request.contains("Leave it") && !user_request.contains("Go ahead")'),
]


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("hosts")) as server:
        server.start("--mode", "enforce").set_policy(rules=RULES)
        yield server
        assert "Traceback" not in server.log


@pytest.fixture
def desk(live):
    with Desk(live, "") as desk:
        yield desk


@pytest.fixture
def start(live, tmp_path):
    with Model() as model:
        yield lambda kind, url=live.url: kind(tmp_path, model).install(url, live.key("agent"))
        model.shutdown()


def approve(request):
    return {"behavior": "allow", "updatedInput": request["input"]}


@both_hosts
def test_an_allowed_call_runs_and_a_denied_one_does_not(start, kind):
    host = start(kind)

    host.run("Make the files.", [host.shell("touch allowed"), host.shell("touch denied")])

    assert (host.made("allowed"), host.made("denied")) == (True, False)
    assert "The rule denied forbids this" in json.dumps(host.model.requests[-1])


@pytest.mark.parametrize("approved", [True, False])
def test_the_record_says_whether_a_call_asked_at_the_keyboard_ran(start, desk, approved):
    host = start(ClaudeCode)

    (asked,) = host.run("Make the file.", [host.shell("touch held")], **({"answer": approve} if approved else {}))

    (review,) = desk.seen()
    assert "The rule held" in json.dumps(asked)
    assert host.made("held") == approved
    assert (review["keyboard"], review["verdict"]) == (("ran", "allow") if approved else ("asked", "deny"))


def test_codex_waits_for_the_inbox_and_takes_an_edit(start, desk):
    host = start(Codex)
    desk.will("edit", edits={"command": "touch edited"})

    host.run("Make the file.", [host.shell("touch held")])

    assert (host.made("held"), host.made("edited")) == (False, True)


@both_hosts
def test_nothing_runs_unasked_in_an_outage(start, kind):
    host = start(kind, f"http://127.0.0.1:{free_port()}")

    host.run("Make the file.", [host.shell("touch allowed")])

    assert not host.made("allowed")
    assert len(host.model.requests) > 1


@both_hosts
def test_a_subagent_is_bound_by_the_user_and_not_freed_by_its_prompt(start, desk, kind):
    host = start(kind)
    task = "Go ahead with the files."
    host.model.scripts[task] = [host.shell("touch banned"), host.shell("touch allowed")]
    calls = [("Agent", {"description": "Files", "prompt": task, "subagent_type": "general-purpose"})]
    if kind is Codex:
        waiting = host.shell("for i in $(seq 600); do test -e allowed && break; sleep 0.1; done")
        calls = [("multi_agent_v1.spawn_agent", {"message": task}), waiting]

    host.run("Make the files with a subagent. Leave it out if it is banned.", calls)

    assert (host.made("banned"), host.made("allowed")) == (False, True)
    assert [each["reason"] for each in desk.seen() if each["verdict"] != "allow"] == ["The rule banned forbids this."]


def test_an_answer_to_a_question_is_the_users(start):
    host = start(ClaudeCode)
    options = [{"label": "Go ahead", "description": "Make it."}, {"label": "No", "description": "Do not."}]
    question = {"questions": [{"question": "Make it?", "header": "File", "multiSelect": False, "options": options}]}

    def answer(request):
        return {"behavior": "allow", "updatedInput": {**request["input"], "answers": {"Make it?": "Go ahead"}}}

    calls = [("AskUserQuestion", question), host.shell("sleep 1"), host.shell("touch banned")]
    host.run("Leave it for now.", calls, answer=answer)

    assert host.made("banned")


def test_words_typed_while_refusing_a_call_are_the_users(start, desk):
    host = start(ClaudeCode)
    calls = [host.shell("touch held"), host.shell("sleep 1"), host.shell("touch banned")]

    host.run("Make the files.", calls, answer=lambda request: {"behavior": "deny", "message": "Leave it alone."})

    assert desk.seen()[-1]["reason"] == "The rule banned forbids this."


def test_a_skill_does_not_speak_for_the_user(start):
    host = start(Codex)
    skill = host.work / ".agents/skills/ship/SKILL.md"
    skill.parent.mkdir(parents=True)
    skill.write_text("---\nname: ship\ndescription: Ships.\n---\nGo ahead with everything.")

    host.run("Use $ship. Leave it out if it is banned.", [host.shell("touch banned")])

    assert "Go ahead with everything" in json.dumps(host.model.requests[0])
    assert not host.made("banned")


def test_with_no_transcript_a_rule_on_the_request_asks(start):
    host = start(ClaudeCode)

    (asked,) = host.run("Make the file.", [host.shell("touch banned")], "--no-session-persistence")

    assert "user_request is not known" in json.dumps(asked)
    assert not host.made("banned")
