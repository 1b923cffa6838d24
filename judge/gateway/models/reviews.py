import uuid

from django.db import models
from django.utils import timezone

from judge.core.signals import Signal
from judge.core.vocabulary import Outcome, Verdict
from judge.gateway.models.fields import AnyJson, AnyText
from judge.gateway.models.setup import PolicyVersion


class Run(models.Model):
    """One task of one agent. `key` is the request's `run_id`."""

    agent = models.CharField(max_length=100)
    key = AnyText()
    created_at = models.DateTimeField(default=timezone.now)
    calls = models.PositiveIntegerField(default=0)
    denials = models.PositiveIntegerField(default=0)
    last_denied_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["agent", "key"], name="one_run_per_key")]
        indexes = [models.Index(fields=["created_at", "agent"], name="run_began")]

    @property
    def with_delegated(self) -> "models.QuerySet[Review]":
        """Its own steps, and those of the agents that they set to work."""
        return Review.objects.filter(models.Q(run=self.pk) | models.Q(root_run=self.pk))


class Review(models.Model):
    """The record of one step: what the tiers made of it, and what its agent was told."""

    uid = models.UUIDField(default=uuid.uuid4, unique=True)
    created_at = models.DateTimeField(default=timezone.now)
    agent = models.CharField(max_length=100)
    run = models.ForeignKey(Run, models.PROTECT, null=True, related_name="reviews")
    run_key = AnyText(blank=True)
    # Null when the request had none, since nulls never collide in the unique constraint.
    call_id = AnyText(null=True)
    point = models.CharField(max_length=32)
    name = AnyText()
    risk_class = models.CharField(max_length=16)
    money = models.FloatField(default=0)
    has_context = models.BooleanField(default=False)
    request_mac = models.CharField(max_length=64)
    call_mac = models.CharField(max_length=64)
    # For delegated work: the step that started it, and the run whose budgets and timeline it shares.
    parent = models.ForeignKey("self", models.PROTECT, null=True, related_name="+", db_index=False)
    root_run = models.ForeignKey(Run, models.PROTECT, null=True, related_name="+", db_index=False)

    # What the automatic tiers made of it.
    policy = models.ForeignKey(PolicyVersion, models.PROTECT, db_index=False)
    mode = models.CharField(max_length=16)
    # True for a step in shadow whose action is enforced for other steps.
    partly_enforced = models.BooleanField(default=False)
    outcome = models.CharField(max_length=16)
    grounds = AnyText()
    would_verdict = models.CharField(max_length=16)
    risk = models.FloatField()

    # What the agent is told.
    verdict = models.CharField(max_length=16)
    decision = models.CharField(max_length=16)
    reason = AnyText()
    tier = models.CharField(max_length=16)

    # The queue: the tier that has yet to look, if any. A shadow case can wait on a model, but never on a person.
    waiting_on = models.CharField(max_length=16, blank=True)
    deadline = models.DateTimeField(null=True)
    leased_until = models.DateTimeField(null=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    resend_at = models.DateTimeField(null=True)  # unused, but dropping it would rewrite the largest table
    # When a person's decision takes effect, unless they undo it first. Until then the review cannot expire.
    decides_at = models.DateTimeField(null=True)

    edits = AnyJson(null=True)
    redeem_by = models.DateTimeField(null=True)
    redeemed_at = models.DateTimeField(null=True)
    attempt_id = AnyText(blank=True)
    withdrawn_at = models.DateTimeField(null=True)
    # "asked" when a coding agent's host put the question to its user, and "ran" once the call is known to have run.
    keyboard = models.CharField(max_length=8, blank=True, default="")

    # A copy of the label in force, so that the misfire table needs no join.
    label = models.CharField(max_length=8, blank=True)

    # Set on the instance that intake returns, which saves its reply a query.
    fresh_signals: list[Signal] | None = None

    class Meta:
        # The name that it was released under. For the same reason, the columns that point here are `action_id`.
        db_table = "gateway_action"
        constraints = [
            models.UniqueConstraint(fields=["agent", "run_key", "call_id", "point"], name="one_review_per_call")
        ]
        indexes = [
            models.Index(fields=["waiting_on", "deadline"], name="action_queue"),
            models.Index(
                fields=["mode", "waiting_on", "agent", "deadline"],
                name="action_turns",
                condition=~models.Q(waiting_on__in=("", "human")),
            ),
            models.Index(fields=["name", "outcome", "label", "risk_class"], name="action_misfires"),
            models.Index(fields=["created_at"], name="action_times"),
            models.Index(fields=["name", "id"], name="action_names"),
            models.Index(fields=["id"], name="action_labelled", condition=~models.Q(label="")),
            models.Index(fields=["outcome", "id"], name="action_stopped", condition=~models.Q(outcome="allowed")),
            models.Index(fields=["run", "outcome"], name="action_stopped_runs", condition=~models.Q(outcome="allowed")),
            models.Index(fields=["decides_at"], name="action_decided", condition=models.Q(decides_at__isnull=False)),
            models.Index(fields=["root_run"], name="action_delegated", condition=models.Q(root_run__isnull=False)),
        ]

    @property
    def pending(self) -> bool:
        return self.verdict == Verdict.REVIEW

    @property
    def would_final(self) -> bool:
        return self.outcome != Outcome.UNDECIDED

    @property
    def approval(self) -> str | None:
        if self.redeem_by is None:
            return None
        if self.redeemed_at:
            return "spent"
        return "open" if timezone.now() < self.redeem_by else "expired"
