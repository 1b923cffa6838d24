"""Building the judge's view of a step from the records."""

from dataclasses import replace

from django.db.models import QuerySet, Sum

from judge.core.case import Case, RunTotals
from judge.core.parsing.merge_patch import apply_patch
from judge.core.policy import Policy
from judge.core.policy.policy_file import parse_policy
from judge.core.recall import RECALLED_STEPS, PastStep, recall
from judge.core.request import Request, read_arguments
from judge.core.vocabulary import Point, Verdict
from judge.gateway.intake.runs import recent_denials
from judge.gateway.models import Review, Run
from judge.gateway.storage.payloads import sent_request
from judge.gateway.storage.prepared_sql import fetch
from judge.gateway.storage.transcripts import joined

_ERASED_CONTEXT = """
    SELECT 1 FROM gateway_action WHERE run_id = %s AND has_context
    AND NOT EXISTS (SELECT 1 FROM gateway_payload WHERE action_id = gateway_action.id) LIMIT 1
"""


def policy_of(review: Review) -> Policy:
    """The policy that the review arrived under."""
    return parse_policy(review.policy.text)


def new_case(request: Request, policy: Policy, agent: str, run: Run | None) -> Case:
    if run is None:
        return Case(request, policy, agent)
    steps = run.reviews.all()
    totals = RunTotals(run.calls, _money(steps, policy), recent_denials(run, policy.retries))
    case = _case(request, policy, agent, totals, steps)
    if not case.request.user_texts and fetch(_ERASED_CONTEXT, [run.pk]):
        return replace(case, run=replace(totals, context_erased=True))
    return case


def stored_case(review: Review) -> Case:
    """The case as it arrived, but for the run's money, which also counts the calls that came later."""
    request, policy = sent_request(review), policy_of(review)
    if review.run_id is None:
        return Case(request, policy, review.agent)
    others = Review.objects.filter(run_id=review.run_id).exclude(pk=review.pk)
    earlier = others.filter(pk__lt=review.pk)
    totals = RunTotals(earlier.filter(point=Point.BEFORE_TOOL_CALL).count(), _money(others, policy))
    return _case(request, policy, review.agent, totals, earlier)


def _money(steps: QuerySet[Review], policy: Policy) -> float:
    """A held call counts until it is denied, so that parallel calls cannot each spend the same budget."""
    if policy.budgets.money is None:
        return 0.0
    return steps.exclude(verdict=Verdict.DENY).aggregate(total=Sum("money"))["total"] or 0.0


def _case(request: Request, policy: Policy, agent: str, totals: RunTotals, earlier: QuerySet[Review]) -> Case:
    past = [] if request.conversation.turns else _past_steps(earlier)
    return Case(recall(request, past) if past else request, policy, agent, totals, recalled=bool(past))


def _past_steps(earlier: QuerySet[Review]) -> list[PastStep]:
    columns = ("pk", "run", "payload__body", "payload__shared", "verdict", "edits")
    newest_first = earlier.filter(payload__isnull=False).order_by("-pk")
    rows = list(newest_first.values_list(*columns)[:RECALLED_STEPS])
    if len(rows) == RECALLED_STEPS:
        rows += newest_first.filter(pk__lt=rows[-1][0], has_context=True).values_list(*columns)[:1]
    # Only the latest stored conversation is read.
    latest = next(
        (pk for pk, _, body, shared, *_ in rows if body.get("messages") or "messages" in (shared or ())), None
    )
    steps = []
    for pk, run_id, body, shared, verdict, edits in reversed(rows):
        if pk == latest:
            body = joined(body, shared, run_id)
        if edits:
            body = {**body, "action_params": None, "params": apply_patch(read_arguments(body).values, edits)}
        steps.append(PastStep(body, verdict in (Verdict.ALLOW, Verdict.EDIT)))
    return steps
