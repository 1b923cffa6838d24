from django.db import models
from django.utils import timezone

from judge.gateway.models.fields import AnyText
from judge.gateway.models.reviews import Review


class AuditEvent(models.Model):
    """Who changed or decided what. Never changed or deleted, so it holds nothing from a request's payload."""

    created_at = models.DateTimeField(default=timezone.now)
    actor = models.CharField(max_length=100, db_index=True)
    kind = models.CharField(max_length=32, db_index=True)
    summary = AnyText()
    review = models.ForeignKey(
        Review, models.PROTECT, null=True, related_name="+", db_index=False, db_column="action_id"
    )
