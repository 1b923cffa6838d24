from django.db import models
from django.utils import timezone

from judge.gateway.models import PolicyVersion
from judge.gateway.models.fields import AnyJson, AnyText


class Proposal(models.Model):
    """Edits of the policy that an analyst has asked for. They apply to whichever version is then in force."""

    created_at = models.DateTimeField(default=timezone.now)
    author = models.CharField(max_length=100)
    title = AnyText()
    edits = AnyJson()
    backtest = AnyText(blank=True)
    # Empty while it is open. It was dismissed if it has this and no version.
    decided_by = models.CharField(max_length=100, blank=True)
    version = models.ForeignKey(PolicyVersion, models.PROTECT, null=True, related_name="+")
