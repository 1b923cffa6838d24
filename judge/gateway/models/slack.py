"""Held calls in Slack. Nothing here holds what an agent sent: a message is written when it is sent."""

from django.db import models
from django.utils import timezone

from judge.gateway.models.fields import AnyText
from judge.gateway.models.inbox import Delivery
from judge.gateway.models.reviews import Review


class SlackMessage(models.Model):
    """What the channel has been told of one held review."""

    review = models.OneToOneField(Review, models.CASCADE, primary_key=True, related_name="+", db_column="action_id")
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    # In a flood, the call was only counted in a message that points to the inbox.
    is_grouped = models.BooleanField(default=False)
    # Slack's name for the message. Empty until it is posted.
    channel = models.CharField(max_length=200, blank=True)
    ts = models.CharField(max_length=32, blank=True)
    # Whether it has room for the whole call. Null until it is first written.
    is_whole = models.BooleanField(null=True)
    # A digest of the standing that was last sent.
    told = models.CharField(max_length=64, blank=True)
    # False once only erasure can change it.
    is_followed = models.BooleanField(default=True)
    # One at a time, so that no update overtakes another.
    delivery = models.OneToOneField(Delivery, models.SET_NULL, null=True, related_name="+")

    class Meta:
        indexes = [models.Index(fields=["review"], name="slack_followed", condition=models.Q(is_followed=True))]


class SlackClick(models.Model):
    """A press of Approve or Deny. It is kept for a while, so that a replay of it does nothing."""

    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    review = models.ForeignKey(Review, models.CASCADE, related_name="+", db_column="action_id")
    verdict = models.CharField(max_length=16)
    user = AnyText()
    team = AnyText()
    # Null until the click is settled, and empty if it counted.
    refusal = AnyText(null=True)
