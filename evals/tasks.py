from celery import shared_task

from evals.grading import GRADE_TASK, grade_some, resend_lost
from evals.release.rollout import roll_back_regressions


@shared_task(name=GRADE_TASK)
def grade_evaluation(evaluation_id: int) -> None:
    grade_some(evaluation_id)


@shared_task(name="holdshort.batch.sweep_evals")
def sweep_evals() -> None:
    roll_back_regressions()
    resend_lost()
