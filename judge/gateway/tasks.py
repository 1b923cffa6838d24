from celery import shared_task

from judge.gateway.analysis import learning, metric_totals
from judge.gateway.config.setup import current_setup
from judge.gateway.inbox.emergency import release_from_models
from judge.gateway.inbox.expiry import expire_overdue
from judge.gateway.intake import ledger
from judge.gateway.litellm import conversations
from judge.gateway.litellm.steps import withdraw_abandoned
from judge.gateway.storage import erasure, prepared_sql
from judge.gateway.workers import dispatcher, heartbeat
from judge.gateway.workers.model_queue import JUDGE_TASK, run_models


@shared_task(name=JUDGE_TASK)
def judge_with_models(review_id: int) -> None:
    """To a `holdshort worker` it is only a doorbell: which case is next is for the database to say."""
    if not dispatcher.ring():
        run_models(review_id)


@shared_task(name="holdshort.sweep")
def sweep() -> None:
    if current_setup().emergency:  # for a step that arrived at the very moment of the switch
        release_from_models()
    expire_overdue()
    withdraw_abandoned()
    prepared_sql.checkpoint()


@shared_task(name="holdshort.train")
def train_from_reviews() -> None:
    learning.train_from_reviews()


@shared_task(name="holdshort.batch.keep_house")
def keep_house() -> None:
    erasure.delete_expired()
    conversations.delete_old()
    ledger.forget_old(current_setup().policy)
    metric_totals.fold()


@shared_task(name=heartbeat.PULSE_TASK)
def pulse(name: str) -> None:
    heartbeat.note(name)
