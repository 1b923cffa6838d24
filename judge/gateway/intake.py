"""Taking a request in: judge it, store it, and only then answer."""

from datetime import timedelta

from django.db import IntegrityError, transaction
from django.utils import timezone

from judge.core.cascade import ModelJudge
from judge.core.case import Case
from judge.core.checks.budget import money_of
from judge.core.request import Request
from judge.core.ruling import Ruling, make_ruling
from judge.core.text import clip
from judge.core.vocabulary import Mode, Point, Tier, Verdict
from judge.gateway.binding import call_mac, request_mac
from judge.gateway.cases import new_case
from judge.gateway.desk import admitted
from judge.gateway.errors import Conflict
from judge.gateway.expiry import refreshed
from judge.gateway.model_queue import RESEND_AFTER, wake_worker
from judge.gateway.models import Action, Payload, Run, Tag
from judge.gateway.records import state_after, store_looks
from judge.gateway.runs import count_denial, locked_run
from judge.gateway.setup import Setup, current_setup


class _RunMoved(Exception):
    """Another call of the run was stored while this one was being judged against its budget."""


def submit(agent: str, request: Request, *, shadow: bool = False) -> Action:
    """With `shadow`, nothing is enforced, whatever the modes and rules say."""
    setup = current_setup()
    light = setup.policy.judges.light
    inline = light.run == "inline" and light.type == "builtin"
    models: dict[Tier, ModelJudge] = {Tier.LIGHT: setup.scorer} if inline else {}
    while True:
        if earlier := _earlier_copy(agent, request):
            return earlier
        run = Run.objects.filter(agent=agent, key=request.run_id).first() if request.run_id else None
        case = new_case(request, setup.policy, agent, run)
        ruling = make_ruling(case, models, setup.mode_for(agent, request.name), emergency=shadow or setup.emergency)
        try:
            action = _store(request, case, ruling, setup)
        except _RunMoved:
            continue
        except IntegrityError:
            if earlier := _earlier_copy(agent, request):
                return earlier
            raise
        if not ruling.followed.final:
            wake_worker(action.pk)
        return action


def _earlier_copy(agent: str, request: Request) -> Action | None:
    if not request.call_id:
        return None
    copies = Action.objects.filter(agent=agent, run_key=request.run_id, call_id=request.call_id, point=request.point)
    for action in copies:
        if action.request_mac != request_mac(request):
            raise Conflict(
                f"call_id: {clip(request.call_id)!r} was already used in this run, "
                "with another action, params, result, answer or schema.",
                code="call_id_reused",
            )
        return refreshed(action)
    return None


def _store(request: Request, case: Case, ruling: Ruling, setup: Setup) -> Action:
    policy, judgement, now = setup.policy, ruling.followed, timezone.now()
    # Everything slow is done before the transaction, which on SQLite holds the only write lock.
    facts = {
        "agent": case.agent,
        "run_key": request.run_id,
        "call_id": request.call_id or None,
        "point": request.point,
        "name": request.name,
        "risk_class": case.risk_class,
        "money": money_of(case),
        "has_context": bool(request.conversation.turns or request.context_summary),
        "request_mac": request_mac(request),
        "call_mac": call_mac(request.action, request.arguments),
        "policy_id": setup.policy_version,
        "mode": ruling.mode,
        "outcome": ruling.counted.outcome,
        "grounds": ruling.counted.reason,
        "risk": ruling.counted.risk,
        "would_verdict": ruling.would.verdict,
        "resend_at": None if judgement.final else now + RESEND_AFTER,
    }
    with transaction.atomic():
        run = _advance_run(case) if request.run_id else None
        if run and ruling.mode is Mode.ENFORCE and judgement.verdict is Verdict.DENY:
            judgement = count_denial(run, judgement, policy.retries)
        if ruling.mode is Mode.ENFORCE and judgement.tier is Tier.HUMAN:
            judgement = admitted(judgement, policy, case.agent)
        state = state_after(judgement, ruling.mode)
        deadline = now + timedelta(seconds=policy.reviews.timeout) if state["waiting_on"] else None
        action = Action.objects.create(run=run, created_at=now, deadline=deadline, **facts, **state)
        Payload.objects.create(action=action, body=request.body)
        Tag.objects.bulk_create(Tag(action=action, key=k[:200], value=v[:200]) for k, v in request.metadata.items())
        store_looks(action, judgement, shadowed=ruling.unenforced)
    return action


def _advance_run(case: Case) -> Run:
    run = locked_run(case.agent, case.request.run_id)
    budgets = case.policy.budgets
    if run.calls != case.run.steps and (budgets.steps is not None or budgets.money is not None):
        raise _RunMoved
    if case.request.point is Point.BEFORE_TOOL_CALL:
        run.calls += 1
        run.save(update_fields=["calls"])
    return run
