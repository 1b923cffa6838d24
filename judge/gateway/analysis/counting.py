"""Exact counts for any scope: the rollups of its whole days, plus the steps that those do not hold."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from typing import Any

from django.db import connection
from django.db.models import Q, QuerySet, Sum
from django.db.models.functions import Coalesce

from judge.gateway.analysis.cubes import Cube
from judge.gateway.analysis.scope import DAY, Scope, midnight
from judge.gateway.models import Review
from judge.gateway.models.analysis import Rollup, RollupMark, Straggler

# Each count is kept for blocks of this many days, so that a long period is a few blocks.
SPANS = (64, 8, 1)

Counts = Counter[tuple[Any, ...]]


@contextmanager
def snapshot() -> Iterator[None]:
    """Reads that all see one moment. `atomic` would take SQLite's write lock, and on PostgreSQL would not do it."""
    connection.ensure_connection()
    native, sqlite = connection.connection, connection.vendor == "sqlite"
    if connection.in_atomic_block or (native.in_transaction if sqlite else native.info.transaction_status):
        yield
        return
    with connection.cursor() as cursor:
        cursor.execute("BEGIN DEFERRED" if sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def count(cube: Cube, scope: Scope, *by: str) -> Counts:
    """Two queries, however many steps there are. `by` may name agent and policy, which then lead each key."""
    assert cube.named or not scope.action, f"the cube {cube.name} is not split by action"
    first, end = _whole_days(scope)
    stored = Rollup.objects.filter(scope.whose(), _blocks(cube, first, end)).values_list(*by, "name", "key")
    ids = not_in_rollups(*_part_days(scope, first, end))
    columns = (*(cube.prefix + column for column in by), *cube.columns)
    live = cube.of(ids).filter(scope.among_few(cube.prefix)).values_list(*columns)
    counts: Counts = Counter()
    with snapshot():
        for *leading, name, key, amount in stored.annotate(Sum("amount")):
            counts[(*leading, *[name] * cube.named, *json.loads(key))] += int(amount)
        for *values, amount in live.annotate(counted=cube.amount):
            counts[tuple(values)] += amount
    return +counts


def summed(counts: Counts, *positions: int) -> Counter[Any]:
    """The counts by some parts of their key. With one position, the new key is that part itself."""
    totals: Counter[Any] = Counter()
    for key, amount in counts.items():
        totals[key[positions[0]] if len(positions) == 1 else tuple(key[at] for at in positions)] += amount
    return totals


def _whole_days(scope: Scope) -> tuple[int, int]:
    """Day numbers, the end excluded. An open side ends on the edge of a longest block."""
    first = (scope.since + DAY - timedelta.resolution).toordinal() if scope.since else 0
    end = scope.until.toordinal() if scope.until else date.max.toordinal() // SPANS[0] * SPANS[0]
    return first, max(first, end)


def _blocks(cube: Cube, first: int, end: int, spans: tuple[int, ...] = SPANS) -> Q:
    """The fewest blocks that cover these days."""
    if first >= end:
        return Q(pk=0)
    span, shorter = spans[0], spans[1:]
    inner_first, inner_end = -(-first // span) * span, end // span * span
    if inner_first >= inner_end:
        return _blocks(cube, first, end, shorter)
    found = Q(cube=cube.name, span=span, start__gte=inner_first, start__lt=inner_end)
    for edge in ((first, inner_first), (inner_end, end)):
        if edge[0] < edge[1]:
            found |= _blocks(cube, *edge, shorter)
    return found


def _part_days(scope: Scope, first: int, end: int) -> Iterator[QuerySet[Any]]:
    ids = Review.objects.values("pk")
    if scope.since:
        yield ids.filter(created_at__gte=scope.since, created_at__lt=midnight(date.fromordinal(first)))
    if scope.until:
        yield ids.filter(created_at__gte=midnight(date.fromordinal(end)), created_at__lt=scope.until)


def not_in_rollups(*and_these: QuerySet[Any]) -> QuerySet[Any]:
    """As a list of ids, which keeps SQLite from choosing an index that walks the whole table."""
    newer = Review.objects.filter(pk__gt=Coalesce(RollupMark.objects.values("through")[:1], 0))
    return newer.values("pk").union(Straggler.objects.values("pk"), *and_these, all=True)
