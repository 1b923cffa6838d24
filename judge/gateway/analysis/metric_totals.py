"""Running totals for /metrics. They are counted from the records, so every process reports the same."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db.models import Case, Count, Max, Min, QuerySet, Sum, When
from django.utils import timezone

from judge.gateway.models import MetricTotals, Review, TierVerdict

SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 2.5, 10, 30, 120, 600)
# On PostgreSQL a row can appear after one with a higher id, so only rows this old are added to the stored totals.
_SETTLED_AFTER = timedelta(minutes=1)
_ROWS_PER_FOLD = 200_000

# A metric's name, then its labels' values.
Key = tuple[str, ...]
Counts = Iterator[tuple[Key, float]]


def _of_reviews(reviews: QuerySet[Any]) -> Counts:
    for agent, point, mode, count in reviews.values_list("agent", "point", "mode").annotate(Count("pk")):
        yield ("reviews", agent, point, mode), count


def _of_verdicts(verdicts: QuerySet[Any]) -> Counts:
    bucket = Case(
        *(When(ms__lte=limit * 1000, then=index) for index, limit in enumerate(SECONDS)), default=len(SECONDS)
    )
    groups = verdicts.annotate(bucket=bucket).values_list("tier", "verdict", "cached", "bucket").order_by()
    for tier, verdict, cached, index, count, ms, tokens in groups.annotate(Count("pk"), Sum("ms"), Sum("tokens")):
        yield ("verdicts", tier, verdict), count
        yield ("bucket", tier, str(index)), count
        yield ("seconds", tier), ms / 1000
        if cached is not None:
            yield ("tokens", tier), tokens
            yield ("cache_hits", tier), count * cached


@dataclass(frozen=True)
class _Source:
    model: type[Review] | type[TierVerdict]
    count: Callable[[QuerySet[Any]], Counts]

    def stored(self) -> MetricTotals:
        table = self.model._meta.db_table
        return MetricTotals.objects.filter(table=table).first() or MetricTotals(table=table)

    def added(self, stored: MetricTotals, **limit: int) -> Counter[Key]:
        totals: Counter[Key] = Counter({tuple(key): value for key, value in stored.counts})
        for key, value in self.count(self.model._default_manager.filter(pk__gt=stored.through, **limit)):
            totals.update({key: value})
        return totals


_SOURCES = (_Source(Review, _of_reviews), _Source(TierVerdict, _of_verdicts))


def totals() -> dict[Key, float]:
    return {key: value for source in _SOURCES for key, value in source.added(source.stored()).items()}


def fold() -> None:
    for source in _SOURCES:
        stored = source.stored()
        batch = source.model._default_manager.filter(pk__gt=stored.through, pk__lte=stored.through + _ROWS_PER_FOLD)
        unsettled = batch.filter(created_at__gt=timezone.now() - _SETTLED_AFTER).aggregate(first=Min("pk"))["first"]
        settled = batch.filter(pk__lt=unsettled) if unsettled else batch
        if through := settled.aggregate(last=Max("pk"))["last"]:
            counts = list(source.added(stored, pk__lte=through).items())
            MetricTotals.objects.get_or_create(table=stored.table)
            MetricTotals.objects.filter(table=stored.table, through=stored.through).update(
                through=through, counts=counts
            )
