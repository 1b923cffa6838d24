"""Filling the rollups. Once a step has stopped waiting only its label can change, so each is counted once."""

import json
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, timedelta
from typing import Any

from django.db import connection, transaction
from django.db.models import Exists, F, OuterRef
from django.utils import timezone

from judge.gateway.analysis.counting import SPANS, Counts, snapshot
from judge.gateway.analysis.cubes import BY_LABEL, CUBES, Cube, day_of
from judge.gateway.models import Review
from judge.gateway.models.analysis import Rollup, RollupMark, Straggler
from judge.gateway.models.fields import to_storable

BATCH = 2000
# PostgreSQL commits ids out of order, so one that is missing just below the newest may be on its way.
_NEAR_THE_NEWEST = 1000
_GIVE_UP_AFTER = timedelta(hours=1)
_ONLY_ROW = 1
_CELL = 'cube, span, start, name, "key", agent, policy'
_ADD = (
    f"INSERT INTO {Rollup._meta.db_table} AS cell ({_CELL}, amount) VALUES (%s, %s, %s, %s, %s, %s, %s, %s) "
    f"ON CONFLICT ({_CELL}) DO UPDATE SET amount = cell.amount + excluded.amount"
)


def roll_up_batch(size: int = BATCH) -> bool:
    """False once it has caught up. The counting holds no lock; if a label or a rival overtakes it, it is void."""
    RollupMark.objects.get_or_create(pk=_ONLY_ROW)
    with snapshot():
        mark = RollupMark.objects.get()
        new = dict(Review.objects.filter(pk__gt=mark.through).order_by("pk").values_list("pk", "waiting_on")[:size])
        ended = _ended_stragglers(size)
        if not new and not ended:
            return False
        cells = _cells(CUBES, [*ended, *(pk for pk, waiting_on in new.items() if not waiting_on)])
    through = max(new, default=mark.through)
    missing = set(range(max(mark.through, through - _NEAR_THE_NEWEST) + 1, through)) - set(new)
    with transaction.atomic():
        if RollupMark.objects.filter(revision=mark.revision).update(through=through, revision=F("revision") + 1):
            _add(cells)
            Straggler.objects.filter(pk__in=ended).delete()
            Straggler.objects.bulk_create(Straggler(pk) for pk in (*missing, *filter(new.get, new)))
            return size in (len(new), len(ended))
    return True


@contextmanager
def relabelling(review_id: int) -> Iterator[None]:
    """Change the step's label inside this, and the rollups follow in the same transaction."""
    with transaction.atomic():
        RollupMark.objects.get_or_create(pk=_ONLY_ROW)
        RollupMark.objects.update(revision=F("revision") + 1)
        passed = RollupMark.objects.filter(through__gte=review_id).exists()
        cubes = BY_LABEL if passed and not Straggler.objects.filter(pk=review_id).exists() else ()
        before = _cells(cubes, [review_id])
        yield
        change = _cells(cubes, [review_id])
        change.subtract(before)
        _add(change)


def _ended_stragglers(most: int) -> list[int]:
    review = Review.objects.filter(pk=OuterRef("pk"))
    never_came = Straggler.objects.filter(~Exists(review), noted_at__lt=timezone.now() - _GIVE_UP_AFTER)
    ended = Straggler.objects.filter(Exists(review.filter(waiting_on=""))) | never_came
    return list(ended.values_list("pk", flat=True)[:most])


def _cells(cubes: Sequence[Cube], review_ids: Collection[int]) -> Counts:
    cells: Counts = Counter()
    for cube in cubes:
        rows = cube.of(review_ids).annotate(cell_day=day_of(f"{cube.prefix}created_at"))
        grouped = rows.values_list("cell_day", f"{cube.prefix}agent", f"{cube.prefix}policy", *cube.columns)
        for day, agent, policy, *columns, amount in grouped.annotate(counted=cube.amount):
            name = to_storable(columns.pop(0)) if cube.named else ""
            number, key = date.fromisoformat(day).toordinal(), json.dumps(columns, separators=(",", ":"))
            for span in SPANS:
                cells[cube.name, span, number // span * span, name, key, agent, policy] += amount
    return cells


def _add(cells: Counts) -> None:
    rows: list[Any] = [(*cell, amount) for cell, amount in cells.items() if amount]
    if rows:
        with connection.cursor() as cursor:
            cursor.executemany(_ADD, rows)
