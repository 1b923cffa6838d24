"""Prometheus metrics."""

from collections.abc import Iterator, Mapping
from itertools import accumulate

from django.db.models import Count, Min
from django.http import HttpResponse
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from rest_framework.request import Request

from judge.api.access import KeyedView
from judge.core.vocabulary import Tier
from judge.gateway.access import roles
from judge.gateway.analysis import metric_totals
from judge.gateway.models import Review
from judge.gateway.workers import heartbeat
from judge.gateway.workers.judge_status import judge_statuses
from judge.gateway.workers.queues import QUEUES

_COUNTERS = {
    "reviews": ("Steps asked about.", ("agent", "point", "mode")),
    "verdicts": (
        "What each tier said. pass leaves a step to the next tier, and failed is no verdict.",
        ("tier", "verdict"),
    ),
    "tokens": ("Tokens that language models used.", ("tier",)),
    "cache_hits": ("Model verdicts taken from the cache.", ("tier",)),
}


class MetricsView(KeyedView):
    roles = roles.PEOPLE

    @extend_schema(exclude=True)
    def get(self, request: Request) -> HttpResponse:
        return HttpResponse(generate_latest(self), content_type=CONTENT_TYPE_PLAIN_0_0_4)

    def collect(self) -> Iterator[Metric]:
        totals = metric_totals.totals()
        yield from _counters(totals)
        yield _times(totals)
        yield from _waiting()
        setup = self.caller.setup
        yield GaugeMetricFamily("holdshort_emergency", "1 while the emergency switch is on.", setup.emergency)
        outages = {status.tier.value: status.outage for status in judge_statuses(setup.policy)}
        yield _gauge("judge_outage", "1 while a language model is failing.", "tier", outages)
        seen = {queue: at.timestamp() for queue, at in heartbeat.latest().items() if queue in QUEUES}
        yield _gauge("pulse_timestamp_seconds", "When a worker last took the scheduler's pulse.", "queue", seen)


def _counters(totals: dict[metric_totals.Key, float]) -> Iterator[Metric]:
    for name, (meaning, labels) in _COUNTERS.items():
        family = CounterMetricFamily(f"holdshort_{name}", meaning, labels=labels)
        for key in sorted(key for key in totals if key[0] == name):
            family.add_metric(key[1:], totals[key])
        yield family


def _times(totals: dict[metric_totals.Key, float]) -> Metric:
    family = HistogramMetricFamily("holdshort_tier_seconds", "Time in each tier, people included.", labels=["tier"])
    limits = [*map(str, map(float, metric_totals.SECONDS)), "+Inf"]
    for tier in (tier.value for tier in Tier if ("seconds", tier.value) in totals):
        counts = accumulate(totals.get(("bucket", tier, str(index)), 0) for index in range(len(limits)))
        family.add_metric([tier], list(zip(limits, counts, strict=True)), totals["seconds", tier])
    return family


def _waiting() -> Iterator[Metric]:
    now, tiers = timezone.now(), [Tier.LIGHT.value, Tier.DEEP.value, Tier.HUMAN.value]
    waiting = Review.objects.filter(waiting_on__in=tiers, deadline__gt=now).values_list("waiting_on")
    counts, ages = dict.fromkeys(tiers, 0.0), dict.fromkeys(tiers, 0.0)
    for tier, count, oldest in waiting.annotate(Count("pk"), Min("created_at")):
        counts[tier], ages[tier] = count, (now - oldest).total_seconds()
    yield _gauge("waiting", "Steps that wait for a tier.", "tier", counts)
    yield _gauge("oldest_wait_seconds", "How long the oldest of them has waited.", "tier", ages)


def _gauge(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"holdshort_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
