from django.db import models
from django.utils import timezone

from judge.gateway.models import TrainedScorer
from judge.gateway.models.fields import AnyText


class Training(models.Model):
    """A person's request to fit a scorer to the labels. It ends with a `scorer` or a `problem`."""

    author = models.CharField(max_length=100)
    created_at = models.DateTimeField(default=timezone.now)
    leased_until = models.DateTimeField(null=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    scorer = models.ForeignKey(TrainedScorer, models.PROTECT, null=True, related_name="+")
    problem = AnyText(blank=True)
