"""What calls have used of the policy's quotas. `judge/gateway/intake/ledger.py` writes and reads it."""

from django.db import models

from judge.gateway.models.fields import AnyText
from judge.gateway.models.reviews import Review


class QuotaUse(models.Model):
    """One call's charge. `account` is a keyed hash of the quota and its key, so no customer can be read from it."""

    review = models.ForeignKey(Review, models.CASCADE, related_name="quota_uses", db_column="action_id")
    quota = AnyText()
    account = models.CharField(max_length=32)
    amount = models.FloatField()
    # In seconds since 1970, as is `QuotaTotal.since`.
    at = models.FloatField()
    # True while the call may yet not happen. Its review then says whether it counts.
    is_open = models.BooleanField()

    class Meta:
        indexes = [models.Index(fields=["account", "is_open", "at", "amount"], name="quota_window")]


class QuotaTotal(models.Model):
    """The sum of an account's settled uses after `since`, and the row whose lock makes its calls take turns."""

    account = models.CharField(max_length=32, primary_key=True)
    amount = models.FloatField()
    # Null until the sum has been worked out.
    since = models.FloatField(null=True)
