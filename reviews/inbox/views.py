from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from judge.core.errors import BadInput
from judge.core.parsing import fields, strict_json
from judge.core.parsing.merge_patch import apply_patch, make_patch
from judge.core.parsing.text import clip, unix_lines
from judge.core.vocabulary import Verdict
from judge.gateway import selectors
from judge.gateway.access import roles
from judge.gateway.analysis.scope import whole_number
from judge.gateway.errors import Conflict
from judge.gateway.inbox import decisions, undoing
from judge.gateway.inbox.claims import release_claims
from judge.gateway.models import Review
from reviews.access.permissions import SignedIn, public_url, requires, review_or_404
from reviews.case.arguments import pretty
from reviews.case.presenting import VOTED, CaseView
from reviews.case.waiting import Queue
from reviews.inbox.polling import attend, live_parts, next_case
from reviews.inbox.voting import cast

_SKIPS_REMEMBERED = 200


def _page(request: SignedIn, review: Review | None, queue: Queue, *, status: int = 200, **extra: Any) -> HttpResponse:
    case = CaseView(review) if review else None
    if review and (review.decides_at or not review.pending):
        return render(request, "case/case_page.html", {"case": case, **extra}, status=status)
    if case and "unasked" not in request.GET:  # a page that came up by itself may have nobody before it
        attend(request, case)
    context = {"case": case, "section": "inbox", **live_parts(request, case, queue)}
    if review is None:
        context |= {"new_install": not Review.objects.exists(), "base_url": public_url(request)}
    return render(request, "inbox/inbox.html", context | extra, status=status)


@require_safe
@requires(roles.PEOPLE)
def inbox(request: SignedIn) -> HttpResponse:
    queue = Queue(request.user.name)
    chosen = next_case(request, queue)
    return _page(request, selectors.inbox().filter(pk=chosen).first() if chosen else None, queue)


@require_safe
@requires(roles.PEOPLE)
def case(request: SignedIn, uid: object) -> HttpResponse:
    undone = request.session.pop("undone", {}).get(str(uid), {})
    return _page(request, review_or_404(uid), Queue(request.user.name), **undone)


@require_POST
@requires(roles.MAY_DECIDE)
def skip(request: SignedIn, uid: object) -> HttpResponse:
    review = review_or_404(uid)
    release_claims(request.user.name)
    earlier = [pk for pk in request.session.get("skipped", []) if pk != review.pk]
    request.session.update({"skipped": [*earlier, review.pk][-_SKIPS_REMEMBERED:], "last_agent": review.agent})
    if next_case(request, Queue(request.user.name)) == review.pk:
        messages.info(request, "No other call is waiting for you.")
    return redirect("inbox")


@require_POST
@requires(roles.MAY_DECIDE)
def decide(request: SignedIn, uid: object) -> HttpResponse:
    review = review_or_404(uid)
    note, params = unix_lines(request.POST.get("note", "")).strip(), request.POST.get("params", "")
    try:
        verdict = Verdict(fields.choice(request.POST.get("verdict"), "verdict", decisions.VERDICTS))
        verdict, edits = _meant(CaseView(review), verdict, params, seen=request.POST.get("proposal", ""))
        needs_another = cast(request, review, verdict, note, edits)
    except BadInput as error:
        typed = {"error": str(error).removeprefix("edits: "), "note": note, "typed_params": params}
        status = 409 if isinstance(error, Conflict) else 400
        return _page(request, review, Queue(request.user.name), status=status, **typed)
    request.session["last_agent"] = review.agent
    result = "Approved, and waiting for a second person" if needs_another else VOTED[verdict]
    messages.success(request, f"{result}: {clip(review.name)} for {review.agent}.")
    return redirect("inbox")


@require_POST
@requires(roles.MAY_DECIDE)
def undo(request: SignedIn) -> HttpResponse:
    asked = [whole_number(number, "vote") for number in request.POST.getlist("vote")]
    votes = [vote for vote in undoing.undoable(request.user.name).filter(pk__in=asked) if undoing.undo(vote)]
    if len(votes) < len(asked):
        messages.error(request, f"Too late to undo {len(asked) - len(votes)} of {len(asked)}: the agent has been told.")
    if len(votes) != 1:
        return redirect("bulk" if votes else "inbox")
    (vote,) = votes
    edited = pretty(apply_patch(CaseView(vote.review).step.params, vote.edits)) if vote.edits else ""
    request.session["undone"] = {str(vote.review.uid): {"note": vote.note, "typed_params": edited}}
    messages.info(request, "Undone. The agent was not told.")
    return redirect("case", vote.review.uid)


def _meant(case: CaseView, verdict: Verdict, typed: str, *, seen: str) -> tuple[Verdict, dict[str, Any] | None]:
    """The verdict and edits for the call as the page showed it. `seen` is the other person's edit that it showed."""
    if verdict is Verdict.DENY or not case.review.pending:
        return verdict, None
    proposal = case.proposal
    if seen != (str(proposal.pk) if proposal else ""):
        raise Conflict("Someone changed the arguments after you opened this. Read them, and decide again.")
    if verdict is Verdict.ALLOW and not typed:
        return (Verdict.EDIT, proposal.edits) if proposal else (verdict, None)
    patch = make_patch(case.step.params, fields.expect(strict_json.loads(typed), "The arguments", dict))
    if patch and verdict is Verdict.ALLOW:
        raise BadInput("You changed the arguments. Approve the edited call, or cancel the edit first.")
    return (Verdict.ALLOW, None) if proposal and not patch else (verdict, patch)
