"""Building the judge's view of a step from the records."""

import uuid
from dataclasses import replace
from functools import partial

from django.db.models import Q, QuerySet, Sum
from django.utils import timezone

from judge.core.case import Case, RunTotals
from judge.core.delegation import under
from judge.core.errors import BadInput
from judge.core.light.injection.planted_orders import could_obey_an_order
from judge.core.parsing.text import clip
from judge.core.policy import Policy
from judge.core.policy.policy_file import parse_policy
from judge.core.recall import PastStep, recall
from judge.core.request import Request
from judge.core.vocabulary import Effect, Point, Verdict
from judge.gateway.intake.past_steps import StoredMemory
from judge.gateway.intake.runs import recent_denials
from judge.gateway.models import Review, Run
from judge.gateway.storage.payloads import is_erased, sent_request
from judge.gateway.storage.prepared_sql import fetch

_ERASED_CONTEXT = """
    SELECT 1 FROM gateway_action WHERE run_id = %s AND has_context
    AND NOT EXISTS (SELECT 1 FROM gateway_payload WHERE action_id = gateway_action.id) LIMIT 1
"""
_EARLIER_CALLS = f"""
    SELECT COUNT(*) FROM gateway_action
    WHERE (run_id = %s OR root_run_id = %s) AND id < %s AND point = '{Point.BEFORE_TOOL_CALL}'
"""


def policy_of(review: Review) -> Policy:
    """The policy that the review arrived under."""
    return parse_policy(review.policy.text)


def find_parent(uid: str) -> Review:
    try:
        return Review.objects.select_related("payload", "policy", "run", "root_run").get(uid=uuid.UUID(uid))
    except (ValueError, Review.DoesNotExist):
        raise BadInput(f"parent: there is no review with the id {clip(uid)!r}.", code="unknown_parent") from None


def new_case(
    request: Request, policy: Policy, agent: str, run: Run | None, *, budgeted: Run | None, sees_quotas: bool
) -> Case:
    """`budgeted` is the run whose budgets the step spends: its own or, if it is delegated, the root's."""
    totals = RunTotals(denials=recent_denials(run, policy.retries) if run else 0)
    if budgeted:
        money = _money(budgeted.with_delegated) if policy.budgets.money is not None else 0.0
        totals = replace(totals, steps=budgeted.calls, money=money)
    memory = StoredMemory(run.pk if run else None, budgeted.pk if budgeted else None, sees_quotas=sees_quotas)
    case = Case(request, policy, agent, totals, now=timezone.now(), memory=memory)
    return _with_context(case, memory, run.pk) if run else case


def delegated(case: Case, parent: Review) -> Case:
    above = stored_case(parent)
    if is_erased(parent):
        above = replace(above, run=replace(above.run, context_erased=True))
    return under(above, case)


def stored_case(review: Review, policy: Policy | None = None) -> Case:
    """The case as it arrived, but for the run's money, which also counts the calls that came later.

    With `policy`, it is for a replay, and only earlier calls count.
    """
    request, is_replay, policy = sent_request(review), policy is not None, policy or policy_of(review)
    budgeted = review.root_run_id or review.run_id
    memory, totals = StoredMemory(review.run_id, budgeted, review.pk), RunTotals()
    if budgeted:
        totals = RunTotals(fetch(_EARLIER_CALLS, [budgeted, budgeted, review.pk])[0][0])
    if budgeted and policy.budgets.money is not None:
        others = Review.objects.filter(Q(run=budgeted) | Q(root_run=budgeted)).exclude(pk=review.pk)
        totals = replace(totals, money=_money(others.filter(pk__lt=review.pk) if is_replay else others))
    case = Case(request, policy, review.agent, totals, now=review.created_at, memory=memory)
    if review.run_id:
        case = _with_context(case, memory, review.run_id)
    return delegated(case, review.parent) if review.parent and request.parent else case


def _money(steps: QuerySet[Review]) -> float:
    """A held call counts until it is denied, so that parallel calls cannot each spend the same budget."""
    return steps.exclude(verdict=Verdict.DENY).aggregate(total=Sum("money"))["total"] or 0.0


def _with_context(case: Case, memory: StoredMemory, run_id: int) -> Case:
    if not case.request.conversation.turns:
        is_call = case.request.point is Point.BEFORE_TOOL_CALL
        steps = partial(memory.recent_steps, for_a_read=is_call and case.effect is Effect.READ)
        bare, case = case, _recalling(case, steps())
        if is_call and any(could_obey_an_order(case, gist) for gist in case.run.unread):
            case = _recalling(bare, steps(partial(could_obey_an_order, case)))
    if not case.request.user_texts and fetch(_ERASED_CONTEXT, [run_id]):
        return replace(case, run=replace(case.run, context_erased=True))
    return case


def _recalling(case: Case, past: list[PastStep]) -> Case:
    if not past:
        return case
    totals = replace(case.run, unread=tuple(step.gist for step in past if step.gist))
    return replace(case, request=recall(case.request, past), run=totals, recalled=True, sent=case.request)
