"""Cases that wait on a model. The row is the queue entry; Celery only wakes a worker."""

import logging
from datetime import timedelta

from celery import current_app
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from judge.backends.tiers import all_models
from judge.core.cascade import judge
from judge.core.judgement import Judgement
from judge.core.policy import Policy
from judge.core.vocabulary import Mode, Outcome, Tier, Verdict
from judge.gateway.cases import policy_of, stored_case
from judge.gateway.models import Action
from judge.gateway.records import state_after, store_looks, stored_looks
from judge.gateway.runs import count_denial, locked_run
from judge.gateway.setup import current_setup

logger = logging.getLogger(__name__)

JUDGE_TASK = "holdshort.judge"
RESEND_AFTER = timedelta(seconds=5)
_MODEL_TIERS = (Tier.LIGHT, Tier.DEEP)
_RESEND_BATCH = 200


def wake_worker(action_id: int) -> None:
    try:
        current_app.send_task(JUDGE_TASK, [action_id], retry=False)
    except Exception as error:
        logger.warning("The broker took no message (%s). The sweep will send it again.", error)


def _unleased() -> QuerySet[Action]:
    waiting = Action.objects.filter(waiting_on__in=_MODEL_TIERS, deadline__gt=timezone.now())
    return waiting.filter(Q(leased_until=None) | Q(leased_until__lt=timezone.now()))


def resend_lost() -> int:
    """Wake a worker again for each case that a dead worker or a broker has lost."""
    now = timezone.now()
    lost = list(_unleased().filter(resend_at__lte=now).values_list("pk", flat=True)[:_RESEND_BATCH])
    Action.objects.filter(pk__in=lost).update(resend_at=now + RESEND_AFTER)
    for action_id in lost:
        wake_worker(action_id)
    return len(lost)


def run_models(action_id: int) -> None:
    action = _unleased().filter(pk=action_id).first()
    if action is None:
        return
    policy = policy_of(action)
    patience = timedelta(seconds=policy.judges.deep.timeout if policy.judges.deep else 0)
    if not _unleased().filter(pk=action_id).update(leased_until=timezone.now() + patience + RESEND_AFTER):
        return
    looks = stored_looks(action)
    judgement = judge(stored_case(action), all_models(policy, current_setup().scorer), looks)
    with transaction.atomic():
        # While the model looked, a person, the deadline or another worker may have got there first.
        still_waiting = Action.objects.filter(pk=action_id, waiting_on=action.waiting_on, deadline__gt=timezone.now())
        if still_waiting.update(waiting_on="", leased_until=None, resend_at=None):
            _record(action, judgement, policy)
            store_looks(action, judgement, stored=[look.tier for look in looks])


def _record(action: Action, judgement: Judgement, policy: Policy) -> None:
    findings = {"outcome": judgement.outcome, "grounds": judgement.reason, "risk": judgement.risk}
    if not action.would_final:
        findings["would_verdict"] = judgement.verdict
    elif judgement.outcome is Outcome.ALLOWED:
        findings = {}  # a rule in shadow mode objected, and that is what the misfire table counts
    if action.run_key and action.mode == Mode.ENFORCE and judgement.verdict is Verdict.DENY:
        judgement = count_denial(locked_run(action.agent, action.run_key), judgement, policy.retries)
    Action.objects.filter(pk=action.pk).update(**findings, **state_after(judgement, Mode(action.mode)))
