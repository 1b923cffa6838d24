"""A run's counters. Change them inside the transaction that stores the step."""

from datetime import timedelta

from django.utils import timezone

from judge.core.judgement import Judgement
from judge.core.policy import Retries
from judge.core.retries import capped
from judge.gateway.models import Run


def locked_run(agent: str, key: str) -> Run:
    return Run.objects.select_for_update().get_or_create(agent=agent, key=key)[0]


def recent_denials(run: Run, retries: Retries) -> int:
    cooled = run.last_denied_at is None or timezone.now() - run.last_denied_at >= timedelta(seconds=retries.cooldown)
    return 0 if cooled else run.denials


def count_denial(run: Run, judgement: Judgement, retries: Retries) -> Judgement:
    """Count an automatic denial, and return it with the decision that the run's count calls for."""
    run.denials, run.last_denied_at = recent_denials(run, retries) + 1, timezone.now()
    run.save(update_fields=["denials", "last_denied_at"])
    return capped(judgement, run.denials, retries)
