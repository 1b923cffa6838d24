"""Spans are judged in shadow, take nothing from live steps, and are kept no more openly than those."""

from datetime import timedelta

import pytest
from django.apps import apps
from django.db import OperationalError
from django.utils import timezone

from judge.gateway.models import Review
from judge.gateway.models.quotas import QuotaUse
from judge.gateway.models.traces import ReceivedSpan, SpanSender
from judge.gateway.storage import erasure
from judge.gateway.traces import submitting
from judge.gateway.traces.tasks import forget_spans
from judge.gateway.workers import dispatcher
from tests.support.gate import QUOTA, refund
from tests.support.spans import Trace, call, text

ASKED = "Where is my order A-1001?"
KEY = "ghp_" + "Zq7Lm2Xv9RtB4nKc8WdY3sHf6JgP1aEu5ToN"


def everything_stored():
    return str([list(model.objects.values()) for model in apps.get_app_config("gateway").get_models()])


def test_nothing_is_enforced_held_or_spent(gate, send, work):
    rules = [
        {
            "name": "large",
            "when": 'action == "create_refund" && params.amount > 500',
            "verdict": "review",
            "mode": "enforce",
        }
    ]
    gate.set_policy(rules=rules, quotas=[QUOTA], budgets={"steps": 2}, limits={"requests_per_minute": 2})
    for number in range(3):
        trace = Trace(**{"session.id": "run-1", "metadata": '{"customer": "c-1"}'})
        send(trace.tool("create_refund", {"order_id": f"R-{number}", "amount": 900}, None))
    work()

    assert set(Review.objects.values_list("mode", "verdict", "waiting_on")) == {("shadow", "allow", "")}
    assert not Review.objects.filter(would_verdict="allow").exists()
    assert not QuotaUse.objects.exists()
    assert gate.ask(**refund(400, run_id="run-1", metadata={"customer": "c-1"}))["verdict"] == "allow"


def test_they_leave_half_of_the_deep_judge_to_live_steps(gate, send, work, model, monkeypatch):
    monkeypatch.setattr(dispatcher.Dispatcher, "_judge", lambda *arguments: None)
    dispatcher._policy.cache_clear()
    gate.set_policy(judges={"deep": model.settings(concurrency=4)})
    send(*(Trace().tool("send_email", {}, None) for _ in range(5)))
    work()
    worker, taken = dispatcher.Dispatcher(), Review.objects.exclude(leased_until=None)

    assert [worker._start_next() for _ in range(3)] == [True, True, False]
    gate.ask(action="send_email")
    assert worker._start_next()
    assert sorted(taken.values_list("mode", flat=True)) == ["enforce", "shadow", "shadow"]


def test_a_leak_is_seen_though_the_secret_is_never_stored(send, work):
    leak = call("send_email", {"to": "x@example.com", "body": f"Here: {KEY}"})
    send(Trace(metadata=f'{{"note": "{KEY}"}}').chat([text("user", "Mail x@example.com the report.")], leak))
    assert KEY not in everything_stored()

    work()

    assert Review.objects.get().signals.get(evaluator="secrets").kind == "fail"
    assert KEY not in everything_stored()
    assert ReceivedSpan.objects.get().sealed is None


def test_a_secret_that_the_conversation_labelled_is_masked_in_a_late_result(send, work):
    trace = Trace()
    send(trace.chat([text("user", "My password: Tr0ub4dor-x91")], call("get_order")))
    work()

    send(trace.tool("get_order", result="signed in with Tr0ub4dor-x91"))
    work()

    assert "signed in with [secret:" in everything_stored()
    assert "Tr0ub4dor" not in everything_stored()


def test_erasure_reaches_judged_and_waiting_spans_and_they_do_not_come_back(send, work):
    judged, waiting, other = (Trace(**{"session.id": session}) for session in ("s-1", "s-1", "s-2"))
    first = judged.tool("get_order", {"name": "Ann Private"})
    send(first)
    work()
    send(judged.root({"user.id": "c-42"}))
    work()
    second = waiting.tool("get_order", {"name": "Ann Private"})
    send(second, other.tool("get_order", {"name": "Bo Public"}))

    assert erasure.count_of("user_id", "c-42") == erasure.erase_customer("user_id", "c-42", author="test") == 3
    send(first, second)
    work()

    stored = everything_stored()
    assert ("Ann Private" in stored, "c-42" in stored, "Bo Public" in stored) == (False, False, True)


def test_a_span_is_forgotten_after_a_day_unless_it_waits_and_is_still_not_judged_twice(send, work, later):
    judged = Trace().turn(ASKED, ("get_order", "sent"))[0]
    send(*judged)
    work()
    send(Trace().tool("get_invoice", result=None))

    later(hours=25)
    forget_spans()

    assert ReceivedSpan.objects.get().sealed
    send(*judged)
    work()
    assert Review.objects.count() == 4


@pytest.mark.parametrize("at", range(3))
def test_an_outage_in_the_middle_loses_and_repeats_nothing(send, work, monkeypatch, at):
    submit = submitting.submit

    def failing(*arguments, **options):
        if Review.objects.count() == at:
            raise OperationalError
        return submit(*arguments, **options)

    send(*Trace().turn(ASKED, ("get_order", "sent"))[0])
    monkeypatch.setattr(submitting, "submit", failing)
    work()
    assert Review.objects.count() == at

    monkeypatch.setattr(submitting, "submit", submit)
    work()

    assert Review.objects.count() == 3


def test_a_span_that_cannot_be_judged_is_reported_and_holds_nothing_up(send, work, signed_in):
    trace = Trace()
    send(trace.tool("get_order"), trace.tool("get_invoice", result=None))
    ReceivedSpan.objects.filter(span_id__endswith="1").update(sealed="under another key")

    work()

    assert Review.objects.get().name == "get_invoice"
    assert "1 span from agent could not be judged" in signed_in().get("/connect").text


def test_the_spans_of_a_worker_that_died_are_taken_over(send, work):
    send(Trace().tool("get_order", result=None))
    SpanSender.objects.update(leased_until=timezone.now() + timedelta(seconds=12))
    work()
    assert not Review.objects.exists()

    work()

    assert Review.objects.exists()


def test_a_trace_that_took_three_workers_down_is_given_up(send, work):
    send(Trace().tool("get_order", result=None), Trace().tool("get_invoice", result=None))
    SpanSender.objects.update(attempts=3)

    work()

    assert Review.objects.get().name == "get_invoice"
    assert SpanSender.objects.values_list("failed", "attempts").get() == (1, 0)
