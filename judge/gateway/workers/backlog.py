"""Telling a backlog, where workers judge but cannot keep up, from cases that no worker is taking."""

from dataclasses import dataclass
from datetime import timedelta

from django.utils import timezone

from judge.core.policy import Policy
from judge.core.vocabulary import Tier
from judge.gateway.models import Pulse, Review
from judge.gateway.workers import heartbeat
from judge.gateway.workers.leases import unleased
from judge.gateway.workers.model_queue import MODEL_TIERS

_LONGEST_NORMAL_WAIT = timedelta(seconds=15)
_LONGEST_SILENCE = timedelta(seconds=10)


@dataclass(frozen=True)
class Backlog:
    tier: Tier
    # With those that a model is looking at.
    count: int
    # Of those that no worker has taken.
    longest_wait: timedelta
    # False when no worker is judging anything.
    attended: bool
    # The policy's key that gives the model more calls at once, if it has one.
    setting: str

    @property
    def summary(self) -> str:
        steps = "1 step waits" if self.count == 1 else f"{self.count:,} steps wait"
        seconds = int(self.longest_wait.total_seconds())
        age = f"{seconds} s" if seconds < 120 else f"{seconds // 60} min"
        return f"{steps} for the {self.tier} judge, the oldest for {age}."


def backlogs(policy: Policy) -> list[Backlog]:
    """One for each tier whose oldest case has waited unusually long."""
    now, found = timezone.now(), []
    for tier in MODEL_TIERS:
        waiting = Review.objects.filter(waiting_on=tier, deadline__gt=now)
        # By deadline, which the index has in order.
        oldest = waiting.filter(unleased()).order_by("deadline").values_list("created_at", flat=True).first()
        if oldest is None or now - oldest < _LONGEST_NORMAL_WAIT:
            continue
        attended = Pulse.objects.filter(name=heartbeat.JUDGING, at__gt=now - _LONGEST_SILENCE).exists()
        model = policy.judges.language_models.get(tier)
        setting = f"judges.{tier}.concurrency" if model and model.url else ""
        found.append(Backlog(tier, waiting.count(), now - oldest, attended, setting))
    return found
