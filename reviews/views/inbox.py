from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from judge.core import fields, strict_json
from judge.core.errors import BadInput
from judge.core.merge_patch import make_patch
from judge.core.text import clip, unix_lines
from judge.core.vocabulary import Verdict
from judge.gateway import decisions, roles, selectors
from judge.gateway.errors import Conflict
from judge.gateway.models import Action
from reviews.access import SignedIn, requires, review_or_404
from reviews.presenting import CaseView

_QUEUE_LENGTH = 50


def _queue(open_id: str) -> dict[str, Any]:
    waiting = list(selectors.inbox().values_list("pk", flat=True))
    shown = waiting[:_QUEUE_LENGTH]
    return {
        "queue": (CaseView(action) for action in selectors.inbox().filter(pk__in=shown).select_related("payload")),
        "queue_length": len(waiting),
        "queue_hidden": len(waiting) - len(shown),
        # Lets a poll answer "no change", which leaves focus and scroll alone.
        "queue_state": f"{len(waiting)}-{hash(tuple(shown))}",
        "open_id": open_id,
    }


def _page(request: SignedIn, action: Action | None, *, status: int = 200, **extra: Any) -> HttpResponse:
    context = {"case": action and CaseView(action), **extra}
    if action and not action.pending:
        return render(request, "case_page.html", context, status=status)
    if action is None:
        base_url = settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")
        context |= {"new_install": not Action.objects.exists(), "base_url": base_url}
    return render(request, "inbox.html", context | _queue(str(action.uid) if action else ""), status=status)


@require_safe
@requires(roles.PEOPLE)
def inbox(request: SignedIn) -> HttpResponse:
    return _page(request, selectors.inbox().first())


@require_safe
@requires(roles.PEOPLE)
def case(request: SignedIn, uid: object) -> HttpResponse:
    return _page(request, review_or_404(uid))


@require_safe
@requires(roles.PEOPLE)
def poll(request: SignedIn) -> HttpResponse:
    """Updates the queue. The open case is never swapped, so nobody approves a call they have not read."""
    opened = selectors.find_review(request.GET.get("open", ""))
    context = _queue(str(opened.uid) if opened else "")
    if context["queue_state"] == request.GET.get("state"):
        return HttpResponse(status=204)
    if opened is None and context["queue_length"]:
        return HttpResponse(headers={"HX-Refresh": "true"})
    if opened and not opened.pending:
        context["overtaken"] = str(decisions.already_decided(opened))
    return render(request, "parts/poll.html", context)


@require_POST
@requires(roles.MAY_DECIDE)
def decide(request: SignedIn, uid: object) -> HttpResponse:
    action = review_or_404(uid)
    note, params = unix_lines(request.POST.get("note", "")).strip(), request.POST.get("params", "")
    editing = request.POST.get("verdict") != Verdict.DENY and bool(params)
    try:
        verdict = Verdict(fields.choice(request.POST.get("verdict"), "verdict", decisions.VERDICTS))
        edits = _edits(CaseView(action), verdict, params)
        decisions.decide(action, verdict, author=request.user.name, note=note, edits=edits)
    except BadInput as error:
        typed = {"error": str(error).removeprefix("edits: "), "note": note, "typed_params": params, "editing": editing}
        return _page(request, action, status=409 if isinstance(error, Conflict) else 400, **typed)
    messages.success(request, f"{CaseView(action).state.text}: {clip(action.name)} for {action.agent}.")
    return redirect("inbox")


def _edits(case: CaseView, verdict: Verdict, typed: str) -> dict[str, Any] | None:
    if verdict is Verdict.DENY or (verdict is Verdict.ALLOW and not typed):
        return None
    patch = make_patch(case.request.params, fields.expect(strict_json.loads(typed), "The arguments", dict))
    if patch and verdict is Verdict.ALLOW:
        raise BadInput("You changed the arguments. Approve the edited call, or cancel the edit first.")
    return patch
