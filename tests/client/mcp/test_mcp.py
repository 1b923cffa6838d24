import asyncio
import json
import subprocess
import sys

import pytest
from mcp import Client, StdioServerParameters

from holdshort_client.mcp.results import add_note, to_judge
from tests.support.client.parts import SHOP
from tests.support.server import PATIENCE, eventually

PROXY = [sys.executable, "-m", "holdshort_client", "mcp"]
ECHO = [sys.executable, "-c", "import sys\nprint('Starting', flush=True)\nfor line in sys.stdin: print(line, end='')"]


def refund(amount):
    return "create_refund", {"order_id": "R-7", "amount": amount}


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_official_sdk_on_both_sides(mode, desk, variables, tmp_path):
    ledger, progress = tmp_path / "ledger", []
    server = StdioServerParameters(command=PROXY[0], args=[*PROXY[1:], "--", *SHOP, str(ledger)], env=variables)

    async def note(done, total, message):
        progress.append((done, message))

    async def session(client):
        assert len((await client.list_tools()).tools) == 2
        assert (await client.read_resource("shop://has-key")).contents[0].text == "False"
        assert (await client.call_tool(*refund(40))).content[0].text == "Refunded 40 on R-7."

        denied = await client.call_tool(*refund(20000))
        assert denied.is_error
        assert "huge-refund" in denied.content[0].text

        assert not (await client.call_tool("get_order", {"order_id": "B-2"})).is_error
        assert "withheld" in (await client.call_tool("get_order", {"order_id": "A-1"})).content[0].text

        held = asyncio.create_task(client.call_tool(*refund(900), progress_callback=note))
        cancelled = asyncio.create_task(client.call_tool(*refund(800)))
        await asyncio.to_thread(desk.next, amount=800)
        cancelled.cancel()
        await asyncio.wait([cancelled])
        await client.list_resources()  # answered while calls are held, and only after the cancellation was read
        await asyncio.to_thread(eventually, lambda: [each["params"]["amount"] for each in desk.pending()] == [900])
        await asyncio.to_thread(desk.decide, "edit", {"amount": 900}, edits={"amount": 450})
        assert "A person edited" in (await held).content[-1].text

    async def main():
        async with Client(server, mode=mode, read_timeout_seconds=PATIENCE) as client:
            await session(client)

    asyncio.run(main())

    assert ledger.read_text().split() == ["40", "450"]
    assert [each["withdrawn"] for each in desk.seen() if each["params"].get("amount") == 800] == [True]
    values = [done for done, _ in progress]
    assert "Waiting for a decision" in progress[0][1]
    assert len(values) >= 3
    assert values == sorted(set(values))


def call(id, name="frozen", **more):
    return {"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {"name": name}, **more}


def test_odd_messages_get_errors_and_never_reach_the_server(desk, variables):
    unknown = {"jsonrpc": "2.0", "id": 9, "method": "x/unknown", "params": {"a": [1]}}
    lines = ["{broken", *map(json.dumps, [[call(1)], call(None), call(2, name=7), call(3, "held_job"), unknown])]

    done = subprocess.run(
        [*PROXY, "--", *ECHO], input="\n".join(lines), env=variables, capture_output=True, text=True, timeout=PATIENCE
    )

    broken, (batched,), no_id, no_name, echoed = map(json.loads, done.stdout.splitlines())
    assert [each["error"]["code"] for each in (broken, batched, no_id, no_name)] == [-32700, -32600, -32600, -32602]
    assert (echoed, done.stderr, done.returncode) == (unknown, "Starting\n", 0)


def test_a_nested_batch_and_arguments_that_are_no_object_are_refused(variables):
    lines = map(json.dumps, [[[call(1)]], call(2, params={"name": "get_order", "arguments": []})])

    done = subprocess.run(
        [*PROXY, "--", *ECHO], input="\n".join(lines), env=variables, capture_output=True, text=True, timeout=PATIENCE
    )

    (nested,), listed = map(json.loads, done.stdout.splitlines())
    assert (nested["error"]["code"], listed["error"]["code"]) == (-32600, -32602)


def test_a_call_that_needs_more_input_is_approved_once(desk, variables):
    asks_first = (
        "import json, sys\n"
        "for message in map(json.loads, sys.stdin):\n"
        "    done = 'inputResponses' in message['params']\n"
        "    result = {'content': [{'type': 'text', 'text': 'Sent.'}]} if done else {'resultType': 'input_required'}\n"
        "    print(json.dumps({'id': message['id'], 'result': result}), flush=True)"
    )
    command = [*PROXY, "--", sys.executable, "-c", asks_first]
    desk.will("allow")

    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=variables, text=True) as proxy:
        results = []
        for message in (call(1, "held_job"), call(2, params={"name": "held_job", "inputResponses": {}})):
            print(json.dumps(message), file=proxy.stdin, flush=True)
            results.append(json.loads(proxy.stdout.readline())["result"])

    assert results[1]["content"][0]["text"] == "Sent."
    assert len(desk.seen("before_tool_call")) == 1


@pytest.mark.parametrize(
    ("command", "changes", "status", "message"),
    [
        (["no-such-server"], {}, 2, "no-such-server"),
        (ECHO, {"HOLDSHORT_KEY": ""}, 2, "HOLDSHORT_KEY"),
        ([sys.executable, "-c", "raise SystemExit(7)"], {}, 7, ""),
    ],
)
def test_a_failure_to_start_is_passed_on(variables, command, changes, status, message):
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*PROXY, "--", *command], env={**variables, **changes}, text=True, **pipes) as proxy:
        assert proxy.wait(PATIENCE) == status
        assert message in proxy.stderr.read()


@pytest.mark.parametrize("structured", [{"note": "planted"}, ["planted"], "planted"])
def test_both_forms_of_a_result_are_judged_and_get_the_note(structured):
    result = {"content": [{"type": "text", "text": "Shipped."}], "structuredContent": structured}

    judged = json.dumps(to_judge(result))
    add_note(result, "A person edited it.", {})

    assert ("planted" in judged, "Shipped." in judged) == (True, True)
    assert all("A person edited it." in json.dumps(form) for form in result.values())
