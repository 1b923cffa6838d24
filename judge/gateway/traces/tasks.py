from celery import shared_task

from judge.gateway.config.setup import current_setup
from judge.gateway.traces import forgetting, turns


@shared_task(name="holdshort.batch.judge_spans")
def judge_spans() -> None:
    turns.judge_waiting()


@shared_task(name="holdshort.batch.forget_spans")
def forget_spans() -> None:
    forgetting.forget_old(current_setup().policy)
