"""Slack's work waits in the queue of deliveries, and so has its retries."""

from enum import StrEnum
from typing import Any

from django.utils import timezone

from judge.gateway.models.inbox import Delivery

# Not a digest of its settings, since a message that is already posted must be updated even after they change.
DESTINATION = "slack"


class Job(StrEnum):
    SHOW = "slack.show"
    POINT = "slack.point"
    CLICK = "slack.click"


def queue(job: Job, **details: Any) -> Delivery:
    now = timezone.now()
    return Delivery.objects.create(event=job, destination=DESTINATION, happened_at=now, due_at=now, **details)
