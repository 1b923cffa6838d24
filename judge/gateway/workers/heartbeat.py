"""Test messages that go through the broker to a worker, and show that the whole path is alive."""

from datetime import datetime

from celery import current_app
from django.utils import timezone

from judge.gateway.models import Pulse
from judge.gateway.workers.queues import QUEUES

PULSE_TASK = "holdshort.pulse"
# The pulse that a live worker notes by itself, for as long as it has cases in hand.
JUDGING = "judging"


def send_probe(queue: str) -> None:
    current_app.send_task(PULSE_TASK, [probe_name(queue)], queue=QUEUES[queue], retry=False)


def probe_name(queue: str) -> str:
    """The scheduler's own pulses bear the queue's name alone."""
    return f"probe:{queue}"


def note(name: str) -> None:
    pulse = Pulse(name=name, at=timezone.now())
    Pulse.objects.bulk_create([pulse], update_conflicts=True, unique_fields=["name"], update_fields=["at"])


def latest() -> dict[str, datetime]:
    return dict(Pulse.objects.values_list("name", "at"))
