"""Cases that wait on a model. The row is the queue entry; Celery only wakes a worker."""

from dataclasses import replace
from typing import Any

from django.utils import timezone

from judge.backends.tiers import release_models_except
from judge.core.cascade.cascade import ModelJudge, judge
from judge.core.cascade.fallback import Failure
from judge.core.cascade.judgement import Judgement
from judge.core.case import Case
from judge.core.policy import Policy
from judge.core.policy.notifications import Event
from judge.core.signals import Finding, broken
from judge.core.vocabulary import Mode, Tier, Verdict
from judge.gateway.config.setup import current_setup
from judge.gateway.intake.cases import policy_of, stored_case
from judge.gateway.intake.enforcing import as_enforced
from judge.gateway.intake.records import state_after, store_reports, stored_reports
from judge.gateway.models import Review
from judge.gateway.notifications.events import note_ending
from judge.gateway.storage import prepared_sql
from judge.gateway.storage.prepared_sql import fetch, moment
from judge.gateway.telemetry import about, announce
from judge.gateway.workers.judge_guards import guarded_judges
from judge.gateway.workers.leases import LEASE, renewed
from judge.gateway.workers.send_task import Message, send_soon

JUDGE_TASK = "holdshort.judge"
MODEL_TIERS = (Tier.LIGHT, Tier.DEEP)
_MOST_ATTEMPTS = 3
_CLAIM = """
    UPDATE gateway_action SET leased_until = %s, attempts = attempts + 1
    WHERE id = %s AND waiting_on = %s AND deadline > %s AND (leased_until IS NULL OR leased_until < %s) RETURNING id
"""
_LEAVE_QUEUE = """
    UPDATE gateway_action SET waiting_on = '', leased_until = NULL
    WHERE id = %s AND waiting_on = %s AND deadline > %s AND decides_at IS NULL RETURNING mode
"""


def wake_worker(review_id: int) -> None:
    """The worker picks its cases itself, so one message will do for any number of them."""
    send_soon(Message(JUDGE_TASK, (review_id,)), stands_for=JUDGE_TASK)


def run_models(review_id: int) -> None:
    """Judge this very case, in this thread, if it waits and no worker holds it."""
    for tier in MODEL_TIERS:
        if claim(review_id, tier):
            judge_claimed(review_id, tier)


def claim(review_id: int, tier: Tier) -> bool:
    """Of several workers, one gets True."""
    with prepared_sql.writing():
        now, until = moment(), moment(timezone.now() + LEASE)
        return bool(fetch(_CLAIM, [until, review_id, tier.value, now, now]))


def judge_claimed(review_id: int, tier: Tier) -> None:
    """One tier's look. A case that the light tier passes up goes back into the queue, for the deep one."""
    with renewed(review_id):
        review = Review.objects.select_related("policy", "payload").get(pk=review_id)
        policy, reports = policy_of(review), stored_reports(review)
        if review.waiting_on != tier:
            return
        with about(review):
            judgement = judge(case := stored_case(review), _models_for(review, policy), reports)
        with prepared_sql.writing():
            # While the model looked, a person, the deadline or another worker may have got there first.
            if not (left := fetch(_LEAVE_QUEUE, [review_id, tier.value, moment()])):
                return
            ((review.mode,),) = left  # the emergency switch may have let it through
            _record(review, judgement, case)
            if review.mode == Mode.ENFORCE and not review.pending:
                note_ending(review, Event.DECIDED)
            signals = store_reports(review, judgement, stored=[report.tier for report in reports])
    announce(review, signals)


def _models_for(review: Review, policy: Policy) -> dict[Tier, ModelJudge]:
    if review.attempts > _MOST_ATTEMPTS:
        return dict.fromkeys(MODEL_TIERS, _given_up)
    setup = current_setup()
    release_models_except(policy, setup.policy)
    models: dict[Tier, ModelJudge] = {Tier.LIGHT: setup.scorer, **guarded_judges(review.policy.text, review.policy_id)}
    if review.waiting_on == Tier.LIGHT:
        return {Tier.LIGHT: models[Tier.LIGHT]}
    return models  # a scorer that had nothing to look at left no report, and is asked again


def _given_up(case: Case) -> Finding:
    """A case that takes its worker down, as a crash in native code can, must not go on to every other."""
    lost = broken(f"No model gave a verdict: {_MOST_ATTEMPTS} workers in turn stopped while judging this step.")
    return replace(lost, meta={"failure": Failure.DOWN.value})


def _record(review: Review, judgement: Judgement, case: Case) -> None:
    findings: dict[str, Any] = {"outcome": judgement.outcome, "grounds": judgement.reason, "risk": judgement.risk}
    if not review.would_final:
        findings["would_verdict"] = judgement.verdict
    elif judgement.verdict is Verdict.ALLOW:
        findings = {}  # a rule in shadow mode objected, and that is what the misfire table counts
    judgement = as_enforced(judgement, review, case)
    changes = findings | state_after(judgement, Mode(review.mode))
    if not judgement.final:
        changes["attempts"] = 0
    Review.objects.filter(pk=review.pk).update(**changes)
    vars(review).update(changes)
