import uuid

from django.db import models

from judge.gateway.models.fields import AnyJson, AnyText


class PolicyVersion(models.Model):
    """Never changed or deleted. The id is the version number."""

    text = AnyText()
    author = models.CharField(max_length=100)
    note = AnyText(blank=True, default="")
    created_at = models.DateTimeField(auto_now_add=True)


class TrainedScorer(models.Model):
    """A light scorer other than the shipped one: imported, or fitted to this install's labels."""

    weights = AnyJson()
    # How a fitted one did against the scorer then in force. An imported one has none.
    report = AnyJson(null=True)
    # The imported scorer that a fitted one started from. Null for the shipped one.
    base = models.ForeignKey("self", models.PROTECT, null=True)
    created_at = models.DateTimeField(auto_now_add=True)


class Installation(models.Model):
    """The one row that says what is in force. Every change gives it a new `revision`, which each request reads."""

    revision = models.UUIDField(default=uuid.uuid4)
    policy = models.ForeignKey(PolicyVersion, models.PROTECT)
    scorer = models.ForeignKey(TrainedScorer, models.PROTECT, null=True)
    # The ids of the scorers in force before it, the latest last. Null is the shipped one.
    earlier_scorers = AnyJson(default=list)
    scorer_since = models.DateTimeField(null=True)
    emergency = models.BooleanField(default=False)
    # What `holdshort serve` was last started with.
    start_mode = models.CharField(max_length=16, blank=True)
    start_policy = models.ForeignKey(PolicyVersion, models.PROTECT, null=True, related_name="+")
    start_url = models.TextField(blank=True)


class ModeSetting(models.Model):
    """An empty agent or action means any."""

    agent = AnyText(blank=True)
    action = AnyText(blank=True)
    mode = models.CharField(max_length=16)
    author = models.CharField(max_length=100)
    changed_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["agent", "action"], name="one_mode_per_scope")]
