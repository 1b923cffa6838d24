"""What agents sent. It is kept apart from the actions, so that scans stay small and it can be deleted by itself."""

from django.db import models

from judge.gateway.models.fields import AnyJson, AnyText
from judge.gateway.models.reviews import Review, Run


class Payload(models.Model):
    """The request with its secrets masked. An action that has none was erased."""

    review = models.OneToOneField(
        Review, models.CASCADE, primary_key=True, related_name="payload", db_column="action_id"
    )
    body = AnyJson()
    # For each field that the run's passages hold in place of `body`: its items' positions, as [start, stop] ranges.
    shared = AnyJson(null=True)
    # Null until its terms have been stored.
    is_searchable = models.BooleanField(null=True)

    class Meta:
        indexes = [models.Index(fields=["review"], name="payload_backlog", condition=models.Q(is_searchable=None))]


class Transcript(models.Model):
    """A short hash of each message or tool definition that a run has stored, in the order of their positions."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True)
    digests = models.BinaryField()


class Passage(models.Model):
    """The messages and tool definitions that one step added to its run, from position `start` on."""

    run = models.ForeignKey(Run, models.CASCADE, db_index=False)
    start = models.PositiveIntegerField()
    items = AnyJson()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "start"], name="one_passage_per_position")]


class Tag(models.Model):
    """One pair of a request's `metadata`, for finding its step. Both are cut to LONGEST characters."""

    LONGEST = 200

    review = models.ForeignKey(Review, models.CASCADE, related_name="tags", db_column="action_id")
    key = AnyText()
    value = AnyText()

    class Meta:
        indexes = [models.Index(fields=["value", "key"], name="tag_search")]


class Term(models.Model):
    """A hash of one value or word by which a step can be found."""

    review = models.ForeignKey(Review, models.CASCADE, related_name="+", db_column="action_id")
    digest = models.BigIntegerField()

    class Meta:
        indexes = [models.Index(fields=["digest", "review"], name="term_search")]
