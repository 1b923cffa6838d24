"""Send traffic, read what a page promises, make the change, send the traffic again, and compare."""

import csv
import io
import json
import random
from collections import Counter
from datetime import UTC, datetime

import pytest
from django.utils import timezone

from judge.gateway.analysis.rollups import roll_up_batch
from judge.gateway.models import Review
from tests.support.gate import RULES, refund
from tests.support.labels import reject
from tests.support.steps import user, voucher

AGENTS = (("ana", "agent"), ("bo", "agent"))
SAID = ("Please refund {} on order R-7.", "Where is order R-7?", "Refund my order, please.", "Refund order R-8.")


def traffic(seed):
    draw = random.Random(seed)
    steps = []
    for _ in range(30):
        amount = draw.choice([5, 40, 900, 20000])
        steps.append((draw.choice(AGENTS), refund(amount, messages=[user(draw.choice(SAID).format(amount))])))
    return [*steps, *((agent, {"action": "frozen"}) for agent in AGENTS)]


def send(gate, steps):
    return [gate.ask(agent, **step) for agent, step in steps]


def configure(gate, seed):
    draw = random.Random(seed)
    rules = [{**rule, "mode": draw.choice([None, None, "shadow", "enforce"])} for rule in RULES]
    gate.set_policy(rules=rules, points={"before_tool_call": {"mode": draw.choice([None] * 4 + ["shadow", "enforce"])}})
    gate.set_mode("shadow")
    gate.set_mode(draw.choice(["shadow", "enforce"]), agent="bo")
    return draw.choice([{}, {"agent": "ana"}, {"action": "create_refund"}, {"point": "before_tool_call"}])


@pytest.mark.parametrize("seed", range(12))
def test_the_preview_counts_what_enforcing_then_stops(gate, signed_in, seed):
    scope, client = configure(gate, seed), signed_in("ops")
    if seed % 2:
        gate.set_policy(rules=[], thresholds={"escalate": 0.9, "deny": 0.99})
    send(gate, traffic(seed))
    configure(gate, seed)

    promised = client.get("/modes/preview", scope).context["preview"]
    before = send(gate, traffic(seed))
    client.post("/modes/set", {"mode": "enforce"}, query_params=scope)

    pairs = zip(before, send(gate, traffic(seed)), strict=True)
    newly = Counter(new["verdict"] for old, new in pairs if old["verdict"] == "allow")
    assert (promised.denied, promised.held) == (newly["deny"], newly["review"])


@pytest.mark.parametrize("seed", range(12))
def test_now_is_the_mode_that_a_call_meets(gate, signed_in, seed):
    configure(gate, seed)
    step = {"action": "bash", "params": {"command": "rm -rf /"}}
    met = {agent[0]: "enforce" if gate.ask(agent, **step)["verdict"] == "deny" else "shadow" for agent in AGENTS}

    table = signed_in().get("/modes").context["table"]

    assert {row.scope.agent: row.effective for row in table.agents} == met


@pytest.mark.parametrize("seed", range(6))
def test_tuning_counts_what_the_thresholds_then_stop(gate, signed_in, later, seed):
    gate.ask(action="get_time")
    later(days=14)
    draw, client = random.Random(seed), signed_in()
    gate.set_policy(actions={"create_refund": {"thresholds": {"escalate": 0.0137, "deny": draw.choice([0.4321, 1.0])}}})
    steps = traffic(seed)[:30]
    first = Counter(review["verdict"] for review in send(gate, steps))
    roll_up_batch()
    page = client.get("/tuning?action=create_refund").context
    ladder = json.loads(page["ladder"])

    def promised(low, high):
        stopped, denied = ladder["stoppedFrom"][low]["steps"], ladder["deniedFrom"][high]["steps"]
        return Counter(allow=30 - stopped, review=stopped - denied, deny=denied)

    assert (promised(*(slider[3] for slider in page["sliders"])), ladder["days"]) == (first, 1)
    low, high = sorted(draw.sample(range(len(ladder["rungs"])), 2))
    client.post("/tuning/apply?action=create_refund", {"escalate": ladder["rungs"][low], "deny": ladder["rungs"][high]})
    assert promised(low, high) == Counter(review["verdict"] for review in send(gate, steps))


def test_wrongly_held_calls_count_against_ready_and_sort_first(gate, signed_in):
    reject(gate, "frozen", 30, 30)
    for number in range(30):
        gate.label(gate.ask(**voucher(number)), "good")

    rows = [row for row, _ in signed_in().get("/misfires?sort=wrongly_held").context["rows"]]

    assert [(row.name, row.escalated.misfires, row.stops.precision, row.ready) for row in rows] == [
        ("issue_voucher", 30, 0, False),
        ("frozen", 0, 1, True),
    ]


def test_readiness_belongs_to_the_settings_that_earned_it(gate):
    reject(gate, "frozen", 30, 30)

    def is_ready_with(when):
        gate.set_policy(rules=[*RULES, {"name": "new", "when": when, "verdict": "deny"}])
        return gate.misfires()["frozen"]["ready"]

    assert [is_ready_with(when) for when in ('action == "other"', "true", 'action == "third"')] == [True, False, True]


@pytest.mark.parametrize("rolled_up", [False, True])
@pytest.mark.parametrize(("zone", "day"), [("America/Los_Angeles", 9), ("Asia/Kolkata", 10), ("UTC", 10)])
def test_a_day_is_the_viewers_and_the_apis_is_utc(gate, signed_in, zone, day, rolled_up):
    gate.ask(action="frozen")
    Review.objects.update(created_at=datetime(2026, 3, 10, 3, tzinfo=UTC))
    if rolled_up:
        roll_up_batch()
    client, period = signed_in(), f"since=2026-03-{day:02}&until=2026-03-{day:02}"
    client.cookies["holdshort_zone"] = zone

    export = client.get(f"/dashboard?{period}&format=csv&table=days").content.decode("utf-8-sig")

    assert [(row["day"][-2:], row["time_zone"], row["rejected"]) for row in csv.DictReader(io.StringIO(export))] == [
        (f"{day:02}", zone, "1")
    ]
    assert zone in client.get(f"/cases?{period}").text
    assert len(gate.ok("GET", f"/v1/reviews?{period}")["results"]) == (day == 10)
    assert timezone.get_current_timezone_name() == "UTC"


def test_the_dashboard_sets_each_agent_beside_its_last_week(gate, signed_in, later):
    for actions in (["get_time"] * 4, ["get_time", "frozen"]):
        later(days=7)
        for number, action in enumerate(actions):
            gate.ask(AGENTS[0], action=action, run_id=f"{len(actions)}-{number}")
    gate.ask(AGENTS[1], action="get_time")

    rows = signed_in().get("/dashboard?days=7").context["by_agent"]

    assert [(name, now.steps, now.interrupted.share, was.steps) for name, now, was, _ in rows] == [
        ("ana", 2, 0.5, 4),
        ("bo", 1, None, 0),
    ]
