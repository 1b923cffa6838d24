from datetime import timedelta
from random import Random

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from benchmarks.bulk import fill
from judge.gateway.analysis import cubes, rollups
from judge.gateway.analysis.counting import count
from judge.gateway.analysis.misfires import misfire_table
from judge.gateway.analysis.scope import EVERYTHING, Scope, midnight
from judge.gateway.inbox.labels import set_label
from judge.gateway.models import Review, Signal, TierVerdict
from judge.gateway.models.analysis import Rollup, Straggler
from reviews.tasks import roll_up
from tests.support.gate import error_of


def assert_exact(scope=EVERYTHING):
    for cube in cubes.CUBES:
        if cube.named or not scope.action:
            rows = cube.rows().filter(scope.matching(cube.prefix)).order_by().values_list(*cube.columns)
            assert count(cube, scope) == {row[:-1]: row[-1] for row in rows.annotate(n=cube.amount)}, (cube.name, scope)


def test_any_scope_is_counted_exactly_however_far_the_rollups_reach(db):
    fill(600, days=300, roll_up=False)
    chance, now = Random(1), timezone.now()
    assert Review.objects.count() == 600

    for _ in range(4):
        for _ in range(5):
            since = now - timedelta(days=chance.uniform(0, 300))
            until = since + timedelta(days=chance.choice((0.2, 1.5, 20, 150)))
            if chance.random() < 0.5:
                since, until = midnight(since.date()), midnight(until.date()) + timedelta(days=1)
            whose = chance.choice(({}, {"agent": "demo-orders"}, {"action": "cancel_order"}, {"policy": 2}))
            assert_exact(Scope(**whose, since=chance.choice((since, since, None)), until=chance.choice((until, None))))
        rollups.roll_up_batch(250)
        for action in chance.sample(list(Review.objects.all()), 10):
            set_label(action, chance.choice(("good", "bad")), author="test")

    assert sum(Rollup.objects.filter(cube="steps", span=1).values_list("amount", flat=True)) == 600
    assert_exact()


def test_a_held_step_is_counted_as_it_ends_and_only_once(gate, later):
    decided, _expiring = gate.hold(), gate.hold()
    roll_up()
    assert Straggler.objects.filter(pk__in=Review.objects.values("pk")).count() == 2

    gate.decide(decided, "deny")
    assert_exact()
    later(hours=1)
    gate.ok("GET", "/v1/reviews")
    roll_up()
    roll_up()

    assert not Straggler.objects.exists()
    assert_exact()
    assert gate.misfires()["create_refund"]["required"] == 2


def test_a_label_given_while_a_batch_is_being_counted_is_not_lost(gate, monkeypatch):
    review, cells = gate.ask(action="frozen"), rollups._cells

    def overtaken(*arguments):
        monkeypatch.undo()
        stale = cells(*arguments)
        gate.label(review, "bad")
        return stale

    monkeypatch.setattr(rollups, "_cells", overtaken)
    roll_up()

    assert Rollup.objects.exists()
    assert gate.misfires()["frozen"]["confirmed"] == 1


def test_a_step_that_commits_after_a_later_one_is_still_counted(gate):
    gate.ask(action="frozen")
    gate.ask(action="frozen")
    rows = [Review.objects.earliest("pk")]
    rows += [*Signal.objects.filter(review=rows[0]), *TierVerdict.objects.filter(review=rows[0])]
    Review.objects.filter(pk=rows[0].pk).delete()
    roll_up()

    for row in rows:
        row.save()

    assert gate.misfires()["frozen"]["rejected"] == 2
    roll_up()
    assert_exact()


@pytest.mark.parametrize("path", ["/misfires", "/misfires?by=rule&days=7", "/dashboard", "/runs", "/tuning"])
def test_the_number_of_queries_does_not_grow(gate, signed_in, path, request):
    client = signed_in()

    def queries():
        client.get(path)
        with CaptureQueriesContext(connection) as captured:
            assert client.get(path).status_code == 200
        return len(captured)

    gate.ask(action="frozen", run_id="one")
    few = queries()
    request.getfixturevalue("past")

    assert queries() == few


def test_the_api_groups_and_narrows_the_table(gate, later):
    def rows(query):
        return gate.ok("GET", f"/v1/misfires{query if query.startswith('/') else f'?{query}'}", by="analyst")["results"]

    gate.label(gate.ask(action="frozen"), "good")
    gate.ask(action="run_sql", params={"query": "DELETE FROM orders"})
    gate.hold()
    first_day = timezone.now().date()
    later(days=3)
    gate.set_policy(progress={"every": 7})
    gate.ask(by=("other", "agent"), action="frozen")
    newest = Review.objects.latest("pk").policy_id

    assert [(row["rule"], row["rejected"], row["misfires"], row["required"]) for row in rows("/rule")] == [
        ("frozen", 2, 1, 0),
        ("large-refund", 0, 0, 1),
    ]
    assert rows("/rule")[1]["holds_per_thousand"] == 250
    assert [(row["evaluator"], row["unlabelled"]) for row in rows("/evaluator")] == [("sql", 1)]
    assert [(row["tier"], row["rejected"]) for row in rows("/tier")] == [("rules", 3)]
    for query in ("agent=other", f"policy={newest}", "days=2"):
        assert [(row["action"], row["steps"], row["labelled"]) for row in rows(query)] == [("frozen", 1, 0)]
    assert sum(row["steps"] for row in rows(f"until={first_day}")) == 3


@pytest.mark.parametrize(
    "query",
    ["by=colour", "since=yesterday", "until=9999-12-31", "days=0", "policy=x", "until=2026-01-01&since=2026-02-01"],
)
def test_a_bad_filter_is_named(gate, query):
    assert error_of(gate.call("GET", f"/v1/misfires?{query}"), 400).startswith(query.split("=")[0])


def test_any_name_survives_the_rollups(gate):
    name = "frozen\x00\ud800\ufdd0"
    gate.ask(action=name)
    roll_up()

    assert [(row.action, row.rejected.total) for row in misfire_table(Scope(action=name))] == [(name, 1)]
