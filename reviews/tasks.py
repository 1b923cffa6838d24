import time

from celery import shared_task
from django.contrib.sessions.backends.db import SessionStore

from judge.gateway.access import sign_in_limits
from judge.gateway.analysis.rollups import roll_up_batch
from judge.gateway.storage.search import index_batch
from reviews.replay import jobs
from reviews.scorers import training

# A backlog is worked off over several turns, so that the queue's other tasks get theirs.
_SECONDS_PER_TURN = 8


@shared_task(name="holdshort.batch.roll_up")
def roll_up() -> None:
    training.wake_trainer()
    turn_ends = time.monotonic() + _SECONDS_PER_TURN
    while (roll_up_batch() | index_batch()) and time.monotonic() < turn_ends:
        time.sleep(0.01)  # leaves the write lock to the requests for a moment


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
