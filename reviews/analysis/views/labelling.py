from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST

from judge.core.parsing import fields
from judge.gateway.access import roles
from judge.gateway.analysis.sampling import DRAW_SIZE, draw_sample
from judge.gateway.analysis.scope import read_scope
from judge.gateway.inbox.labels import LABELS, set_label
from judge.gateway.models import Review
from judge.gateway.models.fields import from_storable
from judge.gateway.selectors import find_review
from reviews.access.permissions import SignedIn, requires, review_or_404
from reviews.analysis.links import query_of, scoped
from reviews.analysis.queues import QUEUES, to_label
from reviews.analysis.scope_bar import action_choices
from reviews.case.presenting import CaseView

_COUNT_UP_TO = 999
# `case` reopens a step, and `last` is the one just labelled.
_PLACE = ("before", "case", "last")


@require_http_methods(["GET", "HEAD", "POST"])
@requires(roles.MAY_LABEL)
def label_queue(request: SignedIn) -> HttpResponse:
    if request.method == "POST":
        return _label(request)
    filters = query_of(request, "queue", *_PLACE)
    queue = fields.choice(request.GET.get("queue") or "stopped", "queue", QUEUES)
    if reopened := request.GET.get("case"):
        review: Review | None = review_or_404(reopened)
    else:
        review = to_label(queue, query_of(request, "queue", "case", "last")).first()
    scope, kept = read_scope(filters), [(key, value) for key, value in filters.items() if key != "action"]
    context = {
        "scope": scope,
        "actions": action_choices(scope),
        "kept": kept,
        "queue": queue,
        "chips": [(key, from_storable(value)) for key, value in kept],
        "left": {name: to_label(name, filters).order_by().values("pk")[: _COUNT_UP_TO + 1].count() for name in QUEUES},
        "count_up_to": _COUNT_UP_TO,
        "case": review and CaseView(review),
        "last": find_review(request.GET.get("last", "")),
        "draw_size": DRAW_SIZE,
    }
    return render(request, "analysis/labelling.html", context)


def _label(request: SignedIn) -> HttpResponse:
    """The form names its step, so a key never labels one that arrived meanwhile."""
    label = fields.choice(request.POST.get("label"), "label", LABELS)
    review = review_or_404(request.POST.get("case"))
    set_label(review, label, author=request.user.name)
    onward = {**query_of(request, *_PLACE), "before": review.pk, "last": review.uid}
    return redirect(f"{reverse('label-queue')}?{urlencode(onward)}")


@require_POST
@requires(roles.MAY_LABEL)
def draw(request: SignedIn) -> HttpResponse:
    scope = read_scope(query_of(request))
    if not draw_sample(scope.action, agent=scope.agent, author=request.user.name):
        messages.warning(request, "There is no allowed step left to draw.")
    return redirect(scoped("label-queue", scope, queue="sample"))
