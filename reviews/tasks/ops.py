from celery import shared_task
from django.contrib.sessions.backends.db import SessionStore

from judge.gateway.access import sign_in_limits
from reviews.replay import jobs


@shared_task(name=jobs.TASK)
def replay(replay_id: int) -> None:
    """One slice to a message, so that other batch work gets its turn."""
    if jobs.advance(replay_id):
        jobs.wake_worker(replay_id)


@shared_task(name="holdshort.batch.sweep_ops")
def sweep_ops() -> None:
    jobs.sweep()
    sign_in_limits.forget_old()
    SessionStore.clear_expired()
