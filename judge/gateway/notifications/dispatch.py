"""Turning notices into deliveries: one for each destination, and one for a whole flood."""

from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from judge.core.policy.notifications import Event
from judge.gateway.access.credentials import digest
from judge.gateway.config.setup import Setup
from judge.gateway.models.inbox import Delivery, Notice

# So many held calls are told one by one within `group_seconds`. The rest wait, and go as one.
SINGLY = 3
MOST_LISTED = 50
_BETWEEN_ALERTS = timedelta(minutes=5)
_BATCH = 200
_FAILURES_KEPT = timedelta(days=1)


def dispatch(setup: Setup) -> None:
    now = timezone.now()
    for event in (Event.DECIDED, Event.EXPIRED):
        _one_by_one(_waiting(event)[:_BATCH], setup)
    window = timedelta(seconds=setup.policy.notifications.group_seconds)
    for event, singly, pause in ((Event.HELD, SINGLY, window), (Event.TURNED_AWAY, 1, _BETWEEN_ALERTS)):
        waiting = _waiting(event)
        if not (count := waiting.count()):
            continue
        lately = Notice.objects.filter(event=event, dispatched_at__gt=now - pause).count()
        if count + lately <= singly:
            _one_by_one(waiting[:singly], setup)
        elif not lately:
            _as_one(waiting, setup)


def _waiting(event: Event) -> QuerySet[Notice]:
    return Notice.objects.filter(event=event, dispatched_at=None).order_by("pk")


def _one_by_one(notices: QuerySet[Notice], setup: Setup) -> None:
    for pk in notices.values_list("pk", flat=True):
        _as_one(Notice.objects.filter(pk=pk, dispatched_at=None), setup)


def _as_one(notices: QuerySet[Notice], setup: Setup) -> None:
    with transaction.atomic():
        listed = list(notices.select_for_update()[:MOST_LISTED])
        if not listed:
            return  # another worker was quicker
        now, first = timezone.now(), listed[0]
        count = notices.update(dispatched_at=now)
        wanting = {digest(each.address) for each in setup.policy.notifications.wanting(Event(first.event))}
        gone = Delivery.objects.filter(gone_under=setup.policy_version).values_list("destination", flat=True)
        Delivery.objects.bulk_create(
            Delivery(
                event=first.event,
                destination=destination,
                review_ids=[notice.review_id for notice in listed if notice.review_id],
                count=count,
                text=listed[-1].text,
                happened_at=first.created_at,
                due_at=now,
            )
            for destination in wanting - set(gone)
        )


def forget_old(setup: Setup) -> None:
    now = timezone.now()
    told = Notice.objects.filter(keep_until__lt=now).exclude(dispatched_at=None)
    failed = Delivery.objects.filter(due_at=None, failed_at__lt=now - _FAILURES_KEPT)
    for rows in (told, failed.exclude(gone_under=setup.policy_version)):
        # Reading first spares SQLite's write lock, every second.
        if old := list(rows.values_list("pk", flat=True)[:_BATCH]):
            rows.filter(pk__in=old).delete()
