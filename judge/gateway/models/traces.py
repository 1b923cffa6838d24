"""Spans that agents have exported, and the calls and answers found in them. `judge/gateway/traces` works on these."""

from datetime import UTC, datetime

from django.db import models

from judge.gateway.models.fields import AnyJson, AnyText


class SpanSender(models.Model):
    """An agent that exports traces."""

    agent = models.CharField(max_length=100, primary_key=True)
    # One worker at a time judges an agent's spans. Of the agents that are free, the one served longest ago is next.
    leased_until = models.DateTimeField(default=datetime(2000, 1, 1, tzinfo=UTC))
    # Leases in a row that were never handed back.
    attempts = models.PositiveSmallIntegerField(default=0)
    without_content = models.BigIntegerField(default=0)
    last_without_content = models.DateTimeField(null=True)
    # Spans that were taken, and that a fault then kept from being judged.
    failed = models.BigIntegerField(default=0)


class ReceivedSpan(models.Model):
    """A place in the queue. Its content goes once it is judged. The rest stays a day, for late or repeated spans."""

    agent = models.CharField(max_length=100)
    trace_id = models.CharField(max_length=32)
    span_id = models.CharField(max_length=16)
    parent_id = models.CharField(max_length=16)
    started = models.BigIntegerField()
    session = AnyText()
    # With its secrets masked.
    metadata = AnyJson()
    arrived_at = models.DateTimeField()
    # Null once it has been dealt with.
    due_at = models.DateTimeField(null=True)
    kind = models.CharField(max_length=8)
    size = models.IntegerField()
    # The checks must see secrets to see them leak. So the content is not masked but encrypted.
    sealed = models.TextField(null=True)  # noqa: DJ001

    class Meta:
        constraints = [models.UniqueConstraint(fields=["agent", "trace_id", "span_id"], name="one_row_per_span")]
        indexes = [
            models.Index(
                fields=["agent", "started", "due_at", "size"],
                name="span_queue",
                condition=models.Q(due_at__isnull=False),
            ),
            models.Index(fields=["arrived_at"], name="span_times"),
        ]


class TracedStep(models.Model):
    """A call or an answer, and how to know it in another span. What the agent wrote is here only as keyed hashes."""

    agent = models.CharField(max_length=100)
    # Empty while only the history of a later turn has shown it.
    trace_id = models.CharField(max_length=32)
    # Those of its review, and of its result's.
    run_key = AnyText()
    call_id = AnyText()

    name = models.CharField(max_length=16)
    given_id = models.CharField(max_length=16)
    # A hash for each argument.
    arguments = models.TextField()
    # Of the user, all their words, the call and its result. Empty until a span with messages has shown it.
    fingerprint = models.CharField(max_length=16)
    # For each side that a span has shown it from: the ids of that trace, that span and its parent.
    seen = AnyJson()

    class Meta:
        indexes = [
            models.Index(fields=["agent", "trace_id"], name="traced_in_trace"),
            models.Index(fields=["agent", "run_key"], name="traced_in_run"),
            models.Index(fields=["given_id", "id"], name="traced_by_id"),
            models.Index(fields=["fingerprint", "id"], name="traced_by_fingerprint"),
        ]
