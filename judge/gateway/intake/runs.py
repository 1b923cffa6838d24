"""A run's counters. Change them inside the transaction that stores the step."""

from datetime import timedelta

from django.utils import timezone

from judge.core.cascade.judgement import Judgement
from judge.core.cascade.retries import capped
from judge.core.policy import Retries
from judge.core.vocabulary import Point
from judge.gateway.models import Review, Run
from judge.gateway.models.fields import to_storable
from judge.gateway.storage import prepared_sql

_COUNT_STEP = """
    INSERT INTO gateway_run (agent, "key", created_at, calls, denials) VALUES (%s, %s, %s, %s, 0)
    ON CONFLICT (agent, "key") DO UPDATE SET calls = gateway_run.calls + excluded.calls
"""
_COUNT_DENIAL = """
    UPDATE gateway_run SET denials = CASE WHEN last_denied_at > %s THEN denials + 1 ELSE 1 END, last_denied_at = %s
    WHERE id = %s RETURNING denials
"""


def count_step(agent: str, key: str, *, is_call: bool) -> int:
    """Create or advance the run, and lock it. Returns its id, as `write_for_id` does."""
    return prepared_sql.write_for_id(_COUNT_STEP, [agent, to_storable(key), prepared_sql.moment(), int(is_call)])


def calls_of(run_id: int) -> int:
    return int(prepared_sql.fetch("SELECT calls FROM gateway_run WHERE id = %s", [run_id])[0][0])


def recent_denials(run: Run, retries: Retries) -> int:
    cooled = run.last_denied_at is None or timezone.now() - run.last_denied_at >= timedelta(seconds=retries.cooldown)
    return 0 if cooled else run.denials


def count_denial(run_id: int, judgement: Judgement, retries: Retries) -> Judgement:
    """Count an automatic denial, and return it with the decision that the run's count calls for."""
    now = timezone.now()
    cooled = now - timedelta(seconds=retries.cooldown)
    ((denials,),) = prepared_sql.fetch(_COUNT_DENIAL, [prepared_sql.moment(cooled), prepared_sql.moment(now), run_id])
    return capped(judgement, denials, retries)


def root_run_of(parent: Review) -> Run:
    """A root that came with no `run_id` is given a run here, for its delegates to share."""
    if found := parent.root_run or parent.run:
        return found
    calls = int(parent.point == Point.BEFORE_TOOL_CALL)
    with prepared_sql.writing():
        run, _ = Run.objects.get_or_create(agent=parent.agent, key=f"review-{parent.uid}", defaults={"calls": calls})
        Review.objects.filter(pk=parent.pk).update(root_run=run)
    return run
