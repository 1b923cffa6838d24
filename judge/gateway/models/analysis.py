"""Counts kept ahead of time, and random samples. `judge/gateway/analysis` writes and reads them."""

from django.db import models
from django.utils import timezone

from judge.gateway.models.fields import AnyText
from judge.gateway.models.reviews import Review


class Rollup(models.Model):
    """How many rows of one cube had one `key`, in the `span` days from day number `start`."""

    cube = models.CharField(max_length=16)
    span = models.PositiveSmallIntegerField()
    start = models.IntegerField()
    agent = models.CharField(max_length=100)
    policy = models.BigIntegerField()
    name = AnyText(blank=True)
    key = models.TextField()
    amount = models.BigIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["cube", "span", "start", "name", "key", "agent", "policy"], name="one_rollup_per_cell"
            )
        ]


class RollupMark(models.Model):
    """The one row that says how far the rollups reach: every action up to `through`, but for the stragglers."""

    through = models.BigIntegerField(default=0)
    revision = models.BigIntegerField(default=0)


class Straggler(models.Model):
    """The id of an action that the rollups passed while it was still waiting, or not yet committed."""

    id = models.BigIntegerField(primary_key=True)
    noted_at = models.DateTimeField(default=timezone.now)


class Draw(models.Model):
    """One random draw, which took `share` of the allowed steps up to `through` that no earlier draw had taken."""

    # Empty for a draw from every action.
    name = AnyText(blank=True)
    agent = models.CharField(max_length=100, blank=True, db_default="")
    through = models.BigIntegerField()
    share = models.FloatField()
    author = models.CharField(max_length=100)
    created_at = models.DateTimeField(default=timezone.now)


class Sample(models.Model):
    """An allowed step that was drawn. `weight` is one over its chance of being drawn: the steps that it stands for."""

    review = models.OneToOneField(
        Review, models.CASCADE, primary_key=True, related_name="sample", db_column="action_id"
    )
    weight = models.FloatField()
