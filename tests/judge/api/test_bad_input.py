import json

import pytest

from judge.core.request import FIELDS
from judge.gateway.models import Review
from tests.support.gate import NASTY, error_of, refund
from tests.support.steps import called, tool, user


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ('{"action": ', "Broken JSON at column 12"),
        ("", "Broken JSON"),
        ("[]", "expected an object"),
        (b'{"action": "\xff"}', "UTF-8"),
        ('{"action": "a", "action": "b"}', "'action' appears twice"),
        ('{"action": "a", "result": {"x": NaN}}', "result.x"),
        ('{"action": "a", "result": ' + "9" * 5000 + "}", "result: Infinity is not a JSON number"),
        ({}, "action: required"),
        ({"action": 5}, "action: expected a string"),
        ({"action": "a" * 201}, "action: at most 200"),
        ({"action": "a", "parms": {}}, "parms: unknown field. Did you mean params?"),
        ({"action": "a", "params": [1]}, "params: expected"),
        ({"action": "a", "params": {}, "action_params": {}}, "action_params"),
        ({"action": "a", "point": "during"}, "point: expected one of"),
        ({"point": "before_final_answer"}, "answer: required"),
        ({"action": "a", "wait": 56}, "wait"),
        ({"action": "a", "wait": True}, "wait"),
        ({"action": "a", "wait": 10**400}, "wait"),
        ({"action": "a", "messages": [user("a"), {"role": "human"}]}, "messages[1].role"),
        ({"action": "a", "messages": [{"role": "user", "content": 5}]}, "messages[0].content"),
        ({"action": "a", "messages": [{"role": "assistant", "tool_calls": [{}]}]}, "messages[0].tool_calls[0]"),
        ({"action": "a", "tools": [{"function": {}}]}, "tools[0].function.name"),
        ({"action": "a", "metadata": {"ticket": 5}}, "metadata.ticket"),
        ({"action": "a", "sensitive_flags": "payment"}, "sensitive_flags"),
        ('{"action": "a", "params": ' + "[" * 101 + "]" * 101 + "}", "nested more than 100"),
        ("[" * 500_000, "nested more than 100"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_request_is_refused_by_name_and_nothing_is_stored(gate, body, named):
    assert named in error_of(gate.call("POST", "/v1/review", body), 400)
    assert not Review.objects.exists()


def test_a_body_nested_exactly_100_deep_is_judged(gate):
    params = json.loads('{"a":' * 99 + "1" + "}" * 99)

    assert gate.ask(action="get_order", params=params, context_summary="Look it up.")["verdict"] == "allow"


@pytest.mark.parametrize("field", FIELDS)
def test_no_value_of_any_field_gives_a_server_error_or_crashes_a_check(gate, field):
    values = [
        None,
        True,
        -1,
        1e308,
        10**30,
        "",
        NASTY,
        [],
        [None],
        [[]],
        [{}],
        [NASTY],
        {},
        {NASTY: NASTY},
        {"type": 1},
    ]
    for point in ("before_tool_call", "handoff", "before_final_answer"):
        for value in values:
            step = {"point": point, "action": "get_x", "answer": "Hello.", "context_summary": "Hi.", field: value}
            response = gate.call("POST", "/v1/review", step)
            assert response.status_code in (200, 400), step
            assert not any(signal["meta"].get("failed") for signal in response.json().get("signals", [])), step


def test_nul_and_lone_surrogates_are_stored_and_returned_unchanged(gate):
    step = refund(run_id=NASTY, call_id=NASTY, metadata={NASTY: NASTY}, tools=[tool("create_refund", type="object")])
    step["params"][NASTY] = NASTY
    review = gate.ask(**step, messages=called(NASTY, {}, NASTY))

    stored = gate.decide(review, "allow", note=NASTY).json()

    assert (stored["params"], stored["run_id"], stored["call_id"]) == (step["params"], NASTY, NASTY)
    assert gate.redeem(review, params=step["params"], attempt_id=NASTY).status_code == 200
    assert gate.ask(**{**step, "call_id": NASTY.replace("\ufdd00041", "A")})["id"] != review["id"]
    gate.set_mode("shadow", action=NASTY, agent=NASTY)
    assert gate.ask(action=NASTY)["action"] in gate.misfires()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_a_body_may_be_saved_by_windows(gate, encoding):
    assert gate.ok("POST", "/v1/review", json.dumps(refund()).encode(encoding))["status"] == "pending"


@pytest.mark.parametrize(
    ("path", "status", "named"),
    [
        ("/v1/reviews/not-an-id", 404, "no such review"),
        ("/v1/reviews/x?wait=soon", 400, "wait"),
        ("/v1/reviews/x?wait=nan", 400, "wait"),
        ("/v1/reviews?status=open", 400, "status"),
        ("/v1/reviews?statsu=pending", 400, "Did you mean status?"),
        ("/v1/reviews?before=" + "9" * 30, 400, "before"),
        ("/v1/review", 405, "GET"),
        ("/v1/nothing", 404, "/v1/nothing"),
    ],
)
def test_a_bad_path_or_query_is_refused_by_name(gate, path, status, named):
    assert named in error_of(gate.call("GET", path), status)


@pytest.mark.parametrize(
    "body", [{}, {"mode": "off"}, {"mode": "shadow", "action": ""}, {"mode": "shadow", "agent": 1}]
)
def test_a_bad_mode_changes_nothing(gate, body):
    error_of(gate.call("PUT", "/v1/mode", body), 400)

    assert gate.ok("GET", "/v1/mode")["settings"] == [{"agent": None, "action": None, "mode": "enforce"}]
