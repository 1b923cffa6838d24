"""What surrounds a held review: who has it open, who has approved it so far, and who has been told."""

import uuid

from django.db import models
from django.utils import timezone

from judge.gateway.models.audit import AuditEvent
from judge.gateway.models.fields import AnyJson, AnyText
from judge.gateway.models.reviews import Review


class Claim(models.Model):
    """A reviewer has the case open. It steers the others to other cases, and stops nobody from deciding."""

    review = models.OneToOneField(Review, models.CASCADE, primary_key=True, related_name="+", db_column="action_id")
    holder = models.CharField(max_length=100)
    until = models.DateTimeField()


class Approval(models.Model):
    """One person's approval of a review that needs two. All those of one review are for the same edits."""

    review = models.ForeignKey(Review, models.CASCADE, related_name="approvals", db_column="action_id")
    author = models.CharField(max_length=100)
    edits = AnyJson(null=True)
    note = AnyText(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]


class Vote(models.Model):
    """What one person decided, kept whatever became of the review. It has no `event` while it can be undone."""

    review = models.ForeignKey(Review, models.CASCADE, related_name="votes", db_column="action_id")
    event = models.OneToOneField(AuditEvent, models.PROTECT, null=True, related_name="vote")
    author = models.CharField(max_length=100)
    verdict = models.CharField(max_length=16)
    edits = AnyJson(null=True)
    note = AnyText(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]


class Notice(models.Model):
    """Something to tell of. It is kept until `keep_until`, so that it is told only once."""

    event = models.CharField(max_length=32)
    # Null for a call that was turned away, which is noted before its review is stored.
    review = models.ForeignKey(
        Review, models.CASCADE, null=True, related_name="+", db_index=False, db_column="action_id"
    )
    text = AnyText(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    dispatched_at = models.DateTimeField(null=True)
    keep_until = models.DateTimeField(db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["review", "event"], name="one_notice_per_event")]
        indexes = [
            models.Index(fields=["event", "dispatched_at"], name="notice_queue"),
            models.Index(fields=["event", "created_at"], name="notice_times"),
        ]


class Delivery(models.Model):
    """One message on its way to one destination. It holds nothing of a request, and is deleted once it has arrived."""

    uid = models.UUIDField(default=uuid.uuid4)
    event = models.CharField(max_length=32)
    # A digest of the destination's address, which may itself be a secret.
    destination = models.CharField(max_length=64)
    review_ids = AnyJson(default=list, db_column="action_ids")
    count = models.PositiveIntegerField(default=1)
    text = AnyText(blank=True)
    happened_at = models.DateTimeField()
    attempts = models.PositiveSmallIntegerField(default=0)
    # Null once it has been given up.
    due_at = models.DateTimeField(null=True, db_index=True)
    error = AnyText(blank=True)
    failed_at = models.DateTimeField(null=True, db_index=True)
    # The policy version under which the destination answered 410. It gets nothing more until the next.
    gone_under = models.PositiveBigIntegerField(null=True, db_index=True)
