"""Where to look for a rare kind of step. The rollups know the days that have one, which saves reading every row."""

import json
import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import date
from typing import Any

from django.db.models import Q, Sum

from judge.core.light.thresholds import LADDER
from judge.core.vocabulary import Decision
from judge.gateway.analysis import cubes
from judge.gateway.analysis.counting import SPANS, not_in_rollups
from judge.gateway.analysis.filters import LABEL_CHOICES, OUTCOMES
from judge.gateway.analysis.scope import DAY, Scope, midnight, read_scope
from judge.gateway.analysis.traffic import opinions
from judge.gateway.models import Review
from judge.gateway.models.analysis import Rollup
from judge.gateway.models.fields import from_storable

# A kind with more steps than this fills a page soon enough.
_RARE = 1000
_MOST_DAYS = 45

# Whether a filter's value may keep the steps of a cell, which is a rollup's key by column. In doubt, it may.
Test = Callable[[str, Mapping[str, Any]], bool]


def _is(column: str) -> Test:
    return lambda text, cell: bool(cell[column] == from_storable(text))


def _agreed(text: str, cell: Mapping[str, Any]) -> bool:
    said = (label for label, verdicts in opinions(cell["tier"]).items() if cell["verdict"] in verdicts)
    return bool(cell["label"]) and any((label == cell["label"]) == (text == "yes") for label in said)


_TESTS: dict[str, Test] = {
    "outcome": lambda text, cell: "outcome" not in cell or cell["outcome"] in OUTCOMES[text],
    "label": lambda text, cell: "label" not in cell or cell["label"] in LABEL_CHOICES[text],
    "policy": lambda text, cell: True,  # the scope sees to it
    "status": lambda text, cell: text == "decided" or cell["decision"] == Decision.ASK_HUMAN,
    **{name: _is(name) for name in ("point", "tier", "decision", "evaluator", "scorer")},
    "exception": lambda text, cell: cell["evaluator"].endswith(from_storable(text)),
    "flagged_by": _is("tier"),
    "looked": _is("tier"),
    "said": _is("verdict"),
    "agreed": _agreed,
    "cached": lambda text, cell: cell["cached"] is not None and text in ("any", "yes" if cell["cached"] else "no"),
    "min_ms": lambda text, cell: cell["rounded"] >= float(text) - 1e-6,
    "score_from": lambda text, cell: (*LADDER, math.inf)[cell["band"] + 1] > float(text),
    "score_below": lambda text, cell: LADDER[cell["band"]] < float(text),
}
# Every step that one of these filters keeps is counted in the cube beside it.
_COUNTED_IN = (
    (cubes.EVALUATORS, ("evaluator",)),
    (cubes.EXCEPTIONS, ("exception",)),
    (cubes.TIERS, ("flagged_by",)),
    (cubes.SCORES, ("scorer", "score_from", "score_below")),
    (cubes.TIER_REPORTS, ("looked", "said", "agreed", "cached")),
    (cubes.TIMES, ("looked", "min_ms")),
    (cubes.ANSWERS, ("point", "tier", "decision", "status")),
    (cubes.STEPS, ("outcome", "label", "policy")),
)


def narrowing(query: Mapping[str, str]) -> Q:
    """A condition that holds of all that `filtered(query)` finds. Make it and use it within one `snapshot`."""
    scope = read_scope(query)
    for cube, names in _COUNTED_IN:
        if any(map(query.get, names)):
            given = {name: query[name] for name in (*names, "outcome", "label") if query.get(name)}
            if (days := _days_with(cube, given, scope)) is not None:
                on_a_day = (Q(created_at__gte=day, created_at__lt=day + DAY) for day in map(midnight, days))
                rolled_up = Review.objects.filter(Q(Q(pk=0), *on_a_day, _connector=Q.OR)).values("pk")
                return Q(pk__in=not_in_rollups(rolled_up))
    return Q()


def _days_with(cube: cubes.Cube, given: Mapping[str, str], scope: Scope) -> list[date] | None:
    """None if there are too many to be of help."""
    columns = [key.removeprefix("review__") for key in cube.keys]

    def is_kept(key: str) -> bool:
        cell = dict(zip(columns, json.loads(key), strict=True))
        return all(_TESTS[name](text, cell) for name, text in given.items())

    whose = (scope if cube.named else replace(scope, action="")).whose()
    stored = Rollup.objects.filter(whose, cube=cube.name, amount__gt=0)
    totals = stored.filter(span=SPANS[0]).values_list("key").annotate(Sum("amount"))
    kept = {key: amount for key, amount in totals if is_kept(key)}
    if sum(kept.values()) > _RARE:
        return None
    days = stored.filter(span=1, key__in=kept).values_list("start", flat=True).distinct()[: _MOST_DAYS + 1]
    return [date.fromordinal(day) for day in days] if len(days) <= _MOST_DAYS else None
