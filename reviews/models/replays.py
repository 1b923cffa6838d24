from django.db import models
from django.utils import timezone

from judge.gateway.models import PolicyVersion, Review, TrainedScorer
from judge.gateway.models.fields import AnyText


class Replay(models.Model):
    """A draft policy run over stored steps. The row is the job, and holds its progress."""

    RUNNING, DONE, CANCELLED, FAILED = "running", "done", "cancelled", "failed"

    created_at = models.DateTimeField(default=timezone.now)
    author = models.CharField(max_length=100)
    text = AnyText()
    # The version that the draft was edited from, and what was in force when the replay began.
    based_on = models.ForeignKey(PolicyVersion, models.PROTECT, related_name="+")
    against = models.ForeignKey(PolicyVersion, models.PROTECT, related_name="+")
    scorer = models.ForeignKey(TrainedScorer, models.PROTECT, null=True, related_name="+")
    days = models.PositiveIntegerField()
    since = models.DateTimeField()

    status = models.CharField(max_length=16, default=RUNNING)
    error = AnyText(blank=True)
    # The steps still to do have ids from `first_id` up to, but not including, `cursor`.
    first_id = models.BigIntegerField()
    cursor = models.BigIntegerField()
    total = models.BigIntegerField()
    judged = models.BigIntegerField(default=0)
    erased = models.BigIntegerField(default=0)
    unreadable = models.BigIntegerField(default=0)

    leased_until = models.DateTimeField(null=True)
    resend_at = models.DateTimeField(default=timezone.now)
    # Leases taken since the last progress.
    attempts = models.PositiveSmallIntegerField(default=0)

    @property
    def running(self) -> bool:
        return self.status == self.RUNNING

    @property
    def done(self) -> int:
        return self.judged + self.erased + self.unreadable


class ReplayChange(models.Model):
    """A step that the draft treats differently. It quotes nothing from the payload, which may yet be erased."""

    replay = models.ForeignKey(Replay, models.CASCADE, related_name="changes", db_index=False)
    review = models.ForeignKey(Review, models.CASCADE, related_name="+", db_index=False, db_column="action_id")
    kind = models.CharField(max_length=16)
    before = models.CharField(max_length=16)
    after = models.CharField(max_length=16)
    # The rules and checks that spoke differently.
    causes = AnyText()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["replay", "kind", "review"], name="one_change_per_step")]


class ReplayUse(models.Model):
    """What a step would have been charged under the draft, or else under the policy that it is compared with."""

    replay = models.ForeignKey(Replay, models.CASCADE, related_name="uses", db_index=False)
    in_draft = models.BooleanField()
    account = models.CharField(max_length=32)
    at = models.DateTimeField()
    amount = models.FloatField()

    class Meta:
        indexes = [models.Index(fields=["replay", "in_draft", "account", "at"], name="replay_window")]
