from celery import shared_task

from judge.gateway import erasure, learning, metric_totals, pulses, rows
from judge.gateway.expiry import expire_overdue
from judge.gateway.model_queue import JUDGE_TASK, resend_lost, run_models


@shared_task(name=JUDGE_TASK)
def judge_with_models(action_id: int) -> None:
    run_models(action_id)


@shared_task(name="holdshort.sweep")
def sweep() -> None:
    expire_overdue()
    resend_lost()
    rows.checkpoint()


@shared_task(name="holdshort.train")
def train_from_reviews() -> None:
    learning.train_from_reviews()


@shared_task(name="holdshort.batch.keep_house")
def keep_house() -> None:
    erasure.delete_expired()
    metric_totals.fold()


@shared_task(name=pulses.PULSE_TASK)
def pulse(name: str) -> None:
    pulses.note(name)
