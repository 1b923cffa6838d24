"""Taking a request in: judge it, store it, and only then answer."""

import uuid
from datetime import timedelta

from django.db import IntegrityError
from django.utils import timezone

from judge.core.cascade.cascade import ModelJudge
from judge.core.cascade.judgement import Judgement
from judge.core.cascade.ruling import Ruling, enforces_some_calls, make_ruling
from judge.core.case import Case
from judge.core.checks.budget import money_of
from judge.core.parsing.text import clip
from judge.core.policy.quotas import Charge, charges_of, used_before
from judge.core.request import Request
from judge.core.vocabulary import Mode, Point, Tier, Verdict
from judge.gateway.config.setup import Setup, current_setup
from judge.gateway.errors import Conflict
from judge.gateway.inbox import keyboard
from judge.gateway.inbox.call_hash import call_mac, request_mac
from judge.gateway.inbox.expiry import refreshed
from judge.gateway.intake import ledger
from judge.gateway.intake.cases import delegated, find_parent, new_case
from judge.gateway.intake.enforcing import as_enforced
from judge.gateway.intake.records import state_after, store_reports
from judge.gateway.intake.runs import calls_of, count_step, root_run_of
from judge.gateway.models import Review, Run
from judge.gateway.storage import payloads, prepared_sql
from judge.gateway.storage.secrets import masked_judgement, masked_signal, new_masker
from judge.gateway.storage.transcripts import TranscriptMoved
from judge.gateway.telemetry import announce
from judge.gateway.workers.model_queue import wake_worker


class _Overtaken(Exception):
    """While this step was being judged, another took some of its run's budget, or changed what a quota has left."""


def submit(agent: str, request: Request, *, shadow: bool = False, setup: Setup | None = None) -> Review:
    """With `shadow`, the step is one from the past: nothing is enforced, and no quota is read or charged."""
    setup = setup or current_setup()
    light = setup.policy.judges.light
    inline = light.run == "inline" and light.type == "builtin"
    models: dict[Tier, ModelJudge] = {Tier.LIGHT: setup.scorer} if inline else {}
    while True:
        run = prepared_sql.find(Run, agent=agent, key=request.run_id) if request.run_id else None
        if (run or not request.run_id) and (earlier := _earlier_copy(agent, request)):
            return earlier
        parent = find_parent(request.parent) if request.parent else None
        root_run = root_run_of(parent) if parent else None
        case = new_case(request, setup.policy, agent, run, budgeted=root_run or run, sees_quotas=not shadow)
        case = delegated(case, parent) if parent else case
        setting, emergency = _setting(case, setup), shadow or setup.emergency
        ruling = make_ruling(case, models, setting, emergency=emergency)
        review = _new_review(request, case, ruling, setup)
        if parent:
            review.parent, review.root_run = parent, root_run
        review.partly_enforced = ruling.mode is Mode.SHADOW and not emergency and enforces_some_calls(case, setting)
        try:
            _store(review, request, case, ruling, run, None if shadow else setting)
        except _Overtaken:
            continue
        except IntegrityError:
            if earlier := _earlier_copy(agent, request):
                return earlier
            raise
        if not ruling.followed.final:
            wake_worker(review.pk)
        announce(review, review.fresh_signals or ())
        return review


def _setting(case: Case, setup: Setup) -> Mode:
    """Handing work to an agent in shadow is no way out of enforcement."""
    modes = [setup.mode_for(each.agent, case.request.name) for each in (case, *case.ancestors)]
    return Mode.ENFORCE if Mode.ENFORCE in modes else Mode.SHADOW


def _earlier_copy(agent: str, request: Request) -> Review | None:
    if not request.call_id:
        return None
    review = prepared_sql.find(
        Review, agent=agent, run_key=request.run_id, call_id=request.call_id, point=request.point.value
    )
    if review and review.request_mac != request_mac(request):
        raise Conflict(
            f"call_id: {clip(request.call_id)!r} was already used in this run, "
            "with another action, params, result, answer, schema or cwd.",
            code="call_id_reused",
        )
    return review and refreshed(review)


def _store(review: Review, request: Request, case: Case, ruling: Ruling, run: Run | None, setting: Mode | None) -> None:
    """With no `setting`, no quota is charged."""
    # Everything slow is done before the transaction, which on SQLite holds the only write lock.
    masker = new_masker()
    if case.recalled:
        masker.recognise(request.body, earlier=case.request.body["messages"])
    packed = payloads.pack(request, run, masker)
    followed = masked_judgement(ruling.followed, masker)
    shadowed = [masked_signal(signal, masker) for signal in ruling.unenforced]
    counted = followed if ruling.counted is ruling.followed else masked_judgement(ruling.counted, masker)
    review.grounds = counted.reason
    while True:
        try:
            with prepared_sql.writing():
                judgement = _insert(review, case, followed)
                if setting and case.policy.quotas:
                    _charge_quotas(review, case, setting)
                payloads.store(review, packed)
                review.fresh_signals = store_reports(review, judgement, shadowed=shadowed)
        except TranscriptMoved:
            packed = payloads.pack(request, run, masker)
        else:
            review.pk, review.run_id = int(review.pk), review.run_id and int(review.run_id)
            return


def _charge_quotas(review: Review, case: Case, setting: Mode) -> None:
    def agrees(charge: Charge, used: float) -> None:
        if charge.exceeds(used) != charge.exceeds(used_before(charge, case)):
            raise _Overtaken

    # The person at a keyboard may run the call, and a refusal there is never reported.
    if review.verdict == Verdict.DENY and not review.keyboard:
        return
    charges = charges_of(case)
    if review.would_verdict == Verdict.DENY:
        # In shadow, a quota counts as it would under enforcement, and so shows just what it would have stopped.
        mode = case.policy.at(case.request.point).mode or setting
        charges = [charge for charge in charges if (charge.quota.mode or mode) is Mode.ENFORCE]
    ledger.charge(review, charges, case.now, agrees)


def _new_review(request: Request, case: Case, ruling: Ruling, setup: Setup) -> Review:
    return prepared_sql.new(
        Review,
        uid=uuid.uuid4(),
        agent=case.agent,
        run_key=request.run_id,
        call_id=request.call_id or None,
        point=request.point,
        name=request.name,
        risk_class=case.risk_class,
        money=money_of(case),
        has_context=bool(request.conversation.turns or request.context_summary),
        request_mac=request_mac(request),
        call_mac=call_mac(request.action, request.arguments),
        policy_id=setup.policy_version,
        mode=ruling.mode,
        outcome=ruling.counted.outcome,
        risk=ruling.counted.risk,
        would_verdict=ruling.would.verdict,
    )


def _insert(review: Review, case: Case, judgement: Judgement) -> Judgement:
    """Returns the judgement as the run's retries and the inbox's limits have left it."""
    policy, now, mode = case.policy, timezone.now(), Mode(review.mode)
    review.run_id = _advance_runs(case, review.root_run if case.parent else None)
    judgement = as_enforced(judgement, review, case)
    vars(review).update(state_after(judgement, mode), created_at=case.now)
    review.keyboard = keyboard.state_after(judgement)
    review.deadline = now + timedelta(seconds=policy.reviews.timeout) if review.waiting_on else None
    prepared_sql.save_new(review)
    return judgement


def _advance_runs(case: Case, root_run: Run | None) -> int | None:
    """Counts the step in its own run and in its root's. Returns the id of its own."""
    is_call, budgets = case.request.point is Point.BEFORE_TOOL_CALL, case.policy.budgets
    own = (case.agent, case.request.run_id) if case.request.run_id else None
    budgeted = (root_run.agent, root_run.key) if root_run else own
    counted = {run: count_step(*run, is_call=is_call) for run in sorted(filter(None, {own, budgeted}))}
    has_budget = budgets.steps is not None or budgets.money is not None
    if budgeted and has_budget and calls_of(counted[budgeted]) - is_call != case.run.steps:
        raise _Overtaken
    return counted[own] if own else None
