"""What only real processes can show, on SQLite and on PostgreSQL with Redis."""

import json
import signal
from concurrent.futures import ThreadPoolExecutor

from tests.support.gate import NASTY, QUOTA, error_of, refund
from tests.support.server import at_once, eventually


def test_twenty_copies_of_a_request_make_one_review(live):
    for ids in ({"run_id": "copies", "call_id": "c"}, {"call_id": "no-run"}):
        assert len({review["id"] for review in at_once(lambda _, ids=ids: live.hold(**ids))}) == 1
    assert len(live.ok("GET", "/v1/reviews?run_id=copies", by="reviewer")["results"]) == 1


def test_of_twenty_decisions_one_succeeds(live):
    review = live.hold()

    replies = at_once(lambda number: live.decide(review, ("allow", "deny")[number % 2]))

    assert sorted(reply.status_code for reply in replies) == [200] + [409] * 19
    (winner,) = [number for number, reply in enumerate(replies) if reply.status_code == 200]
    assert (live.read(review)["verdict"], live.read(review)["label"]) == [("allow", "good"), ("deny", "bad")][
        winner % 2
    ]


def test_of_twenty_redemptions_one_succeeds(live):
    review = live.hold()
    live.decide(review, "allow")

    replies = at_once(lambda number: live.redeem(review, attempt_id=str(number)))

    assert sorted(reply.status_code for reply in replies) == [200] + [409] * 19


def test_parallel_calls_share_one_budget_and_one_count_of_retries(live):
    live.set_policy(budgets={"money": 500})

    decisions = [review["decision"] for review in at_once(lambda _: live.ask(**refund(100), run_id="budget"))]

    assert sorted(decisions) == ["continue"] * 5 + ["switch"] * 5 + ["terminate"] * 10


def test_of_twenty_refunds_of_100_against_1000_exactly_ten_pass(live):
    live.set_policy(quotas=[QUOTA])

    for customer in ("ana", "bo"):
        step = refund(100, metadata={"customer": customer})
        verdicts = [review["verdict"] for review in at_once(lambda n, step=step: live.ask(**step, run_id=f"q{n}"))]
        assert sorted(verdicts) == ["allow"] * 10 + ["deny"] * 10


def test_parallel_delegates_share_the_roots_budget(live):
    live.set_policy(budgets={"money": 500})
    root = live.ask(action="ask_helper")

    replies = at_once(lambda number: live.ask(**refund(100), run_id=f"delegate{number}", parent=root["id"]))

    assert sorted(review["verdict"] for review in replies) == ["allow"] * 5 + ["deny"] * 15


def test_waiting_agents_hold_no_thread_and_each_hears_its_own_decision(live):
    live.set_policy()

    def pending():
        return live.ok("GET", "/v1/reviews?status=pending&run_id=waiting", by="reviewer")["results"]

    with ThreadPoolExecutor(40) as pool:
        waiting = [pool.submit(live.ask, **refund(600 + n), run_id="waiting", wait=55) for n in range(40)]
        eventually(lambda: len(pending()) == 40)
        assert not any(reply.done() for reply in waiting)
        for review in pending():
            live.decide(review, ("allow", "deny")[review["params"]["amount"] % 2])

        assert [reply.result()["verdict"] for reply in waiting] == ["allow", "deny"] * 20
    assert live.read(live.hold(), "?wait=0.1")["status"] == "pending"


def test_a_mode_change_reaches_every_process(live):
    for mode in ("shadow", None):
        live.set_mode(mode, action="frozen")
        assert {review["mode"] for review in at_once(lambda _: live.ask(action="frozen"))} == {mode or "enforce"}


def test_any_text_survives_the_database(live):
    review = live.ask(action=NASTY, params={NASTY: NASTY}, run_id=NASTY, call_id=NASTY, metadata={NASTY: NASTY})

    stored = live.ok("GET", f"/v1/reviews/{review['id']}", by="reviewer")

    assert (stored["action"], stored["params"], stored["run_id"]) == (NASTY, {NASTY: NASTY}, NASTY)
    assert live.ok("GET", "/v1/reviews?action=%00&agent=%00", by="reviewer")["results"] == []


def test_a_body_over_4_mb_is_refused_with_or_without_a_length(live):
    body = json.dumps({"action": "get_x", "context_summary": "x" * 4 * 1024 * 1024}).encode()
    headers = {"Authorization": f"Bearer {live.key('agent')}"}

    assert "4 MB" in error_of(live.send("POST", "/v1/review", body, headers), 413)
    assert "4 MB" in error_of(live.send("POST", "/v1/review", iter([body[:99], body[99:]]), headers), 413)
    assert live.send("POST", "/v1/review", iter([b'{"action"', b': "get_x"}']), headers).json()["verdict"] == "allow"


def test_a_malformed_content_type_is_no_server_error(live):
    for content_type in ("a/b; x*=bad''%ff", "application/x-www-form-urlencoded; charset=rot13", "multipart/form-data"):
        assert live.send("POST", "/v1/review?a=%41", "{}", {"Content-Type": content_type}).status_code == 401
        assert live.send("POST", "/sign-in?a=%41", "a=b", {"Content-Type": content_type}).status_code in (400, 403)


def test_an_unanswered_review_is_denied_while_its_agent_waits(live):
    live.set_policy(reviews={"timeout": 1})

    review = live.ask(**refund(), wait=55)

    assert (review["verdict"], review["tier"]) == ("deny", "timeout")


def test_the_scheduler_and_a_worker_end_a_wait_that_nobody_reads(live, model):
    live.set_policy(**model.policy(timeout=5), reviews={"timeout": 0.001})

    live.ask(action="get_unread", context_summary="Look it up.")

    eventually(lambda: live.misfires()["get_unread"]["failed"] == 1)


def test_after_kill_9_answers_remain_and_pending_reviews_can_be_decided(live):
    live.set_policy(quotas=[{**QUOTA, "when": "has(metadata.customer)"}])
    counted = refund(100, metadata={"customer": "killed"})
    at_once(lambda _: live.ask(**counted), times=6)
    pending, denied, approved, spent = (live.hold() for _ in range(4))
    for review, verdict in ((denied, "deny"), (approved, "allow"), (spent, "allow")):
        live.decide(review, verdict)
    live.redeem(spent)

    live.stop(signal.SIGKILL)
    live.start()

    assert live.read(denied)["verdict"] == "deny"
    assert [live.redeem(review).status_code for review in (denied, approved, spent)] == [409, 200, 409]
    assert live.decide(pending, "allow").status_code == 200
    assert [review["verdict"] for review in at_once(lambda _: live.ask(**counted))].count("allow") == 4
