from django.db import models
from django.utils import timezone

from judge.gateway.models.fields import AnyJson, AnyText
from judge.gateway.models.reviews import Review
from judge.gateway.models.setup import PolicyVersion


class Signal(models.Model):
    review = models.ForeignKey(Review, models.CASCADE, related_name="signals", db_column="action_id")
    tier = models.CharField(max_length=16)
    evaluator = AnyText()
    dimension = models.CharField(max_length=32)
    kind = models.CharField(max_length=16)
    risk = models.FloatField()
    reason = AnyText()
    meta = AnyJson()
    # True for a signal that was only watched, in a review that other signals enforced.
    shadowed = models.BooleanField(default=False)

    class Meta:
        ordering = ["id"]


class TierVerdict(models.Model):
    """What one tier said: a verdict, `pass` when it left the case to the next tier, or `failed`."""

    review = models.ForeignKey(Review, models.CASCADE, related_name="verdicts", db_index=False, db_column="action_id")
    tier = models.CharField(max_length=16)
    verdict = models.CharField(max_length=16)
    risk = models.FloatField(null=True)
    reason = AnyText(blank=True)
    policy = models.ForeignKey(PolicyVersion, models.PROTECT, db_index=False)
    author = models.CharField(max_length=100, blank=True)
    ms = models.FloatField()
    tokens = models.PositiveIntegerField(default=0)
    # Null for a tier that is no language model.
    cached = models.BooleanField(null=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["review", "tier"], name="one_verdict_per_tier")]


class Label(models.Model):
    """Every label ever given. `explicit` is false for one that follows from a reviewer's decision."""

    review = models.ForeignKey(Review, models.CASCADE, related_name="labels", db_column="action_id")
    label = models.CharField(max_length=8)
    explicit = models.BooleanField()
    author = models.CharField(max_length=100)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]
