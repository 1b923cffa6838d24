"""A run's counters. Call these inside the transaction that stores the step."""

from datetime import timedelta

from django.utils import timezone

from judge.core.judgement import Judgement
from judge.core.policy import Retries
from judge.core.retries import capped
from judge.gateway.models import Run


def locked_run(agent: str, key: str) -> Run:
    return Run.objects.select_for_update().get_or_create(agent=agent, key=key)[0]


def count_denial(run: Run, judgement: Judgement, retries: Retries) -> Judgement:
    """Count an automatic denial, and return it with the decision that the run's count calls for."""
    now = timezone.now()
    cooled = run.last_denied_at is None or now - run.last_denied_at >= timedelta(seconds=retries.cooldown)
    run.denials, run.last_denied_at = 1 if cooled else run.denials + 1, now
    run.save(update_fields=["denials", "last_denied_at"])
    return capped(judgement, run.denials, retries)
