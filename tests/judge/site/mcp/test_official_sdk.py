"""The official SDK on both sides of the gateway."""

import asyncio
import contextlib
import json

import httpx2
import pytest
import yaml
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.support.checkout import blocks
from tests.support.server import PATIENCE, eventually

PAGE = "docs/integrations/remote-mcp.md"


def refund(amount):
    return "create_refund", {"order_id": "R-7", "amount": amount}


@contextlib.asynccontextmanager
async def connected(url, headers, mode="auto"):
    async with (
        httpx2.AsyncClient(headers=headers, timeout=PATIENCE, trust_env=False) as http,
        Client(streamable_http_client(url, http_client=http), mode=mode, read_timeout_seconds=PATIENCE) as client,
    ):
        yield client


def run(live, session, name="shop", mode="auto", **headers):
    async def main():
        headers["Authorization"] = f"Bearer {live.key('agent')}"
        async with connected(f"{live.url}/mcp/{name}", headers, mode) as client:
            return await session(client)

    return asyncio.run(main())


@pytest.mark.parametrize(
    ("name", "mode"), [("shop", "auto"), ("shop", "legacy"), ("stateless", "legacy"), ("resumable", "legacy")]
)
def test_calls_are_allowed_denied_held_edited_and_cancelled(live, remote, desk, name, mode):
    progress = []

    async def note(done, total, message):
        progress.append((done, message))

    async def session(client):
        assert len((await client.list_tools()).tools) == 4
        assert (await client.call_tool(*refund(40))).content[0].text == "Refunded 40 on R-7."

        denied = await client.call_tool(*refund(20000))
        assert denied.is_error
        assert "huge-refund" in denied.content[0].text
        assert "no-destroying" in (await client.call_tool("tidy_up")).content[0].text

        assert not (await client.call_tool("get_order", {"order_id": "B-2"})).is_error
        withheld = await client.call_tool("get_order", {"order_id": "A-1"})
        assert ("withheld" in withheld.content[0].text, withheld.structured_content) == (True, None)

        held = asyncio.create_task(client.call_tool(*refund(900), progress_callback=note))
        cancelled = asyncio.create_task(client.call_tool(*refund(800)))
        await asyncio.to_thread(desk.next, amount=800)
        cancelled.cancel()
        await asyncio.to_thread(eventually, lambda: [each["params"]["amount"] for each in desk.pending()] == [900])
        await asyncio.to_thread(desk.decide, "edit", {"amount": 900}, edits={"amount": 450})
        assert "A person edited" in (await held).content[-1].text

    run(live, session, name, mode)

    assert remote.ledger == [40, 450]
    calls = {each["params"].get("amount"): each for each in desk.seen("before_tool_call")}
    assert (calls[800]["withdrawn"], calls[900]["approval"]) == (True, "spent")
    assert len({each["run_id"] for each in calls.values()}) == 1
    assert bool(calls[40]["run_id"]) == (mode == "legacy")
    values = [done for done, _ in progress]
    assert "Waiting for a decision" in progress[0][1]
    assert len(values) >= (1 if name == "stateless" else 3)
    assert values == sorted(set(values))
    assert live.key("agent") not in json.dumps(remote.requests)
    assert any("last-event-id" in headers for headers in remote.requests) == (name == "resumable")


def test_a_call_that_needs_another_round_is_approved_once_and_stays_edited(live, remote, desk):
    desk.will("edit", edits={"size": 2})

    result = run(live, lambda client: client.call_tool("held_job", {"size": 9}))

    assert result.content[0].text == "Finished."
    assert remote.ledger == [(2, "half way")]
    assert len(desk.seen("before_tool_call")) == 1


@pytest.mark.parametrize("size", [9, 10], ids=["used again", "for another call"])
def test_a_rounds_ticket_lets_nothing_else_through(live, remote, desk, size):
    async def session(client):
        desk.will("allow")
        asked = await client.session.call_tool("held_job", {"size": 9}, allow_input_required=True)
        if size == 9:
            assert not (await client.call_tool("held_job", {"size": 9}, request_state=asked.request_state)).is_error
        desk.will("deny")
        assert (await client.call_tool("held_job", {"size": size}, request_state=asked.request_state)).is_error

    run(live, session)

    assert remote.ledger == [(9, "half way")] * (size == 9)


def test_headers_give_the_task_and_the_run(live, remote, desk):
    headers = {"X-Holdshort-Task": "Where is order R-7?", "X-Holdshort-Run": "=?base64?5pyN5YqhLTE=?="}

    result = run(live, lambda client: client.call_tool("create_refund", {"order_id": "R-7", "amount": 501}), **headers)

    assert "Where is order R-7?" in result.content[0].text
    assert ([each["run_id"] for each in desk.seen()], remote.ledger) == (["服务-1"], [])


def test_in_shadow_everything_runs_and_is_recorded(live, remote, desk):
    live.set_mode("shadow", action="create_refund")
    try:
        result = run(live, lambda client: client.call_tool(*refund(20000)))
    finally:
        live.set_mode(None, action="create_refund")

    assert (result.is_error, remote.ledger) == (False, [20000])
    assert desk.seen("before_tool_call")[0]["would_verdict"] == "deny"


def test_the_pages_example(live, remote):
    (policy,), (settings,) = blocks(PAGE, "yaml"), blocks(PAGE, "json")
    settings = settings.replace("http://127.0.0.1:8000", live.url).replace("YOUR_KEY", live.key("agent"))
    entry = json.loads(settings)["mcpServers"]["shop"]

    async def main():
        async with connected(entry["url"], entry["headers"]) as client:
            return await client.call_tool(*refund(40))

    live.set_policy(**yaml.safe_load(policy.replace("https://shop.example.com/mcp", remote.url("shop"))))
    try:
        assert asyncio.run(main()).content[0].text == "Refunded 40 on R-7."
    finally:
        live.set_policy(**live.policy)
