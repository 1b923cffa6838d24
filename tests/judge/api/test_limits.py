import pytest
from prometheus_client.parser import text_string_to_metric_families

from judge.gateway.access import callers
from judge.gateway.analysis import metric_totals
from judge.gateway.models import ApiKey, MetricTotals
from tests.support.gate import error_of, work


@pytest.mark.parametrize("limit", [3, 250])
def test_a_key_over_its_limit_gets_429_until_the_next_minute_and_others_do_not(gate, monkeypatch, limit):
    gate.set_policy(limits={"requests_per_minute": limit})
    monkeypatch.setattr(callers, "time", lambda: 6045.0)

    replies = [gate.call("GET", "/v1/reviews/none", by="agent") for _ in range(limit + 2)]

    assert [reply.status_code for reply in replies] == [404] * limit + [429, 429]
    assert (f"limit of {limit} requests" in error_of(replies[-1], 429), replies[-1]["Retry-After"]) == (True, "15")
    assert gate.ask(by=("other", "agent"), action="get_order")["verdict"] == "allow"
    monkeypatch.setattr(callers, "time", lambda: 6060.0)
    assert gate.ask(action="get_order")["verdict"] == "allow"
    assert ApiKey.objects.get(name="agent").last_used_at


def test_a_lowered_limit_counts_only_the_requests_that_were_made(gate, monkeypatch):
    monkeypatch.setattr(callers, "time", lambda: 6045.0)
    gate.set_policy(limits={"requests_per_minute": 60_000})
    gate.ask(action="get_order")

    gate.set_policy(limits={"requests_per_minute": 3})

    assert [gate.call("GET", "/v1/reviews/none", by="agent").status_code for _ in range(3)] == [404, 404, 429]


def test_metrics_count_every_step_once_before_and_after_they_are_folded(gate, model, later):
    def scrape():
        families = text_string_to_metric_families(gate.call("GET", "/metrics", by="ops").text)
        return {
            (each.name.removeprefix("holdshort_"), *sorted(each.labels.values())): each.value
            for family in families
            for each in family.samples
        }

    gate.set_policy(judges={"deep": model.settings()})
    model.will_say("deny")
    gate.hold()
    for _ in range(2):
        gate.ask(action="send_email")
        work()
    before = scrape()
    later(minutes=2)
    metric_totals.fold()
    gate.ask(action="frozen")
    metric_totals.fold()

    after = scrape()

    assert MetricTotals.objects.exclude(through=0).count() == 2
    steps = ("reviews_total", "agent", "before_tool_call", "enforce")
    assert (before[steps], after[steps], after["tier_seconds_count", "rules"]) == (3, 4, 4)
    assert [
        after["verdicts_total", "deep", "deny"],
        after["tokens_total", "deep"],
        after["cache_hits_total", "deep"],
    ] == [2, 42, 1]
    assert (after["waiting", "human"], after["judge_outage", "deep"]) == (1, 0)
    assert [gate.call("GET", "/metrics", by=role).status_code for role in (None, "agent")] == [401, 403]


def test_a_request_that_waits_counts_once_and_can_still_be_withdrawn(gate, monkeypatch):
    gate.set_policy(limits={"requests_per_minute": 1})
    monkeypatch.setattr(callers, "time", lambda: 6045.0)

    review = gate.hold(wait=0.2)

    assert gate.ok("POST", f"/v1/reviews/{review['id']}/withdraw", by="agent")["withdrawn"]
