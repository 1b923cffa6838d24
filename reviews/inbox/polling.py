"""What changes while a page is open. The open case never does, so nobody approves a call they have not read."""

from typing import Any

from django.http import HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.urls import reverse
from django.views.decorators.http import require_safe

from judge.core.parsing.text import clip
from judge.core.vocabulary import Tier
from judge.gateway import selectors
from judge.gateway.access import roles
from judge.gateway.access.credentials import digest
from judge.gateway.config.setup import current_setup
from judge.gateway.inbox import decisions
from judge.gateway.inbox.approvers import person
from judge.gateway.inbox.claims import claim
from judge.gateway.models import Review
from reviews.access.permissions import SignedIn, requires
from reviews.case.presenting import CaseView
from reviews.case.waiting import Queue

_CLAIM_SECONDS = 15


def next_case(request: SignedIn, queue: Queue) -> int | None:
    return queue.next_case(
        after_agent=request.session.get("last_agent", ""), skipped=request.session.get("skipped", [])
    )


def attend(request: SignedIn, case: CaseView) -> None:
    """Claim the case for a short while. The page's polls renew that for as long as someone is before it."""
    name = request.user.name
    has_approved = any(person(approval.author) == person(name) for approval in case.approvals)
    if request.user.role in roles.MAY_DECIDE and case.review.pending and not has_approved:
        claim(case.review, name, seconds=min(_CLAIM_SECONDS, current_setup().policy.reviews.claim))


def live_parts(request: SignedIn, case: CaseView | None, queue: Queue, *, early: bool = False) -> dict[str, Any]:
    """`early` says that the case was opened while a model still had it."""
    queue.first_agent = case.review.agent if case else ""
    status = _status(case, queue, request.user.name, early=early) if case else ""
    notices = render_to_string("parts/standing_notices.html", request=request)
    return {
        "queue": queue,
        "open_id": str(case.review.uid) if case else "",
        "early": early or bool(case and case.review.waiting_on != Tier.HUMAN),
        "overtaken": case.state if case and (case.review.decides_at or not case.review.pending) else None,
        "may_come_back": bool(case and case.review.decides_at),
        "case_status": status,
        "notices": notices,
        # Lets a poll answer "no change", which leaves focus and scroll alone.
        "live_state": digest(repr((queue.length, queue.remarks, status, notices)))[:16],
    }


def _status(case: CaseView, queue: Queue, reviewer: str, *, early: bool) -> str:
    review = case.review
    if review.decides_at or not review.pending:
        return str(decisions.already_decided(review))
    sentences = []
    if early and review.waiting_on == Tier.HUMAN:
        sentences.append(f"A model has now looked: {review.grounds}")
    if (holder := queue.holders.get(review.pk, reviewer)) != reviewer:
        sentences.append(f"{holder} has this case open.")
    for approval in case.approvals:
        form = " with edits" if approval.edits else ""
        note = f" Their note: {clip(approval.note, 200)}" if approval.note else ""
        sentences.append(f"{approval.author} approved it{form}, and a second person must agree.{note}")
    return " ".join(sentences)


@require_safe
@requires(roles.PEOPLE)
def poll(request: SignedIn) -> HttpResponse:
    opened, queue = selectors.find_review(request.GET.get("open", "")), Queue(request.user.name)
    first_step_came = "new" in request.GET and Review.objects.exists()
    if opened is None and (first_step_came or next_case(request, queue)):
        return HttpResponse(headers={"HX-Redirect": f"{reverse('inbox')}?unasked"})
    if opened and "attending" in request.GET:
        attend(request, CaseView(opened))
    context = live_parts(request, CaseView(opened) if opened else None, queue, early="early" in request.GET)
    if context["live_state"] == request.GET.get("state"):
        return HttpResponse(status=204)
    return render(request, "inbox/poll.html", context | {"new_install": "new" in request.GET})


@require_safe
@requires(roles.PEOPLE)
def pulse(request: SignedIn) -> HttpResponse:
    """For every page: the inbox's count, and its newest case for a browser notification."""
    newest = None
    if review := selectors.inbox().last():
        newest = {
            "deadline": review.deadline,
            "url": reverse("case", args=[review.uid]),
            "title": f"Held: {clip(review.name)} for {review.agent}",
            "text": clip(review.grounds, 200),
        }
    return JsonResponse({"waiting": selectors.inbox().count(), "newest": newest, "inbox": reverse("inbox")})
