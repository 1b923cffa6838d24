"""Deciding several calls at once. Only those that were listed and ticked are touched."""

from django.contrib import messages
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from judge.core.errors import BadInput
from judge.core.parsing import fields
from judge.core.parsing.text import clip, unix_lines
from judge.core.vocabulary import Verdict
from judge.gateway import selectors
from judge.gateway.access import roles
from judge.gateway.access.credentials import is_name
from judge.gateway.inbox.claims import live_claims
from judge.gateway.models.fields import from_storable
from reviews.access.permissions import SignedIn, requires
from reviews.case.presenting import CaseView
from reviews.inbox.voting import cast

_MOST_CALLS = 100
_MOST_GROUPS = 12


@require_http_methods(["GET", "POST"])
@requires(roles.MAY_DECIDE)
def bulk(request: SignedIn) -> HttpResponse:
    if request.method == "GET":
        return _page(request, [])
    try:
        refusals = _decide_ticked(request)
    except BadInput as error:
        refusals = [str(error)]
    return _page(request, refusals) if refusals else redirect(request.get_full_path())


def _page(request: SignedIn, refusals: list[str]) -> HttpResponse:
    agent, name = request.GET.get("agent", ""), from_storable(request.GET.get("action", ""))
    waiting = selectors.inbox()
    groups = waiting.values("agent", "name").annotate(count=Count("pk")).order_by("-count", "agent", "name")
    if agent:
        waiting = waiting.filter(agent=agent) if is_name(agent) else waiting.none()
    if name:
        waiting = waiting.filter(name=name)
    listed = waiting.select_related("payload", "policy").prefetch_related("signals", "approvals", "votes")[:_MOST_CALLS]
    holders = dict(live_claims().exclude(holder=request.user.name).values_list("review_id", "holder"))
    context = {
        "section": "inbox",
        "rows": [(CaseView(review), holders.get(review.pk)) for review in listed],
        "unlisted": max(0, waiting.count() - _MOST_CALLS),
        "groups": groups[:_MOST_GROUPS],
        "chosen": {"agent": agent, "name": name},
        "refusals": refusals,
        "ticked": request.POST.getlist("id"),
        "note": request.POST.get("note", ""),
    }
    return render(request, "inbox/bulk.html", context, status=400 if refusals else 200)


def _decide_ticked(request: SignedIn) -> list[str]:
    """Each call is decided by itself. Returns why any was not."""
    verdict = Verdict(fields.choice(request.POST.get("verdict"), "verdict", (Verdict.ALLOW, Verdict.DENY)))
    ticked = list(dict.fromkeys(request.POST.getlist("id")))
    if not 0 < len(ticked) <= _MOST_CALLS:
        raise BadInput(f"Tick the calls to decide: at least one, and at most {_MOST_CALLS}.")
    note, refusals, halfway = unix_lines(request.POST.get("note", "")).strip(), [], 0
    for uid in ticked:
        review = selectors.find_review(uid)
        if review is None:
            refusals.append(f"There is no case {clip(uid)}.")
            continue
        case = CaseView(review)
        try:
            if verdict is Verdict.ALLOW and case.proposal:
                raise BadInput("Someone has edited it. Open the case to read the edit.")
            halfway += cast(request, review, verdict, note)
        except BadInput as error:
            refusals.append(f"Not applied to {clip(review.name)} ({clip(case.call_line)}): {error}")
    if done := len(ticked) - len(refusals):
        verb = "Approved" if verdict is Verdict.ALLOW else "Denied"
        rest = f" A second person must agree to {halfway} of them." if halfway else ""
        messages.success(request, f"{verb} {done} call{'s' * (done > 1)}.{rest}")
    return refusals
