from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from judge.gateway.config.setup import current_setup
from judge.gateway.intake import ledger
from judge.gateway.models.quotas import QuotaTotal, QuotaUse
from judge.gateway.storage.erasure import erase_customer
from tests.support.gate import QUOTA, error_of, refund

HOLD = {"name": "hold", "when": "has(params.hold)", "verdict": "review"}


@pytest.fixture
def shop(gate):
    gate.set_policy(rules=[HOLD], quotas=[QUOTA])
    return gate


def ask(gate, amount, customer="ana", hold=False, **more):
    step = refund(amount, metadata={"customer": customer} if customer is not None else {}, **more)
    step["params"] |= {"hold": True} if hold else {}
    return gate.ask(**step)


def verdicts(gate, *amounts, **more):
    return [ask(gate, amount, **more)["verdict"] for amount in amounts]


def test_a_quota_spans_runs_and_each_key_has_its_own(shop):
    assert [ask(shop, 450, run_id=str(run))["verdict"] for run in range(3)] == ["allow", "allow", "deny"]
    assert "900 of 1,000 used" in ask(shop, 450, " Ana")["reason"]
    assert verdicts(shop, 1000, customer="bo") == ["allow"]
    assert verdicts(shop, "100", 0.01) == ["allow", "deny"]


def test_calls_are_counted_when_nothing_is_summed(gate):
    gate.set_policy(quotas=[{"name": "few", "when": "true", "max": 2, "window": "1h", "verdict": "review"}])

    assert verdicts(gate, 1, 2, 3) == ["allow", "allow", "review"]


def test_the_window_slides(shop, later):
    ask(shop, 600)
    later(hours=20)
    assert verdicts(shop, 400, 1) == ["allow", "deny"]
    later(hours=5)
    assert verdicts(shop, 601, 600) == ["deny", "allow"]

    shop.set_policy(quotas=[{**QUOTA, "window": "2d", "max": 1700}])
    assert verdicts(shop, 101, 100) == ["deny", "allow"]


@pytest.mark.parametrize("ending", ["deny", "expire", "withdraw", "withdraw approval", "leave approval"])
def test_a_held_call_counts_until_it_cannot_happen(shop, later, ending):
    held = ask(shop, 900, hold=True)
    if "approval" in ending:
        shop.decide(held, "allow")
    assert verdicts(shop, 200, 50) == ["deny", "allow"]

    if ending == "deny":
        shop.decide(held, "deny")
    elif "withdraw" in ending:
        shop.ok("POST", f"/v1/reviews/{held['id']}/withdraw", by="agent")
    else:
        later(minutes=16)

    assert verdicts(shop, 951, 950) == ["deny", "allow"]


def test_an_edit_changes_what_a_call_counts_and_cannot_break_the_quota(shop, later):
    held = ask(shop, 900, hold=True)
    ask(shop, 100)
    assert "quota" in error_of(shop.decide(held, "edit", edits={"amount": 901}), 400)
    assert shop.decide(held, "edit", edits={"amount": 300}).status_code == 200
    sent = {"action": "create_refund", "params": {"order_id": "R-7", "amount": 900, "hold": True}}
    shop.ok("POST", f"/v1/reviews/{held['id']}/redeem", sent, by="agent")
    later(hours=1)

    assert verdicts(shop, 601, 500, 101, 100) == ["deny", "allow", "deny", "allow"]


def test_a_repeat_counts_once_and_a_negative_amount_gives_nothing_back(shop):
    assert verdicts(shop, 600, 600, call_id="one") == ["allow", "allow"]
    assert verdicts(shop, -500, 401, 400) == ["allow", "deny", "allow"]


@pytest.mark.parametrize(("amount", "customer"), [(5, None), (5, " "), ("lots", "ana"), (True, "ana"), ([5], "ana")])
def test_a_missing_key_or_an_unreadable_amount_goes_to_a_person(shop, amount, customer):
    review = ask(shop, amount, customer)

    assert (review["tier"], "could not be evaluated" in review["reason"]) == ("human", True)


@pytest.mark.parametrize("whose", ["install", "quota"])
def test_shadow_shows_what_would_have_been_stopped(gate, whose):
    gate.set_policy(rules=[], quotas=[{**QUOTA, "mode": "shadow" if whose == "quota" else None}])
    gate.set_mode("shadow" if whose == "install" else "enforce")

    replies = [ask(gate, amount) for amount in (900, 500, 100, 1)]

    assert {reply["verdict"] for reply in replies} == {"allow"}
    assert [reply["would_verdict"] for reply in replies] == ["allow", "deny", "allow", "deny"]


def test_an_enforced_quota_counts_calls_that_run_only_because_the_rest_is_in_shadow(gate):
    gate.set_policy(rules=[{"name": "no", "when": "true", "verdict": "deny"}], quotas=[{**QUOTA, "mode": "enforce"}])
    gate.set_mode("shadow")

    assert verdicts(gate, 900, 200) == ["allow", "deny"]


def test_the_reviewer_sees_what_is_used_and_by_which_calls(gate, signed_in):
    gate.set_policy(rules=[], quotas=[{**QUOTA, "verdict": "review"}])
    earlier = [ask(gate, 450), ask(gate, 400), ask(gate, 77, "bo")]

    page = signed_in("reviewer").get(ask(gate, 200)["url"]).text

    assert "850 of 1,000 used</strong>" in page
    assert [review["id"] in page for review in earlier] == [True, True, False]


def test_erasure_leaves_no_key_and_gives_nothing_back(shop):
    verdicts(shop, 900, 900, customer="ana-secret")
    erase_customer("customer", "ana-secret", author="test")

    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT * FROM "{table}"')
            assert "ana-secret" not in str(cursor.fetchall()), table
    assert verdicts(shop, 900, customer="ana-secret") == ["deny"]


def test_old_uses_are_forgotten_and_the_total_stays_right(shop, later):
    ask(shop, 900)
    later(days=32)
    ledger.forget_old(current_setup().policy)

    assert (QuotaUse.objects.count(), QuotaTotal.objects.count()) == (0, 0)
    assert verdicts(shop, 1000, 1) == ["allow", "deny"]


@settings(max_examples=8, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.integers(0, 14), st.integers(1, 70000)), min_size=8, max_size=14), st.uuids())
def test_the_running_total_is_the_plain_sum(shop, monkeypatch, calls, customer):
    now, allowed = timezone.now() + timedelta(days=2), []
    for hours, cents in calls:
        now += timedelta(hours=hours, seconds=1)
        monkeypatch.setattr(timezone, "now", lambda now=now: now)
        fits = cents + sum(amount for at, amount in allowed if now - at < timedelta(hours=24)) <= 100_000
        allowed += [(now, cents)] if fits else []

        assert verdicts(shop, cents / 100, customer=str(customer)) == ["allow" if fits else "deny"]
