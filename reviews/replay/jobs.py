"""Running a replay in slices. Each is stored with the cursor in one transaction, so a killed worker loses only one."""

import logging
import time
from copy import copy
from datetime import timedelta

from django.db import Error, transaction
from django.db.models import Count, F, Max, Min, QuerySet
from django.utils import timezone

from judge.core.errors import BadInput
from judge.core.parsing.text import counted
from judge.core.policy.policy_file import accept_policy, parse_policy
from judge.gateway import audit
from judge.gateway.access.roles import Role
from judge.gateway.config.admin_only_keys import check_admin_only_keys
from judge.gateway.config.setup import as_scorer, installation
from judge.gateway.models import Review
from judge.gateway.storage.payloads import is_erased
from judge.gateway.workers.leases import unleased
from judge.gateway.workers.send_task import wake
from reviews.models.replays import Replay, ReplayChange, ReplayUse
from reviews.replay.comparing import Comparison

logger = logging.getLogger(__name__)

TASK = "holdshort.batch.replay"
LEASE = timedelta(seconds=15)
SLICE_STEPS = 200
MOST_DAYS = 36_500
_SLICE_SECONDS = 2.0
_MOST_ATTEMPTS = 5
_MOST_RUNNING = 5
_KEPT_FOR = timedelta(days=30)


def create(text: str, *, days: int, author: str, by: str = Role.ADMIN, based_on: int | None = None) -> Replay:
    in_force = installation()
    policies = parse_policy(in_force.policy.text), accept_policy(text)
    check_admin_only_keys(*policies, by=by)
    if not 1 <= days <= MOST_DAYS:
        raise BadInput(f"days: expected a number from 1 to {MOST_DAYS}.")
    if _running().count() >= _MOST_RUNNING:
        raise BadInput(f"{_MOST_RUNNING} replays are running already. Wait for one, or cancel it.")
    since = timezone.now() - timedelta(days=days)
    steps = Review.objects.filter(created_at__gte=since).aggregate(total=Count("pk"), first=Min("pk"), last=Max("pk"))
    # The calls of one window before the period have used some of each quota.
    if steps["total"] and (windows := [quota.span for policy in policies for quota in policy.quotas]):
        steps |= Review.objects.filter(created_at__gte=since - max(windows)).aggregate(first=Min("pk"))
    with transaction.atomic():
        replay = Replay.objects.create(
            author=author,
            text=text,
            based_on_id=based_on or in_force.policy_id,
            against=in_force.policy,
            scorer=in_force.scorer,
            days=days,
            since=since,
            total=steps["total"],
            first_id=steps["first"] or 0,
            cursor=(steps["last"] or 0) + 1,
            status=Replay.RUNNING if steps["total"] else Replay.DONE,
            resend_at=timezone.now() + LEASE,
        )
        audit.record(
            author, "replay", f"started replay {replay.pk} of a draft policy, over {counted(replay.total, 'step')}"
        )
    return replay


def cancel(replay_id: int, *, author: str) -> None:
    with transaction.atomic():
        if _running().filter(pk=replay_id).update(status=Replay.CANCELLED):
            audit.record(author, "replay", f"cancelled replay {replay_id}")


def wake_worker(replay_id: int) -> None:
    wake(TASK, replay_id)


def sweep() -> None:
    """Wake a worker for each replay that has stopped moving, and drop the old ones."""
    now = timezone.now()
    for replay_id in list(_unleased().filter(resend_at__lte=now).values_list("pk", flat=True)):
        Replay.objects.filter(pk=replay_id).update(resend_at=now + LEASE)
        wake_worker(replay_id)
    if old := Replay.objects.filter(created_at__lt=now - _KEPT_FOR).first():
        old.delete()


def advance(replay_id: int) -> bool:
    """Do one slice. True if there is more for this caller to do."""
    if not _unleased().filter(pk=replay_id).update(leased_until=timezone.now() + LEASE, attempts=F("attempts") + 1):
        return False
    replay = Replay.objects.get(pk=replay_id)
    unmoved = _running().filter(pk=replay_id, first_id=replay.first_id, cursor=replay.cursor)
    if replay.attempts > _MOST_ATTEMPTS:
        unmoved.update(status=Replay.FAILED, error=f"{_MOST_ATTEMPTS} workers in turn stopped on the same steps.")
        return False
    changes, uses = _judge_slice(replay)
    progress = {key: getattr(replay, key) for key in ("status", "first_id", "cursor", "judged", "erased", "unreadable")}
    with transaction.atomic():
        # If the lease ran out and another worker has done this slice, or someone cancelled, this one is dropped.
        if not unmoved.update(**progress, attempts=0, leased_until=None, resend_at=timezone.now() + LEASE):
            return False
        ReplayChange.objects.bulk_create(changes)
        ReplayUse.objects.bulk_create(uses)
    return replay.running


def _running() -> QuerySet[Replay]:
    return Replay.objects.filter(status=Replay.RUNNING)


def _unleased() -> QuerySet[Replay]:
    return _running().filter(unleased())


def _judge_slice(replay: Replay) -> tuple[list[ReplayChange], list[ReplayUse]]:
    """Moves the replay's bounds and counts, in memory only. The newest go first, unless a quota needs their order."""
    in_force, draft = parse_policy(replay.against.text), parse_policy(replay.text)
    compare = Comparison(in_force, draft, as_scorer(replay.scorer), replay.pk)
    in_order = bool(in_force.quotas or draft.quotas)
    # By id alone: with the time in the query, a database may sort the whole period for every slice.
    left = Review.objects.filter(pk__gte=replay.first_id, pk__lt=replay.cursor).order_by("pk" if in_order else "-pk")
    steps = list(left.only("created_at", "agent", "name", "point", "parent")[:SLICE_STEPS])
    deadline = time.monotonic() + _SLICE_SECONDS
    changes: list[ReplayChange] = []
    for step in steps:
        if in_order:
            replay.first_id = step.pk + 1
        else:
            replay.cursor = step.pk
        if step.created_at >= replay.since:
            changes += _judge_step(replay, compare, step.pk)
        elif compare.may_charge(step):
            _judge_step(copy(replay), compare, step.pk)  # for its charges alone
        if time.monotonic() > deadline:
            break
    if not steps or replay.cursor <= replay.first_id:
        replay.status = Replay.DONE
    return changes, [use for side in compare.charges for use in side.unsaved]


def _judge_step(replay: Replay, compare: Comparison, review_id: int) -> list[ReplayChange]:
    try:
        review = Review.objects.select_related("payload", "policy").get(pk=review_id)
        if is_erased(review):
            replay.erased += 1
            return []
        difference = compare(review)
    except Error:
        raise
    except Exception:
        logger.exception("Replay %s could not read step %s", replay.pk, review_id)
        replay.unreadable += 1
        return []
    replay.judged += 1
    return [ReplayChange(replay=replay, review_id=review.pk, **vars(difference))] if difference else []
