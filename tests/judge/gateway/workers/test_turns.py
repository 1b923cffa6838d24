"""Which case a worker takes next, and how many at once."""

from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from judge.core.vocabulary import Mode, Tier
from judge.gateway.models import Review
from judge.gateway.workers import dispatcher, model_queue, turns
from tests.support.model_server import says

DOUBT = {"action": "send_email"}
LOCAL = {"type": "llama", "model": "/models/small.gguf"}


class Hoarder(dispatcher.Dispatcher):
    """It takes cases as a worker does, and its models never answer."""

    def _judge(self, lane, review_id):
        pass

    def take(self):
        """The cases that it has room for, in the order of their taking."""
        taken = list(Review.objects.exclude(leased_until=None))
        before = len(taken)
        while self._start_next():
            taken.append(Review.objects.exclude(leased_until=None).exclude(pk__in=[each.pk for each in taken]).get())
        return taken[before:]


@pytest.fixture(autouse=True)
def _no_stale_policy(monkeypatch):
    # Each test's policies have the same version numbers.
    dispatcher._policy.cache_clear()
    monkeypatch.setattr(dispatcher, "_SECONDS_BETWEEN_LOOKS", 0)


def send(gate, count, agent="agent", **step):
    for number in range(count):
        gate.ask(by=(agent, "agent"), call_id=f"{agent}{number}", **(step or DOUBT))


def test_enforced_cases_go_first_and_agents_take_turns_each_with_its_oldest(gate, model):
    gate.set_policy(judges={"deep": model.settings()})
    gate.set_mode("shadow", agent="a")
    for agent, count in (("a", 2), ("b", 4), ("c", 2), ("d", 1)):
        send(gate, count, agent)

    order = [review.call_id for review in Hoarder().take()]

    assert order == ["b0", "c0", "d0", "b1", "c1", "b2", "b3", "a0", "a1"]


@pytest.mark.parametrize(
    ("settings", "threads", "at_once"),
    [({}, None, 32), ({"concurrency": 3}, None, 3), ({}, 2, 2), ({}, 33, 33), ({"concurrency": 3}, 9, 3)],
)
def test_a_server_gets_so_many_calls_at_once(gate, model, settings, threads, at_once):
    gate.set_policy(judges={"deep": model.settings(**settings)})
    send(gate, at_once + 1)

    assert len(Hoarder(threads).take()) == at_once


def test_a_new_concurrency_holds_for_the_backlog(gate, model):
    gate.set_policy(judges={"deep": model.settings(concurrency=1)})
    send(gate, 4)
    worker = Hoarder()
    assert len(worker.take()) == 1

    gate.set_policy(judges={"deep": model.settings(concurrency=3)})

    assert len(worker.take()) == 2


def test_a_local_model_gets_one_case_at_a_time_even_after_a_server_has_replaced_it(gate, model):
    gate.set_policy(judges={"deep": LOCAL})
    send(gate, 3)
    gate.set_policy(judges={"deep": model.settings()})

    assert len(Hoarder(threads=8).take()) == 1


def test_a_busy_deep_judge_does_not_hold_up_the_light_one(gate, model):
    gate.set_policy(judges={"light": model.settings(), "deep": LOCAL})
    model.otherwise = says("review")
    send(gate, 5)
    for review in Review.objects.order_by("pk")[:2]:
        assert model_queue.claim(review.pk, Tier.LIGHT)
        model_queue.judge_claimed(review.pk, Tier.LIGHT)

    taken = Hoarder().take()

    assert sorted((each.waiting_on, each.attempts) for each in taken) == [("deep", 1), *[("light", 1)] * 3]


def test_two_workers_never_take_the_same_case(gate, model):
    gate.set_policy(judges={"deep": model.settings()})
    send(gate, 1)
    review = Review.objects.get()

    assert [model_queue.claim(review.pk, Tier.DEEP) for _ in range(2)] == [True, False]


def test_a_case_too_near_its_deadline_for_a_verdict_yields_to_a_later_one(gate, model):
    gate.set_policy(judges={"deep": model.settings()})
    send(gate, 2)
    doomed, later = Review.objects.order_by("pk")
    Review.objects.filter(pk=doomed.pk).update(deadline=timezone.now() + timedelta(minutes=1))

    def next_id(minutes):
        return turns.next_case(Tier.DEEP, Mode.ENFORCE, after="", needs=timedelta(minutes=minutes)).review_id

    assert [next_id(0), next_id(2), next_id(600)] == [doomed.pk, later.pk, doomed.pk]


def test_picking_reads_the_index_in_order(db):
    explain = "EXPLAIN QUERY PLAN"
    if connection.vendor == "postgresql":
        turns.fetch("SET LOCAL enable_sort = off")  # it still sorts if it has to, but not for want of rows
        explain = "EXPLAIN"

    plan = str(turns.fetch(f"{explain} {turns._FIRST_PAST}", ["enforce", "deep", "a", *[turns.moment()] * 3]))

    assert ("action_turns" in plan, "Sort" in plan or "TEMP B-TREE" in plan) == (True, False), plan
