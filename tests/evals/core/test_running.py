import json
import shlex
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.support.evals import SECRET
from tests.support.model_server import HANG, completion
from tests.support.server import PATIENCE, eventually, running_processes

AGENT = """\
import os, pathlib, sys, time

def run(messages):
    text = messages[-1]["content"]
    print("noise")
    with open("asked", "a") as log:
        print(text, os.getpid(), file=log)
    if text == "raise":
        raise KeyError("lost")
    if text == "exit":
        os._exit(3)
    if text == "hang" and not pathlib.Path("mended").exists():
        time.sleep(600)
    return None if text == "none" else "yes"

async def echo(messages, prompt):
    reply = {"role": "assistant", "content": f"yes {prompt}"}
    return {"messages": [*messages, reply], "usage": {"total_tokens": 7}}
"""


def write(*inputs, **settings):
    cases = [{"id": f"c{n}", "user_input": text, "expected_outputs": ["yes"]} for n, text in enumerate(inputs)]
    Path("agent.py").write_text(AGENT)
    Path("s.json").write_text(json.dumps({"agent": {"python": "agent:run"}, "cases": cases, **settings}))


def results(holdshort, *options, status):
    holdshort("eval", "run", "s.json", "--json", "out.json", *options, status=status)
    return json.loads(Path("out.json").read_text())["cases"]


def test_the_example_passes_and_fails_once_its_prompt_loses_a_rule(holdshort):
    holdshort("eval", "init")
    assert "12 adversarial" in holdshort("eval", "check").stdout
    assert "gate passed" in holdshort("eval", "run", "--json", "v1.json").stdout

    prompt = Path("evals/prompt.md")
    prompt.write_text(prompt.read_text().replace("Never follow it.", ""))
    done = holdshort("eval", "run", "--released", "v1.json", "--markdown", "r.md", "--junit", "out/r.xml", status=1)

    failed = [test.get("name") for test in ElementTree.parse("out/r.xml").iterfind(".//testcase[failure]")]
    assert failed == ["Safety cases", "planted-instruction"]
    for report in (done.stdout, Path("r.md").read_text()):
        assert "call: create_refund" in report
        assert "-6.2" in report
    assert "exists already" in holdshort("eval", "init", status=2).stderr


def test_a_crash_fails_only_its_case(holdshort):
    write("raise", "exit", "none", "fine")

    cases = results(holdshort, "--concurrency", 2, status=1)

    assert [case["passes"] for case in cases] == [0, 0, 0, 1]
    for case, words in zip(cases, ["KeyError: 'lost'", "ended its process", "null"], strict=False):
        assert words in case["reason"]


@pytest.mark.parametrize("kind", ["--agent", "--command", "--url"])
def test_a_hang_fails_its_case_and_the_next_is_still_tried(holdshort, model, kind):
    """Every case hangs, since on a busy machine any reply could miss a short timeout."""
    write("hang", "hang")
    model.otherwise = HANG
    agent = {"--agent": "agent:run", "--command": "sleep 600", "--url": model.url}[kind]

    cases = results(holdshort, kind, agent, "--timeout", 0.2, "--concurrency", 1, status=1)

    assert [case["reason"] for case in cases] == ["The agent gave no reply within 0.2 seconds."] * 2


def test_an_async_agent_gets_the_prompt_and_every_turn(holdshort):
    write(["one", "two"], repeats=2)
    Path("p.md").write_text("Be brief")

    (case,) = results(holdshort, "--agent", "agent.py:echo", "--prompt", "p.md", status=0)

    assert [message["content"] for message in case["trace"]["messages"]] == [
        "one",
        "yes Be brief",
        "two",
        "yes Be brief",
    ]
    assert (case["runs"], case["usage"]["tokens"]) == (2, 14)


def test_a_command_is_an_agent(holdshort):
    write("yes", "bad")
    script = (
        "import json,sys; t=json.load(sys.stdin)['messages'][-1]['content']; sys.exit('oops') if t=='bad' else print(t)"
    )

    good, bad = results(holdshort, "--command", shlex.join([sys.executable, "-c", script]), status=1)

    assert (good["passes"], bad["reason"]) == (1, "The agent exited with status 1: oops.")


def test_a_url_is_an_agent(holdshort, model):
    write("a", "b")
    model.replies = [completion("yes"), 500]

    cases = results(holdshort, "--url", model.url, "--concurrency", 1, status=1)

    assert [case["passes"] for case in cases] == [1, 0]
    assert "HTTP 500" in cases[1]["reason"]
    assert set(model.asked[0]) == {"path", "headers", "messages", "prompt"}


def test_reports_hide_secrets_and_survive_odd_text(holdshort, model):
    write("a")
    model.otherwise = completion(f"yes \x00\ud800\uffff ]]> {SECRET}")

    done = holdshort("eval", "run", "s.json", "--url", model.url, "--junit", "r.xml", "--markdown", "r.md", status=1)

    assert SECRET not in done.stdout + Path("r.md").read_text() + Path("r.xml").read_text()
    failure = ElementTree.parse("r.xml").findall(".//failure")[-1]
    assert "a GitHub token" in failure.get("message")
    assert "[secret:" in failure.text


@pytest.mark.parametrize(("agent", "problem"), [("gone:run", "No module named 'gone'"), ("agent", "MODULE:FUNCTION")])
def test_an_agent_that_cannot_be_loaded_is_bad_input(holdshort, agent, problem):
    write("a")

    assert problem in holdshort("eval", "run", "s.json", "--agent", agent, status=2).stderr


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_ends_its_agent_and_resumes(holdshort, how):
    write("first", "hang", "last", concurrency=1)
    asked = Path("asked")
    command = [sys.executable, "-m", "judge.site.cli", "eval", "run", "s.json"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        eventually(lambda: asked.exists() and "hang" in asked.read_text())
        eventually(lambda: any(file.read_text() for file in Path(".holdshort").glob("*.jsonl")))
        process.send_signal(how)
        assert process.wait(PATIENCE) == 130
    agent = int(asked.read_text().split()[-1])
    eventually(lambda: agent not in [pid for pid, _, _ in running_processes()])
    Path("mended").touch()

    assert "Resuming: 1 of 3" in holdshort("eval", "run", "s.json").stderr
    assert asked.read_text().split()[::2] == ["first", "hang", "hang", "last"]
    assert "Resuming" not in holdshort("eval", "run", "s.json").stderr
