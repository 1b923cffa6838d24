"""A run's counters. Change them inside the transaction that stores the step."""

from datetime import timedelta

from django.utils import timezone

from judge.core.judgement import Judgement
from judge.core.policy import Retries
from judge.core.retries import capped
from judge.gateway import rows
from judge.gateway.models import Run
from judge.gateway.models.fields import to_storable

_COUNT_STEP = """
    INSERT INTO gateway_run (agent, "key", created_at, calls, denials) VALUES (%s, %s, %s, %s, 0)
    ON CONFLICT (agent, "key") DO UPDATE SET calls = gateway_run.calls + excluded.calls
    RETURNING id, calls
"""


def count_step(agent: str, key: str, *, is_call: bool) -> tuple[int, int]:
    """Create or advance the run, and lock it. Returns its id and its calls so far."""
    ((run_id, calls),) = rows.fetch(_COUNT_STEP, [agent, to_storable(key), rows.now(), int(is_call)])
    return run_id, calls


def recent_denials(run: Run, retries: Retries) -> int:
    cooled = run.last_denied_at is None or timezone.now() - run.last_denied_at >= timedelta(seconds=retries.cooldown)
    return 0 if cooled else run.denials


def count_denial(run_id: int, judgement: Judgement, retries: Retries) -> Judgement:
    """Count an automatic denial, and return it with the decision that the run's count calls for."""
    run = Run.objects.select_for_update().get(pk=run_id)
    run.denials, run.last_denied_at = recent_denials(run, retries) + 1, timezone.now()
    run.save(update_fields=["denials", "last_denied_at"])
    return capped(judgement, run.denials, retries)
