from datetime import timedelta

import pytest
import yaml
from django.utils import timezone

from judge.gateway.config.setup import installation
from judge.gateway.models import Payload, Review
from judge.gateway.storage.erasure import erase_customer
from reviews.models.replays import Replay, ReplayChange
from reviews.replay import jobs
from reviews.replay.comparing import Comparison
from reviews.tasks import sweep_ops
from tests.support.gate import QUOTA, RULES, refund, work

ASKED = {"context_summary": "The user wants order R-7 refunded."}
NO_SMALL = {"name": "no-small", "when": 'action == "create_refund" && params.amount < 10', "verdict": "deny"}


def draft(**policy):
    return yaml.safe_dump({"rules": RULES, **policy})


def replayed(text, days=7):
    replay = jobs.create(text, days=days, author="test")
    while jobs.advance(replay.pk):
        pass
    replay.refresh_from_db()
    return replay


def changes(replay):
    return list(replay.changes.order_by("review").values_list("kind", "before", "after", "causes"))


def test_what_a_draft_would_newly_stop_and_allow_and_what_people_said(gate, signed_in):
    small, held = gate.ask(**refund(5)), gate.hold(900)
    gate.ask(**refund(50))
    gate.ask(action="frozen_account")
    gate.label(small, "good")
    gate.decide(held, "deny", note="A known fraud.")
    client, before = signed_in("ops"), list(Review.objects.values())
    text = draft(rules=[NO_SMALL, {**RULES[2], "verdict": "review"}])

    address = client.post("/policy/replay", {"text": text, "based_on": installation().policy_id}).url
    assert "<progress" in client.get(address).text
    replay = Replay.objects.get()
    assert not jobs.advance(replay.pk)

    assert changes(replay) == [
        ("stopped", "allow", "deny", "rule:no-small"),
        ("allowed", "review", "allow", "rule:large-refund"),
        ("moved", "deny", "review", "rule:frozen"),
    ]
    stopped, allowed = client.get(address).text, client.get(f"{address}?kind=allowed&label=bad").text
    assert small["id"] in stopped
    assert "amount: 5" in stopped
    assert "stops 1 step that people found good" in stopped
    assert held["id"] in allowed
    assert "A known fraud." in allowed
    assert held["id"] not in client.get(f"{address}?kind=allowed&label=good").text
    assert list(Review.objects.values()) == before


def test_only_the_drafts_own_changes_in_the_period_count(gate, later):
    gate.ask(**refund(5))
    later(days=3)
    gate.ask(**refund(5))
    gate.set_policy(rules=[NO_SMALL])

    same, other = replayed(draft(rules=[NO_SMALL])), replayed("{}", days=1)

    assert (same.judged, changes(same)) == (2, [])
    assert (other.total, other.judged, len(changes(other))) == (1, 1, 1)


def test_erased_and_unreadable_steps_are_counted_and_the_rest_go_on(gate):
    for customer in "abc":
        gate.ask(**refund(5), metadata={"customer": customer})
    erase_customer("customer", "b", author="test")
    Payload.objects.filter(review=Review.objects.latest("pk")).update(body={"point": "unheard of"})

    replay = replayed(draft(rules=[NO_SMALL]))

    assert (replay.status, replay.judged, replay.erased, replay.unreadable) == ("done", 1, 1, 1)


def test_a_new_budget_counts_only_what_the_run_had_spent_before(gate):
    for amount in (60, 30, 40):
        gate.ask(**refund(amount), run_id="one")

    replay = replayed(draft(budgets={"money": 100}))

    assert [(change.kind, change.review.money) for change in replay.changes.all()] == [("stopped", 40)]


def test_a_language_models_stored_verdict_stands_in_and_it_is_never_called(gate, model):
    policy = model.policy()
    gate.set_policy(**policy)
    model.will_say("allow", 0.8)
    gate.ask(**refund(40), **ASKED)
    work()

    def with_judge(**settings):
        return changes(replayed(draft(**{**policy, "judges": {"deep": model.settings(**settings)}})))

    assert with_judge(timeout=3) == []
    assert with_judge(min_confidence=0.9) == [("stopped", "allow", "review", "deep")]
    assert [change[:3] for change in with_judge(rubric="Be strict.")] == [("unknown", "allow", "model")]
    assert [change[:3] for change in with_judge(url=f"{model.url}/other")] == [("unknown", "allow", "model")]
    assert len(model.asked) == 1


def die(*arguments):
    raise SystemExit


def test_a_killed_worker_loses_one_slice_and_counts_nothing_twice(gate, later, monkeypatch):
    for _ in range(5):
        gate.ask(**refund(5))
    woken = []
    monkeypatch.setattr(jobs, "SLICE_STEPS", 2)
    monkeypatch.setattr(jobs, "wake_worker", woken.append)
    replay = jobs.create(draft(rules=[NO_SMALL]), days=7, author="test")
    assert jobs.advance(replay.pk)
    with monkeypatch.context() as patch, pytest.raises(SystemExit):  # noqa: PT012
        patch.setattr(Comparison, "__call__", die)
        jobs.advance(replay.pk)

    sweep_ops()
    assert (jobs.advance(replay.pk), woken) == (False, [])
    later(seconds=16)
    sweep_ops()
    assert woken == [replay.pk]
    while jobs.advance(replay.pk):
        pass

    replay.refresh_from_db()
    assert (replay.status, replay.judged, replay.changes.count()) == ("done", 5, 5)
    later(days=31)
    sweep_ops()
    assert not ReplayChange.objects.exists()


def test_steps_that_kill_every_worker_end_the_replay(gate, later, monkeypatch):
    gate.ask(**refund(5))
    replay = jobs.create("{}", days=7, author="test")
    monkeypatch.setattr(Comparison, "__call__", die)

    for _ in range(5):
        with pytest.raises(SystemExit):
            jobs.advance(replay.pk)
        later(seconds=16)

    assert not jobs.advance(replay.pk)
    assert Replay.objects.get().status == "failed"


def test_a_cancelled_replay_stops(gate, signed_in):
    gate.ask(**refund(5))
    replay = jobs.create(draft(rules=[NO_SMALL]), days=7, author="test")

    assert "cancelled" in signed_in("ops").post(f"/policy/replays/{replay.pk}/cancel", follow=True).text
    assert not jobs.advance(replay.pk)
    assert changes(replay) == []


def test_a_new_quota_is_replayed_in_order_across_slices_from_a_window_before_the_period(gate, later, monkeypatch):
    monkeypatch.setattr(jobs, "SLICE_STEPS", 2)
    gate.ask(**refund(450, metadata={"customer": "ana"}))
    later(hours=30)
    for amount, customer in ((450, "ana"), (450, "bo"), (450, "ana"), (100, "ana"), (1, "ana")):
        gate.ask(**refund(amount, metadata={"customer": customer}))

    replay = replayed(draft(quotas=[{**QUOTA, "window": "2d"}]), days=1)

    assert (replay.judged, changes(replay)) == (5, [("stopped", "allow", "deny", "quota:refunds")] * 2)
    assert sorted(change.review.money for change in replay.changes.all()) == [1, 450]


def test_a_rule_over_the_run_and_the_time_is_replayed_as_it_stood_then(gate, later):
    gate.ask(**refund(5, run_id="r"))
    gate.ask(action="get_order", run_id="r", point="after_tool_call", result={"order_id": "R-7"})
    gate.ask(**refund(6, run_id="r"))
    later(days=2)
    yesterday = (timezone.now() - timedelta(days=1)).isoformat()
    when = f'effect == "pay" && now < timestamp("{yesterday}") && !calls.exists(c, c.action == "get_order")'

    replay = replayed(draft(rules=[{"name": "look", "when": when, "verdict": "deny"}]))

    assert [change.review.money for change in replay.changes.all()] == [5]
