"""Why clicks are lost, for ops to see in the console. No failed delivery would show it."""

import logging
from datetime import timedelta

from django.utils import timezone

from judge.gateway.models.inbox import Notice

logger = logging.getLogger(__name__)

_EVENT = "slack.trouble"
_SHOWN_FOR = timedelta(minutes=15)


def note_trouble(cause: str) -> None:
    if cause != latest_trouble():
        logger.warning("Clicks in Slack are not getting through. %s.", cause)
        now = timezone.now()
        Notice.objects.create(event=_EVENT, text=cause, dispatched_at=now, keep_until=now + _SHOWN_FOR)


def latest_trouble() -> str | None:
    recent = Notice.objects.filter(event=_EVENT, keep_until__gt=timezone.now())
    return recent.order_by("-created_at").values_list("text", flat=True).first()


def clear_trouble() -> None:
    Notice.objects.filter(event=_EVENT).delete()
