"""Held checks on a real server, with two web processes."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.litellm.checks import PASSED, ROUTE, ModelCall, refund, reviews
from tests.support.server import Server, at_once, eventually
from tests.support.steps import user


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("litellm")) as server:
        server.start("--mode", "enforce", "--web-workers", 2).set_policy()
        for role in ("agent", "reviewer", "admin"):
            server.key(role)
        yield server
        assert "Traceback" not in server.log


@pytest.fixture
def pool():
    threads = ThreadPoolExecutor(30)
    yield threads
    threads.shutdown(wait=False)


def held(live, count):
    return eventually(lambda: len(found := reviews(live, status="pending")) == count and found)


def test_every_process_has_the_conversation(live):
    model_call = ModelCall(live)
    model_call.request(user("Where is order R-7? Do not refund it."))

    answers = at_once(lambda _: model_call.reply(refund(20)))

    (review,) = reviews(live, run_id=model_call.fields["litellm_trace_id"])
    assert {answer["blocked_reason"] for answer in answers} == {
        f"The call to create_refund was not run. {review['reason']}"
    }


def test_more_checks_wait_than_there_are_threads(live, pool):
    answers = [pool.submit(ModelCall(live).reply, refund(900)) for _ in range(25)]
    waiting = held(live, 25)

    assert ModelCall(live).reply(refund(20)) == PASSED
    assert not any(answer.done() for answer in answers)
    for review in waiting:
        live.decide(review, "allow")
    assert [answer.result() for answer in answers] == [PASSED] * 25


def test_a_denial_of_any_call_ends_the_wait_also_of_a_large_check(live, pool):
    answer = pool.submit(ModelCall(live).reply, refund(601), refund(602), images=["x" * 2**21])
    first, second = held(live, 2)

    live.decide(second, "deny", note="Too much.")

    assert "Too much." in answer.result()["blocked_reason"]
    assert live.read(first)["withdrawn"]


def test_checks_without_ids_each_wait_for_their_own_review(live, pool):
    model_call = ModelCall(live, litellm_call_id=None, litellm_trace_id=None)

    for verdict, action in (("allow", "NONE"), ("deny", "BLOCKED")):
        answer = pool.submit(model_call.reply, refund(900))
        live.decide(*held(live, 1), verdict)

        assert answer.result()["action"] == action


def test_after_a_hang_up_the_approval_is_left_for_the_retry(live):
    model_call = ModelCall(live)
    body = json.dumps({**model_call.fields, "input_type": "response", "tool_calls": [refund(900)]})
    head = f"POST {ROUTE} HTTP/1.1\r\nHost: 127.0.0.1\r\nx-api-key: {live.key('agent')}\r\nContent-Length: {len(body)}"
    with socket.create_connection(("127.0.0.1", live.port)) as connection:
        connection.sendall(f"{head}\r\n\r\n{body}".encode())
        (review,) = held(live, 1)
    # These two waits give the server time to see the hang-up, and then the decision.
    live.read(review, "?wait=0.2")
    live.decide(review, "allow")
    live.read(other := live.hold(), "?wait=0.5")
    live.decide(other, "deny")

    assert live.read(review)["approval"] == "open"
    assert model_call.reply(refund(900)) == PASSED
    assert live.read(review)["approval"] == "spent"
