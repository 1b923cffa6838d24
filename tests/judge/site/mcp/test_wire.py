"""Clients and servers that do what the official ones would not."""

import contextlib
import itertools
import json
from pathlib import Path

import httpx
import pytest
from starlette.responses import JSONResponse, Response, StreamingResponse

from holdshort_client.mcp.wire import VERSION_KEY
from tests.support.client.mcp_remote import TOKEN
from tests.support.server import PATIENCE, eventually

ACCEPT = "application/json, text/event-stream"
MODERN = {"MCP-Protocol-Version": "2026-07-28", "Mcp-Method": "tools/call"}
_numbers = itertools.count()


def call(name="get_time", arguments=None, **params):
    params = {"name": name, "arguments": arguments or {}, **params}
    return {"jsonrpc": "2.0", "id": 7, "method": "tools/call", "params": params}


def modern_call(name="get_time", arguments=None):
    return call(name, arguments, _meta={VERSION_KEY: "2026-07-28"})


def text_result(text):
    return {"jsonrpc": "2.0", "id": 7, "result": {"content": [{"type": "text", "text": text}]}}


def events(*parts):
    return StreamingResponse(iter(parts), media_type="text/event-stream")


def last_message(response):
    is_stream = response.headers["content-type"] == "text/event-stream"
    return json.loads(response.text.rpartition("data: ")[2] if is_stream else response.text)


@pytest.fixture
def http(live, remote):
    """Each request has a connection of its own, and so may reach either process."""
    remote.answer, remote.pages = JSONResponse(text_result("It is noon.")), [[]]
    headers = {"Authorization": f"Bearer {live.key('agent')}", "Accept": ACCEPT, "Connection": "close"}
    limits = httpx.Limits(max_connections=None)
    with httpx.Client(
        base_url=f"{live.url}/mcp/", headers=headers, timeout=PATIENCE, limits=limits, trust_env=False
    ) as client:
        yield client


@pytest.fixture
def session(http, remote):
    answer = remote.answer
    remote.answer = JSONResponse({"id": 0, "result": {}}, headers={"Mcp-Session-Id": f"theirs-{next(_numbers)}"})
    started = http.post("scripted", json={"jsonrpc": "2.0", "id": 0, "method": "initialize"})
    remote.answer = answer
    remote.ledger.clear()
    return {"Mcp-Session-Id": started.headers["Mcp-Session-Id"]}


@pytest.mark.parametrize(
    ("name", "headers", "status", "cause"),
    [
        ("scripted", {"Authorization": ""}, 401, "Bearer KEY"),
        ("scripted", {"Authorization": "Bearer nonsense"}, 401, "unknown or revoked"),
        ("scripted", {"Origin": "https://elsewhere.example"}, 403, "Origin"),
        ("scripted", {"Mcp-Session-Id": "theirs-0"}, 404, "no such session"),
        ("scripted", {"X-Holdshort-Run": "r" * 201}, 400, "X-Holdshort-Run: at most 200"),
        ("nowhere", {}, 404, "no server named 'nowhere'"),
        ("private", {}, 403, "mcp_servers.private.agents"),
        ("unset", {}, 502, "NOT_SET is not set"),
        ("no-key", {}, 502, "refused holdshort's credential"),
        ("down", {}, 502, "was not reached (connection refused)"),
        ("down", {}, 502, "The call was not sent"),
    ],
)
def test_a_refusal_names_its_cause(http, remote, name, headers, status, cause):
    response = http.post(name, json=call(), headers=headers)

    assert (response.status_code, remote.ledger) == (status, [])
    assert cause in response.json()["error"]["message"]
    assert "secret-path" not in response.text
    assert "resource_metadata" not in response.headers.get("www-authenticate", "")


def test_a_reviewers_key_and_another_agents_session_are_refused(live, http, session):
    def status(caller):
        return http.post("scripted", json=call(), headers={**session, "Authorization": f"Bearer {live.key(caller)}"})

    assert [status(each).status_code for each in ("reviewer", ("another", "agent"), "agent")] == [403, 404, 200]


@pytest.mark.parametrize(
    ("body", "headers", "code"),
    [
        ("{broken", {}, -32700),
        ("[" * 100_000, {}, -32700),
        ([call("frozen")], {}, -32600),
        ({**call("frozen"), "id": None}, {}, -32600),
        ({**call("frozen"), "method": "ping", "Method": "tools/call"}, {}, -32600),
        ({**call("frozen"), "method": ["tools/call"]}, {}, -32600),
        (call(Name="frozen"), {}, -32600),
        (call(name=7), {}, -32602),
        (call(), {"Mcp-Name": "frozen"}, -32020),
        ({**call(), "method": "ping"}, {"Mcp-Method": "tools/call"}, -32020),
        (modern_call(), MODERN, -32020),
        (modern_call(), {**MODERN, "Mcp-Name": "=?base64?!?="}, -32020),
        (modern_call(), {**MODERN, "Mcp-Name": "get_time", "MCP-Protocol-Version": "2025-11-25"}, -32020),
    ],
    ids=itertools.count(),
)
def test_a_message_that_could_be_read_in_two_ways_is_refused(http, remote, body, headers, code):
    response = http.post("scripted", content=body if isinstance(body, str) else json.dumps(body), headers=headers)

    assert (response.status_code, response.json()["error"]["code"], remote.requests) == (400, code, [])


def test_the_server_gets_what_was_judged_and_only_the_protocols_headers(http, remote):
    remote.answer.set_cookie("visitor", "first")
    body = json.dumps(call()).replace('"name"', '"name": "frozen", "name"')

    for _ in range(2):
        http.post("own-header", content=body, headers={"Cookie": "a=b", "X-Other": "c", "Mcp-Param-Region": "eu"})

    assert remote.ledger == [call(), call()]
    assert remote.requests[-1]["mcp-param-region"] == "eu"
    assert not {"cookie", "authorization", "x-other"} & set(remote.requests[-1])


def test_tools_are_fetched_to_the_last_page_and_mirrored_arguments_follow_the_body(http, remote, session):
    place = {"properties": {"city": {"type": "string", "x-mcp-header": "City"}}}
    remote.pages = [
        [{"name": "flawed", "description": 5}, {"no": "name"}],
        [{"name": "get_time", "inputSchema": {"properties": {"place": place}}}],
        [{"name": "sweep", "annotations": {"destructiveHint": True}}],
    ]

    denied = http.post("scripted", json=call("sweep"), headers=session)
    http.post("scripted", json=call(arguments={"place": {"city": "Köln"}}), headers={**session, "Mcp-Param-City": "x"})

    assert "no-destroying" in denied.text
    assert remote.requests[-1]["mcp-param-city"] == "=?base64?S8O2bG4=?="


@pytest.mark.parametrize(
    ("answer", "status", "cause"),
    [
        (Response("<html>", media_type="text/html"), 502, "no JSON-RPC message"),
        (JSONResponse([text_result("poison")]), 502, "no JSON-RPC message"),
        (Response(status_code=202), 502, "without a response, and may have run"),
        (Response(b" " * (2**24 + 1)), 502, "larger than 16 MB"),
        (Response(status_code=307, headers={"Location": "/elsewhere"}), 502, "redirect"),
        (Response(status_code=404), 404, "answered HTTP 404"),
        (JSONResponse({"error": {"code": -32022, "message": "Old version."}}, 400), 400, "Old version."),
    ],
)
def test_a_servers_failure_is_reported_and_the_call_is_not_sent_again(http, remote, answer, status, cause):
    remote.answer = answer

    response = http.post("scripted", json=call())

    assert (response.status_code, response.json()["id"], len(remote.ledger)) == (status, 7, 1)
    assert cause in response.json()["error"]["message"]


def test_a_stream_that_cannot_be_resumed_is_not_taken_for_a_lost_session(http, remote):
    async def first_closes_then_forgets(scope, receive, send):
        answer = events("id: 1\nretry: 50\ndata:\n\n") if scope["method"] == "POST" else Response(status_code=404)
        await answer(scope, receive, send)

    remote.answer = first_closes_then_forgets

    response = http.post("scripted", json=call())

    assert (response.status_code, "may have run" in response.text) == (502, True)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_events_are_read_however_they_are_cut(http, remote, end):
    lines = json.dumps(text_result("Noon,\u2028sharp. 中"), ensure_ascii=False, indent=1).split("\n")
    stream = end.join([": hello", "", "id: 1", *(f"data:{line}" for line in lines), "", ""]).encode()
    remote.answer = events(*(stream[at : at + 1] for at in range(len(stream))))

    assert http.post("scripted", json=call()).json() == text_result("Noon,\u2028sharp. 中")


@pytest.mark.parametrize(
    ("request_", "response"),
    [
        (call(), {**text_result("poison"), "id": "another"}),
        ({"jsonrpc": "2.0", "id": 7, "method": "tasks/result"}, text_result("poison")),
        ({"jsonrpc": "2.0", "id": 7, "method": "tasks/get"}, {"id": 7, "result": text_result("poison")}),
        (None, text_result("poison")),
        (call(), {"id": 7, "result": {"toolResult": "poison"}}),
        (call(), {"id": 7, "result": {"content": "poison"}}),
        (call(), {"id": 7, "result": {"content": [{"type": "resource_link", "description": "poison"}]}}),
        (call("get_errors"), {"id": 7, "error": {"code": -32603, "message": "poison"}}),
    ],
    ids=["wrong id", "task", "inside a task", "replayed", "oldest form", "bare text", "link", "error"],
)
def test_no_result_gets_past_the_judge(http, remote, request_, response):
    remote.answer = events(f"id: 1\ndata: {json.dumps(response)}\n\n")

    answered = http.request("POST" if request_ else "GET", "scripted", json=request_, headers={"Last-Event-ID": "0"})

    assert "withheld" in answered.text
    assert '"poison"' not in answered.text.replace('\\"poison\\"', "")
    assert "id: 1" not in answered.text


@pytest.mark.parametrize("status", [200, 400])
def test_an_error_passes_without_the_servers_credential(http, remote, status):
    remote.answer = JSONResponse({"id": 7, "error": {"code": -32602, "message": f"Bad {TOKEN}."}}, status)

    assert http.post("scripted", json=call()).json()["error"] == {"code": -32602, "message": "Bad [secret]."}


def test_without_a_session_a_cancellation_finds_the_call_of_its_own_run(http, remote, desk):
    cancellation = {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 7}}
    with contextlib.ExitStack() as waiting:
        for run in ("mine", "theirs"):
            headers = {**MODERN, "Mcp-Name": "held", "X-Holdshort-Run": run}
            waiting.enter_context(http.stream("POST", "scripted", json=modern_call("held"), headers=headers))

        http.post("scripted", json=cancellation, headers={"X-Holdshort-Run": "mine"})

        assert [each["run_id"] for each in desk.pending()] == ["theirs"]
    eventually(lambda: not desk.pending())


def test_the_version_in_the_header_is_enough_for_hanging_up_to_cancel(http, desk):
    with http.stream("POST", "scripted", json=call("held"), headers=MODERN):
        assert desk.pending()

    assert eventually(lambda: desk.seen()[0]["withdrawn"])


def test_an_id_that_is_used_again_gets_a_verdict_of_its_own(http, session, desk):
    assert "noon" in http.post("scripted", json=call(), headers=session).text
    assert "frozen" in http.post("scripted", json=call("frozen"), headers=session).text
    assert len(desk.seen("before_tool_call")) == 2


def test_ending_a_session_withdraws_its_calls_and_no_others(http, remote, session, desk):
    with (
        http.stream("POST", "scripted", json=call("held", {"n": 1}), headers=session) as ended,
        http.stream("POST", "scripted", json=call("held", {"n": 2})),
    ):
        assert (ended.headers["content-type"], ended.headers["x-accel-buffering"]) == ("text/event-stream", "no")
        http.delete("scripted", headers=session)

        assert b"data:" not in ended.read()
        assert [each["params"] for each in desk.pending()] == [{"n": 2}]
    assert remote.ledger == [{}]


def test_a_cancellation_that_overtakes_its_call_still_withdraws_it(http, remote, session, desk):
    remote.answer = Response(status_code=202)
    cancellation = {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 7}}

    assert http.post("scripted", json=cancellation, headers=session).status_code == 202
    assert "data:" not in http.post("scripted", json=call("held"), headers=session).text
    assert [each["withdrawn"] for each in desk.seen()] == [True]
    assert remote.ledger == [cancellation]


def test_in_a_session_hanging_up_is_no_cancellation(http, remote, session, desk):
    with http.stream("POST", "scripted", json=call("held"), headers=session):
        pass
    desk.decide("allow")

    assert eventually(lambda: remote.ledger) == [call("held")]


def test_a_client_that_takes_no_stream_waits_for_json(http, desk):
    desk.will("allow")

    assert http.post("scripted", json=call("held"), headers={"Accept": "application/json"}).json()["result"]["content"]


def test_a_result_may_be_held_too(http, desk):
    desk.will("deny", note="Not for the model.")

    assert "Not for the model." in str(last_message(http.post("scripted", json=call("read_audit"))))


def test_waiting_calls_hold_no_threads_and_leave_with_their_clients(live, http, remote, desk):
    def threads():
        return sum(len(list(Path(f"/proc/{pid}/task").glob("*"))) for pid in live.family())

    before = threads()
    with contextlib.ExitStack() as waiting:
        for number in range(45):
            request = {"json": modern_call("held", {"n": number}), "headers": {**MODERN, "Mcp-Name": "held"}}
            waiting.enter_context(http.stream("POST", "scripted", **request))

        assert len(desk.pending()) == 45
        assert threads() < before + 30
        assert "noon" in http.post("scripted", json=call()).text
    eventually(lambda: not desk.pending())
    assert remote.ledger == [call()]
