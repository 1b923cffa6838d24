"""What agents sent. It is kept apart from the actions, so that scans stay small and it can be deleted by itself."""

from django.db import models

from judge.gateway.models.actions import Action
from judge.gateway.models.fields import AnyJson, AnyText


class Payload(models.Model):
    action = models.OneToOneField(Action, models.CASCADE, primary_key=True, related_name="payload")
    body = AnyJson()


class Tag(models.Model):
    """One pair of a request's `metadata`, for finding its step. Both are cut to LONGEST characters."""

    LONGEST = 200

    action = models.ForeignKey(Action, models.CASCADE, related_name="tags")
    key = AnyText()
    value = AnyText()

    class Meta:
        indexes = [models.Index(fields=["value", "key"], name="tag_search")]
