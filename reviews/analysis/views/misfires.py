from collections.abc import Callable
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from judge.core.parsing import fields
from judge.core.stats import LABELS_NEEDED
from judge.core.vocabulary import Mode, Point
from judge.gateway.access import roles
from judge.gateway.analysis.misfires import (
    GROUPINGS,
    QUOTA_PREFIX,
    RULE_PREFIX,
    MisfireRow,
    Stops,
    exception_uses,
    misfires_by,
)
from judge.gateway.analysis.scope import SCOPE_FILTERS, Scope, read_scope
from judge.gateway.config.setup import current_setup
from reviews.access.permissions import SignedIn, requires
from reviews.analysis.links import query_of, scoped
from reviews.analysis.scope_bar import scope_bar
from reviews.analysis.spreadsheet import csv_response

_ROWS_SHOWN = 200
# Each with its title, and the order that puts the worst or the largest first.
_COLUMNS: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "name": ("", lambda row: row.name.casefold()),
    "precision": ("Precision", lambda row: (not row.stops.labelled, row.stops.precision or 0)),
    "ready": ("Safe to enforce?", lambda row: (not row.ready, row.readiness.labels_missing)),
    "steps": ("Steps", lambda row: -row.steps),
    "rejected": ("Rejected", lambda row: -row.rejected.total),
    "labelled": ("Labelled", lambda row: -row.rejected.labelled),
    "confirmed": ("Confirmed", lambda row: -row.rejected.confirmed),
    "misfires": ("Wrongly denied", lambda row: -row.rejected.misfires),
    "escalated": ("Escalated", lambda row: -row.escalated.total),
    "wrongly_held": ("Wrongly held", lambda row: -row.escalated.misfires),
    "required": ("Required", lambda row: -row.required),
    "holds": ("Holds /1,000", lambda row: -row.holds_per_thousand),
    "failed": ("Failed", lambda row: -row.failed),
    "missed": ("Missed", lambda row: -(row.missed.estimate if row.missed else -1)),
}
_OF_ACTIONS_ONLY = ("ready", "steps", "missed")


@require_safe
@requires(roles.PEOPLE)
def misfires(request: SignedIn) -> HttpResponse:
    query = query_of(request, "format")
    fields.only(query, ("by", "sort", *SCOPE_FILTERS))
    by, scope = fields.choice(query.get("by", "action"), "by", GROUPINGS), read_scope(query)
    columns = {key: column for key, column in _COLUMNS.items() if by == "action" or key not in _OF_ACTIONS_ONLY}
    sort = fields.choice(query.get("sort", "rejected"), "sort", _COLUMNS)
    rows = sorted(misfires_by(by, scope), key=columns.get(sort, _COLUMNS["rejected"])[1])
    if request.GET.get("format") == "csv":
        flat = [{by: row.name, **_flat(row)} for row in rows]
        return csv_response(f"misfires-by-{by}", list(flat[0]) if flat else [by], (row.values() for row in flat))
    context = {
        **scope_bar(scope, query),
        "by": by,
        "sort": sort,
        "columns": [(key, title or by.capitalize()) for key, (title, _) in columns.items()],
        "groupings": GROUPINGS,
        "rows": [(row, _cases_of(row, by, scope)) for row in rows[:_ROWS_SHOWN]],
        "not_shown": len(rows[_ROWS_SHOWN:]),
        "exceptions": [
            (name, uses, scoped("cases", scope, exception=name)) for name, uses in exception_uses(scope).items()
        ],
        "labels_needed": LABELS_NEEDED,
        # A step without an action goes by its point's name, and has no score to tune.
        "points": list(Point),
        "to_enforce": _ready_in_shadow(rows, scope),
    }
    return render(request, "analysis/misfires.html", context)


def _ready_in_shadow(rows: list[Stops], scope: Scope) -> set[str]:
    setup = current_setup()
    ready = (row.name for row in rows if isinstance(row, MisfireRow) and row.ready)
    return {name for name in ready if setup.mode_for(scope.agent, name) is Mode.SHADOW}


def _cases_of(row: Stops, by: str, scope: Scope) -> str:
    key = {"action": "action", "tier": "flagged_by"}.get(by, "evaluator")
    is_rule = by == "rule" and not row.name.startswith(QUOTA_PREFIX)
    return scoped("cases", scope, **{key: RULE_PREFIX + row.name if is_rule else row.name})


def _flat(row: Stops) -> dict[str, Any]:
    cells = {}
    for column, value in row.as_json().items():
        if column.endswith("interval"):
            cells[f"{column}_low"], cells[f"{column}_high"] = value or (None, None)
        elif column == "exceptions":
            cells["exception_uses"] = sum(value.values())
        else:
            cells[column] = value
    return cells
