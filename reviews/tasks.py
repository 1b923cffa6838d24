from celery import shared_task
from django.contrib.sessions.backends.db import SessionStore

from judge.gateway.access import sign_in_limits
from judge.gateway.analysis.rollups import roll_up_batch
from judge.gateway.storage import housekeeping
from judge.gateway.storage.search import index_batch
from reviews.replay import jobs
from reviews.scorers import training


@shared_task(name="holdshort.batch.roll_up")
def roll_up() -> None:
    training.wake_trainer()
    housekeeping.take_turn(lambda: roll_up_batch() | index_batch())


@shared_task(name=training.TRAIN_TASK)
def retrain() -> None:
    training.train_next()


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
