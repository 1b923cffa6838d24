"""What has to last between LiteLLM's checks."""

from django.db import models

from judge.gateway.models.fields import AnyJson
from judge.gateway.models.reviews import Review


class Prompt(models.Model):
    """The masked messages and tools of one model call, kept for the check of its reply."""

    digest = models.CharField(max_length=32, primary_key=True)
    stored_at = models.DateTimeField(db_index=True)
    nonce = models.CharField(max_length=32, blank=True)
    # JSON, kept as text so that erasure can search it.
    metadata = models.TextField()
    body = AnyJson()


class StoppedResult(models.Model):
    """A tool result that was held or rejected, known by a keyed hash, and its latest such review."""

    digest = models.CharField(max_length=32, primary_key=True)
    review = models.ForeignKey(Review, models.CASCADE, related_name="+", db_column="action_id")


class Hold(models.Model):
    """A review for which LiteLLM was last seen waiting at `wanted_at`."""

    review = models.OneToOneField(Review, models.CASCADE, primary_key=True, related_name="+", db_column="action_id")
    wanted_at = models.DateTimeField()
