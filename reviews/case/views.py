from collections.abc import Mapping

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from judge.core.errors import BadInput
from judge.core.parsing import fields
from judge.core.vocabulary import Outcome
from judge.gateway.access import roles
from judge.gateway.analysis.filters import filtered
from judge.gateway.analysis.scope import read_scope
from judge.gateway.inbox.labels import LABELS, set_label
from judge.gateway.models.fields import from_storable
from judge.gateway.selectors import search_reviews
from judge.gateway.storage import search
from reviews.access.permissions import SignedIn, requires, review_or_404
from reviews.analysis.links import query_of
from reviews.analysis.scope_bar import action_choices, scope_bar
from reviews.analysis.spreadsheet import csv_response
from reviews.case.presenting import CaseView
from reviews.pages.errors import is_htmx

_OUTCOMES = {"": "All", **{outcome.value: outcome.capitalize() for outcome in Outcome if outcome != Outcome.UNDECIDED}}
_LABELS = {"": "Any", "none": "Unlabelled", "any": "Labelled", "bad": "Bad", "good": "Good"}
_HAVE_A_CONTROL = ("q", "agent", "policy", "days", "since", "until", "label", "before")
_COUNT_UP_TO = 1000
_MOST_EXPORTED = 100_000
_AS_STORED = (
    "created_at",
    "agent",
    "point",
    "mode",
    "outcome",
    "verdict",
    "decision",
    "tier",
    "risk",
    "label",
    "policy",
)
_EXPORTED = {"action": "name", "run_id": "run_key", **{name: name for name in _AS_STORED}, "reason": "grounds"}


@require_safe
@requires(roles.PEOPLE)
def cases(request: SignedIn) -> HttpResponse:
    query = query_of(request, "format")
    if request.GET.get("format") == "csv":
        return _export(request, query)
    page = search_reviews(query, count_up_to=_COUNT_UP_TO)
    scope = read_scope(query)
    context = {
        **scope_bar(scope, query),
        "actions": action_choices(scope),
        "cases": [CaseView(review) for review in page.reviews],
        "page": page,
        "is_indexing": search.backlog()[_COUNT_UP_TO:].exists,
        "count_up_to": _COUNT_UP_TO,
        "chips": [
            (key, from_storable(value))
            for key, value in query.items()
            if key not in _HAVE_A_CONTROL and not (key == "outcome" and value in _OUTCOMES)
        ],
        "filters": [
            ("outcome", "Outcome", _OUTCOMES, query.get("outcome", "")),
            ("label", "Label", _LABELS, query.get("label", "")),
        ],
    }
    return render(request, "case/cases.html", context)


def _export(request: SignedIn, query: Mapping[str, str]) -> HttpResponse:
    found = filtered(query).order_by("-pk")
    if found[_MOST_EXPORTED:].exists():
        raise BadInput(f"More than {_MOST_EXPORTED:,} cases match. Choose a shorter period, and export again.")
    address = request.build_absolute_uri(request.path)
    rows = ((f"{address}/{uid}", *rest) for uid, *rest in found.values_list("uid", *_EXPORTED.values()).iterator())
    return csv_response("cases", ["url", *_EXPORTED], rows)


@require_POST
@requires(roles.MAY_LABEL)
def label(request: SignedIn, uid: object) -> HttpResponse:
    review = review_or_404(uid)
    set_label(review, fields.choice(request.POST.get("label"), "label", LABELS), author=request.user.name)
    return render(request, "case/label.html", {"review": review}) if is_htmx(request) else redirect("case", uid)
