from urllib.parse import urlsplit

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from judge.gateway.access import roles
from judge.gateway.config.setup import installation
from reviews.access.permissions import SignedIn, leave_for, requires
from reviews.models.proposals import Proposal
from reviews.policy.drafts import as_seen, diff
from reviews.teaching import changes
from reviews.teaching.changes import Change

_MOST_SHOWN = 50


def shown_change(change: Change, role: str) -> list[tuple[str, str]]:
    """As a diff of the policy in force."""
    text = installation().policy.text
    return diff(as_seen(text, role), as_seen(change.text_after(text), role))


def save_or_propose(request: SignedIn, change: Change, then: str) -> HttpResponse:
    if change.may_be_saved_by(request.user.role):
        version = changes.save(change, request.user)
        messages.success(request, f"Policy version {version.pk} is in force. {change.title}.")
    else:
        changes.propose(change, request.user)
        messages.success(request, f"Proposed to ops, who will find it under Policy. {change.title}.")
    return leave_for(request, then)


@require_POST
@requires(roles.MAY_PROPOSE)
def submit(request: SignedIn) -> HttpResponse:
    back = f"{reverse('fixes')}?{urlsplit(request.get_full_path()).query}"
    return save_or_propose(request, Change.from_token(request.POST.get("change", "")), back)


@require_safe
@requires(roles.PEOPLE)
def proposals(request: SignedIn) -> HttpResponse:
    waiting = changes.open_proposals()[:_MOST_SHOWN]
    context = {
        "waiting": [(each, shown_change(changes.change_in(each), request.user.role)) for each in waiting],
        "decided": Proposal.objects.exclude(decided_by="").order_by("-pk")[:_MOST_SHOWN],
    }
    return render(request, "teaching/proposals.html", context)


@require_POST
@requires(roles.MAY_CONFIGURE)
def decide(request: SignedIn, number: int) -> HttpResponse:
    proposal = get_object_or_404(Proposal, pk=number)
    version = changes.decide(proposal, request.user, accepts="accept" in request.POST)
    messages.success(request, f"Policy version {version.pk} is in force." if version else "The proposal is dismissed.")
    return redirect("proposals")
