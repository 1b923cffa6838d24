from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from judge.core.parsing import fields
from judge.gateway.access import roles
from reviews.access.permissions import SignedIn, requires
from reviews.models.replays import Replay
from reviews.policy.drafts import as_seen, diff
from reviews.replay import jobs, report
from reviews.replay.comparing import Change

_PAGE_SIZE = 50
_LABELS = {"any": None, "bad": "bad", "good": "good", "none": ""}


@require_safe
@requires(roles.PEOPLE)
def replays(request: SignedIn) -> HttpResponse:
    counts = {kind.value: Count("changes", filter=Q(changes__kind=kind)) for kind in (Change.STOPPED, Change.ALLOWED)}
    found = Replay.objects.defer("text").annotate(**counts).order_by("-pk")[:_PAGE_SIZE]
    return render(request, "replay/replays.html", {"replays": found})


@require_safe
@requires(roles.PEOPLE)
def replay(request: SignedIn, number: int) -> HttpResponse:
    found, role = get_object_or_404(Replay, pk=number), request.user.role
    groups = report.groups(found)
    first = next((group.kind for group in groups if group.total), Change.STOPPED)
    kind = fields.choice(request.GET.get("kind", first), "kind", list(Change))
    label = fields.choice(request.GET.get("label", "any"), "label", _LABELS)
    changes = report.changes(found, kind, _LABELS[label]).select_related("review__payload")
    context = {
        "replay": found,
        "stalled": found.running and timezone.now() - found.created_at > 2 * jobs.LEASE and not found.done,
        "groups": groups,
        "changed": any(group.total for group in groups),
        "chosen": next(group for group in groups if group.kind == kind),
        "label": label,
        "page": Paginator(changes, _PAGE_SIZE).get_page(request.GET.get("page")),
        "changes": diff(as_seen(found.against.text, role), as_seen(found.text, role)),
    }
    return render(request, "replay/replay.html", context)


@require_POST
@requires(roles.MAY_CONFIGURE)
def cancel(request: SignedIn, number: int) -> HttpResponse:
    jobs.cancel(get_object_or_404(Replay, pk=number).pk, author=request.user.name)
    return redirect("replay", number)
