"""Retraining the light scorer at a person's request. The row is the queue entry; Celery only wakes a worker."""

from datetime import timedelta

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from judge.core.errors import BadInput
from judge.gateway import audit
from judge.gateway.analysis import learning
from judge.gateway.workers.leases import unleased
from judge.gateway.workers.send_task import wake
from reviews.models.trainings import Training

TRAIN_TASK = "holdshort.batch.retrain"
_LEASE = timedelta(minutes=10)
_MOST_ATTEMPTS = 3


def unfinished() -> QuerySet[Training]:
    return Training.objects.filter(scorer=None, problem="")


def _unleased() -> QuerySet[Training]:
    return unfinished().filter(unleased())


def request_training(*, author: str) -> None:
    with transaction.atomic():
        if not unfinished().exists():
            Training.objects.create(author=author)
            audit.record(author, "scorer", "asked for a scorer to be trained from the labels")
    wake_trainer()


def wake_trainer() -> None:
    if _unleased().exists():
        wake(TRAIN_TASK)


def train_next() -> None:
    training = _unleased().order_by("pk").first()
    lease = {"leased_until": timezone.now() + _LEASE, "attempts": F("attempts") + 1}
    if training is None or not _unleased().filter(pk=training.pk).update(**lease):
        return
    this = Training.objects.filter(pk=training.pk)
    if training.attempts >= _MOST_ATTEMPTS:
        this.update(problem=f"{_MOST_ATTEMPTS} workers in turn stopped while training. Their logs say why.")
        return
    try:
        this.update(scorer=learning.train_from_reviews())
    except BadInput as error:
        this.update(problem=str(error))
