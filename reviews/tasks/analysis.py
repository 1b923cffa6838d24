import time

from celery import shared_task

from judge.gateway.analysis.rollups import roll_up_batch
from reviews import training

# A backlog is worked off over several turns, so that the queue's other tasks get theirs.
_SECONDS_PER_TURN = 8


@shared_task(name="holdshort.batch.roll_up")
def roll_up() -> None:
    training.wake_trainer()
    turn_ends = time.monotonic() + _SECONDS_PER_TURN
    while roll_up_batch() and time.monotonic() < turn_ends:
        time.sleep(0.01)  # leaves the write lock to the requests for a moment


@shared_task(name=training.TRAIN_TASK)
def retrain() -> None:
    training.train_next()
