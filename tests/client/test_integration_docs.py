"""The examples in docs/integrations are run as they stand."""

import asyncio
import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import httpx
import openai
import pytest
from agents.testing import ScriptedModel, assistant_message, function_call
from langgraph.checkpoint.memory import InMemorySaver
from mcp import Client, StdioServerParameters
from pydantic_ai.models.function import FunctionModel

from judge.core.policy.policy_file import accept_policy
from tests.support import checkout
from tests.support.client import frameworks
from tests.support.client.parts import SHOP
from tests.support.server import PATIENCE

FOLDER = checkout.ROOT / "docs/integrations"


def blocks(page, language):
    return checkout.blocks(FOLDER / page, language)


@pytest.fixture
def example(variables, monkeypatch):
    for name in ("HOLDSHORT_URL", "HOLDSHORT_KEY"):
        monkeypatch.setenv(name, variables[name])

    def run(page, **names):
        exec("\n".join(blocks(page, "python")), names)
        return names

    return run


@pytest.fixture
def shell(live, variables, tmp_path):
    """A terminal in which both commands are installed, and whose home is empty."""
    (tmp_path / "bin").mkdir()
    command = tmp_path / "bin/holdshort-client"
    command.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m holdshort_client "$@"\n')
    command.chmod(0o755)
    path = os.pathsep.join([str(command.parent), str(Path(sys.executable).parent), os.environ["PATH"]])
    homes = {"HOME": str(tmp_path), "CODEX_HOME": "", "CLAUDE_CONFIG_DIR": "", "no_proxy": "127.0.0.1"}
    return {
        "env": {**variables, **homes, "HOLDSHORT_DATA": live.environment["HOLDSHORT_DATA"], "PATH": path},
        "cwd": tmp_path,
    }


def run_shell(page, shell):
    (script,) = blocks(page, "sh")
    return subprocess.check_output(["sh", "-ec", script], text=True, timeout=PATIENCE, **shell)


@pytest.mark.parametrize("page", sorted(FOLDER.glob("*.md")), ids=lambda page: page.name)
def test_links_lead_somewhere_and_policies_are_accepted(page):
    index = (FOLDER / "README.md").read_text()

    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = (FOLDER / target if target else page).read_text().lower()
        assert not anchor or f"# {anchor.replace('-', ' ')}\n" in linked, anchor
    assert page.name == "README.md" or f"({page.name})" in index
    assert all(accept_policy(block).model_fields_set for block in blocks(page, "yaml"))


def test_python(example, desk, capsys):
    shop = frameworks.Framework(None, None, None, [])
    desk.will("allow", {"amount": 900})

    example("python.md", create_refund=shop.function)

    rejected, *rest = capsys.readouterr().out.splitlines()
    assert (rejected.split()[0], rest, shop.ran) == ("retry", ["Safe to send.", "Refunded 900."], [40, 40])
    assert blocks("../../client/README.md", "python")[0].replace("A-1001", "R-7") == blocks("python.md", "python")[0]


def test_openai(example, model, desk):
    shop = frameworks.OpenAILoop(None, None, None, [[20000], [40]])
    model.otherwise = shop.reply

    with openai.OpenAI(base_url=model.url, api_key="none") as client:
        example("openai.md", create_refund=shop.function, tools=frameworks.TOOLS, client=client)

    assert shop.ran == [40]


@pytest.mark.parametrize("page", ["langchain.md", "openai-agents.md", "pydantic-ai.md"])
def test_frameworks(page, example, desk):
    shop = frameworks.PydanticAI(None, None, None, [[20000], [40]])
    script = [[function_call("create_refund", params, call_id=id)] for ((id, params),) in shop.turns]
    models = {
        "langchain.md": frameworks.ScriptedChat(next_calls=shop.next_calls),
        "openai-agents.md": ScriptedModel([*script, [assistant_message("Done.")]]),
        "pydantic-ai.md": FunctionModel(shop.reply),
    }

    example(page, create_refund=shop.function, model=models[page])

    assert shop.ran == [40]


def test_a_langgraph_thread_resumes_from_the_servers_webhook(example, desk, webhooks, monkeypatch):
    monkeypatch.setenv("WEBHOOK_SECRET", webhooks.secret)
    shop = frameworks.Framework(None, None, None, [[900]])
    model = frameworks.ScriptedChat(next_calls=shop.next_calls)
    names = example(
        "langgraph.md", create_refund=shop.function, model=model, checkpointer=InMemorySaver(), thread_id=desk.run_id
    )
    body, headers = webhooks.decision_on(desk.decide("allow"))
    receiver = httpx.Client(transport=httpx.WSGITransport(names["receiver"]), base_url="http://receiver")

    forged = receiver.post("/", content=body.replace(b"allow", b"ALLOW"), headers=headers)
    assert (forged.status_code, shop.ran) == (401, [])
    assert [receiver.post("/", content=body, headers=headers).status_code for _ in range(2)] == [204, 204]
    assert shop.ran == [900]


def test_mcp(shell, desk, tmp_path):
    listed = json.loads(*blocks("mcp.md", "json"))["mcpServers"]["shop"]
    (tmp_path / listed["args"][-1]).write_text(Path(SHOP[-1]).read_text())

    async def main():
        async with Client(StdioServerParameters(command=listed["command"], args=listed["args"], **shell)) as client:
            return await client.call_tool("create_refund", {"order_id": "R-7", "amount": 20000})

    assert "huge-refund" in asyncio.run(main()).content[0].text
    assert listed["env"].keys() <= shell["env"].keys()


def test_coding_agents(shell, tmp_path):
    run_shell("coding-agents.md", shell)

    assert "hook claude-code" in (tmp_path / ".claude/settings.json").read_text()
    assert "hook codex" in (tmp_path / ".codex/hooks.json").read_text()


def test_import(shell, tmp_path):
    (tmp_path / "transcripts.jsonl").write_text(*blocks("import.md", "json"))

    assert ["cancel_order", "1", "1", "0"] in map(str.split, run_shell("import.md", shell).splitlines())


def test_http(shell, desk):
    desk.will("allow")
    assert run_shell("http.md", shell) == "Run the refund.\n"
    assert desk.seen()[0]["approval"] == "spent"

    desk.will("deny")
    with pytest.raises(subprocess.CalledProcessError):
        run_shell("http.md", shell)
