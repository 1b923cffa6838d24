import json
from dataclasses import asdict, replace
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from judge.core.parsing import fields
from judge.core.parsing.text import clip
from judge.core.stats import LABELS_NEEDED
from judge.core.vocabulary import Verdict
from judge.gateway.access import roles
from judge.gateway.analysis.filters import read_number
from judge.gateway.analysis.scope import SCOPE_FILTERS, Scope, read_scope
from judge.gateway.analysis.traffic import days_of_traffic
from judge.gateway.analysis.tuning import Tuning, apply_thresholds, tunings
from reviews.access.permissions import SignedIn, requires
from reviews.analysis.figures import score_chart, scored_cases
from reviews.analysis.links import query_of, scoped
from reviews.analysis.scope_bar import scope_bar
from reviews.analysis.spreadsheet import csv_response

# An analyst changes thresholds and the scorer, and only proposes the rest.
MAY_TUNE = roles.MAY_PROPOSE

_ROWS_SHOWN = 200
_COLUMNS = ("action", "scored", "labelled", "escalate", "deny", "recommended_escalate", "recommended_deny")
_BAND_COLUMNS = ("score_from", "steps", "labelled", "estimated_good", "estimated_bad")


@require_safe
@requires(roles.PEOPLE)
def tuning(request: SignedIn) -> HttpResponse:
    query = query_of(request, "format")
    fields.only(query, SCOPE_FILTERS)
    scope = read_scope(query)
    found = tunings(scope)
    if request.GET.get("format") == "csv":
        return _export(found, scope)
    context = {**scope_bar(scope, query), "may_tune": request.user.role in MAY_TUNE, "labels_needed": LABELS_NEEDED}
    if not scope.action:
        rows = [(each, scored_cases(each, scope, score_from="0")) for each in found[:_ROWS_SHOWN]]
        return render(
            request, "analysis/tunings.html", {**context, "rows": rows, "not_shown": len(found[_ROWS_SHOWN:])}
        )
    context["overview"] = scoped("tuning", replace(scope, action=""))
    return render(request, "analysis/tuning.html", context | (_controls(found[0], scope) if found else {}))


def _controls(tuned: Tuning, scope: Scope) -> dict[str, Any]:
    escalate, deny = map(tuned.rungs.index, tuned.current)
    ladder = {
        "rungs": tuned.rungs,
        "stoppedFrom": list(map(asdict, tuned.at_least(Verdict.REVIEW))),
        "deniedFrom": list(map(asdict, tuned.at_least(Verdict.DENY))),
        "bad": tuned.every_step.bad,
        "days": days_of_traffic(scope),
        "target": tuned.target,
    }
    return {
        "tuning": tuned,
        "cases": scored_cases(tuned, scope),
        "chart": tuned.total.steps and score_chart(tuned, scope),
        "ladder": json.dumps(ladder),
        "top_rung": len(tuned.rungs) - 1,
        "sliders": [
            ("escalate", "Escalate from", tuned.current[0], escalate),
            ("deny", "Deny from", tuned.current[1], deny),
        ],
    }


def _export(found: list[Tuning], scope: Scope) -> HttpResponse:
    if scope.action:
        bands = [
            (rung, *asdict(band).values()) for each in found for rung, band in zip(each.rungs, each.bands, strict=True)
        ]
        return csv_response("scores", _BAND_COLUMNS, bands)
    rows = (
        (each.action, each.total.steps, each.total.labelled, *each.current, *(each.advice.thresholds or (None, None)))
        for each in found
    )
    return csv_response("thresholds", _COLUMNS, rows)


@require_POST
@requires(MAY_TUNE)
def apply(request: SignedIn) -> HttpResponse:
    scope = read_scope(query_of(request))
    escalate, deny = (read_number(request.POST.get(name, ""), name) for name in ("escalate", "deny"))
    version = apply_thresholds(scope.action, escalate, deny, author=request.user.name, by=request.user.role)
    thresholds = f"escalates from {escalate:g} and is denied from {deny:g}"
    messages.success(request, f"Policy version {version.pk} is in force: {clip(scope.action)} {thresholds}.")
    return redirect(scoped("tuning", scope))
