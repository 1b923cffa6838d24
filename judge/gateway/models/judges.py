from django.db import models
from django.utils import timezone

from judge.gateway.models.fields import AnyText


class JudgeHealth(models.Model):
    """How a language model has been answering. It is the circuit breaker's state, shared by every worker."""

    tier = models.CharField(max_length=16)
    model_print = models.CharField(max_length=16)
    served_by = AnyText(blank=True)
    # In a row, since the last verdict.
    failures = models.PositiveIntegerField(default=0)
    failing_since = models.DateTimeField(null=True)
    last_error = AnyText(blank=True)
    open_until = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tier", "model_print"], name="one_health_per_judge")]


class JudgeTest(models.Model):
    """One language model's part in a run of `holdshort judge test`. `accuracy` is the figure that decided it."""

    tier = models.CharField(max_length=16)
    model_print = models.CharField(max_length=16)
    prompt_print = models.CharField(max_length=16)
    served_by = AnyText(blank=True)
    cases = models.PositiveIntegerField()
    accuracy = models.FloatField()
    passed = models.BooleanField()
    created_at = models.DateTimeField(default=timezone.now)
