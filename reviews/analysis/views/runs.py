from typing import Any

from django.db.models import Q, QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from judge.gateway.access import roles
from judge.gateway.analysis.filters import OUTCOMES
from judge.gateway.analysis.scope import read_scope, whole_number
from judge.gateway.inbox.expiry import expire_overdue
from judge.gateway.intake.records import as_signal
from judge.gateway.models import Run, Tag
from judge.gateway.selectors import PAGE_SIZE
from reviews.access.permissions import SignedIn, requires
from reviews.analysis.links import query_of
from reviews.analysis.runs import as_tree, depths_in, search_runs, summaries
from reviews.analysis.scope_bar import scope_bar
from reviews.case.presenting import CaseView

_OUTCOMES = {"": "All runs", "stopped": "Interrupted", "rejected": "Rejected", "held": "Held", "failed": "Failed"}
_MOST_TAGS = 12
_LEADING_UP = 10
_DEEPEST_INDENT = 4


@require_safe
@requires(roles.PEOPLE)
def runs(request: SignedIn) -> HttpResponse:
    query = query_of(request)
    found, next_before = search_runs(query)
    context = {**scope_bar(read_scope(query), query), "runs": found, "next_before": next_before, "outcomes": _OUTCOMES}
    return render(request, "analysis/runs.html", context)


@require_safe
@requires(roles.PEOPLE)
def run(request: SignedIn, pk: int) -> HttpResponse:
    if not (found := summaries(list(Run.objects.filter(pk=pk)))):
        raise Http404
    expire_overdue()
    summary = found[0]
    in_order = summary.run.with_delegated.order_by("pk").values_list("pk", flat=True)
    wrong = in_order.filter(Q(outcome__in=OUTCOMES["stopped"]) | Q(label="bad")).first()
    after = whole_number(request.GET["after"], "after") if request.GET.get("after") else _just_before(wrong, in_order)
    later = summary.run.with_delegated.filter(pk__gt=after).order_by("pk").select_related("payload", "parent")
    reviews = list(later.prefetch_related("signals", "verdicts")[: PAGE_SIZE + 1])
    depths = depths_in(summary.run)
    steps = [
        {
            "case": CaseView(review),
            "depth": min(depths.get(review.pk, 0), _DEEPEST_INDENT),
            "offset": (review.created_at - summary.began).total_seconds() * 1000,
            "signals": [(row, as_signal(row).kind.level) for row in review.signals.all()],
        }
        for review in as_tree(reviews[:PAGE_SIZE])
    ]
    context = {
        "summary": summary,
        "steps": steps,
        "wrong": None if request.GET.get("after") else wrong,
        "has_earlier": after > 0,
        "tags": Tag.objects.filter(review__run=pk).values_list("key", "value").order_by("key").distinct()[:_MOST_TAGS],
        "next_after": reviews[PAGE_SIZE - 1].pk if len(reviews) > PAGE_SIZE else None,
    }
    return render(request, "analysis/run.html", context)


def _just_before(wrong: int | None, in_order: QuerySet[Any]) -> int:
    """Where a page starts that shows the step which went wrong, and what led up to it."""
    earlier = list(in_order.filter(pk__lt=wrong).reverse()[:PAGE_SIZE]) if wrong else []
    return int(earlier[_LEADING_UP]) if len(earlier) == PAGE_SIZE else 0
