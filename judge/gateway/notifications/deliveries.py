"""Getting each delivery through. The row is the queue entry; Celery only wakes a worker."""

import logging
import random
from datetime import timedelta

from django.utils import timezone

from judge.core.policy.notifications import Destination, Notifications, Slack, Webhook
from judge.gateway.access.credentials import digest
from judge.gateway.config.setup import current_setup
from judge.gateway.models.inbox import Delivery
from judge.gateway.notifications.messages import title_and_text, webhook_body
from judge.gateway.notifications.senders import Undelivered, notify_apprise, post_webhook
from judge.gateway.notifications.slack import clicks, posting, queueing

logger = logging.getLogger(__name__)

PAUSES = [timedelta(seconds=seconds) for seconds in (2, 10, 30, 120, 300, 900, 3600, 4 * 3600)]
# After this long, a worker or the broker is taken to have lost the delivery.
_LEASE = timedelta(seconds=60)
_BATCH = 200
_SHOWN_FOR = timedelta(hours=1)
# For this long, a destination that only asks us to slow down costs a delivery none of its tries.
_PATIENCE_WHEN_BUSY = timedelta(minutes=10)
_SLACK_JOBS = {
    queueing.Job.SHOW: posting.show,
    queueing.Job.POINT: posting.point_to_inbox,
    queueing.Job.CLICK: clicks.answer,
}


def take_due() -> list[tuple[int, int]]:
    """The id of each delivery to try now, and how often it has been tried."""
    now = timezone.now()
    due = Delivery.objects.filter(due_at__lte=now)
    taken = list(due.order_by("pk").values_list("pk", "attempts")[:_BATCH])
    if taken:
        due.filter(pk__in=[pk for pk, _ in taken]).update(due_at=now + _LEASE)
    return taken


def deliver(delivery_id: int, attempts: int) -> None:
    row = Delivery.objects.filter(pk=delivery_id)
    # Of two workers woken for the same try, one goes on.
    if not row.filter(attempts=attempts).update(attempts=attempts + 1, due_at=timezone.now() + _LEASE):
        return
    delivery, setup = row.get(), current_setup()
    name, destination = _find(setup.policy.notifications, delivery.destination)
    try:
        if destination:  # one that has left the policy gets nothing more
            _send(delivery, destination)
    except Exception as error:
        fault = error if isinstance(error, Undelivered) else Undelivered(f"sending failed with {type(error).__name__}")
        problem, now = f"{name}: {fault}", timezone.now()
        due_at = None if fault.gone or attempts >= len(PAUSES) else now + _pause(attempts, fault)
        is_excused = fault.busy and now - delivery.happened_at < _PATIENCE_WHEN_BUSY
        logger.warning("%s. %s", problem, "It will be tried again." if due_at else "It is given up.")
        row.update(
            attempts=attempts if is_excused else attempts + 1,
            due_at=due_at,
            error=problem,
            failed_at=now,
            gone_under=setup.policy_version if fault.gone else None,
        )
    else:
        row.delete()


def _pause(attempts: int, fault: Undelivered) -> timedelta:
    """A little at random, so that deliveries which failed together do not come back together."""
    usual = PAUSES[attempts] * random.uniform(0.8, 1.0)
    return max(usual, timedelta(seconds=min(fault.pause, PAUSES[-1].total_seconds())))


def latest_failure() -> Delivery | None:
    """One failed try is routine. Three, or the last, are worth telling ops."""
    recent = Delivery.objects.filter(failed_at__gt=timezone.now() - _SHOWN_FOR)
    return (recent.filter(attempts__gte=3) | recent.filter(due_at=None)).order_by("-failed_at").first()


def _find(notifications: Notifications, wanted: str) -> tuple[str, Destination | Slack | None]:
    if wanted == queueing.DESTINATION:
        return "notifications.slack", notifications.slack
    for key in ("webhooks", "apprise"):
        for index, destination in enumerate(getattr(notifications, key)):
            if digest(destination.address) == wanted:
                return f"notifications.{key}[{index}]", destination
    return "", None


def _send(delivery: Delivery, destination: Destination | Slack) -> None:
    if isinstance(destination, Slack):
        _SLACK_JOBS[queueing.Job(delivery.event)](destination, delivery)
    elif isinstance(destination, Webhook):
        post_webhook(destination, f"msg_{delivery.uid.hex}", webhook_body(delivery))
    else:
        notify_apprise(destination, *title_and_text(delivery))
