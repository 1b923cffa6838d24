"""A decision made in the console waits a few seconds before the agent is told, so that a slip can be taken back.

It is stored at once. Whatever would expire the review applies it instead, so it needs no open page and no worker.
"""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet, Value
from django.db.models.functions import Greatest, Least
from django.utils import timezone

from judge.core.errors import BadInput
from judge.core.parsing.text import clip
from judge.core.vocabulary import Verdict
from judge.gateway import audit
from judge.gateway.inbox.claims import release_claims
from judge.gateway.inbox.decisions import already_decided, decide
from judge.gateway.inbox.expiry import refreshed
from judge.gateway.models import Review
from judge.gateway.models.inbox import Vote

DELAY = timedelta(seconds=5)
_TIME_TO_APPLY = timedelta(seconds=30)


def decide_soon(
    review: Review, verdict: Verdict, *, author: str, note: str = "", edits: dict[str, Any] | None = None
) -> bool:
    """Raises now what `decide` would. Returns whether a second person will still have to agree."""
    refreshed(review)
    with transaction.atomic():
        rehearsal = decide(Review.objects.get(pk=review.pk), verdict, author=author, note=note, edits=edits)
        transaction.set_rollback(True)
    now = timezone.now()
    with transaction.atomic():
        undecided = Review.objects.filter(pk=review.pk, verdict=Verdict.REVIEW, deadline__gt=now, decides_at=None)
        if won := undecided.update(decides_at=Least(F("deadline"), Value(now + DELAY))):
            Vote.objects.create(review=review, author=author, verdict=verdict, edits=edits, note=note)
            release_claims(author)
    review.refresh_from_db()
    if not won:
        raise already_decided(refreshed(review))
    return rehearsal.pending


def undoable(author: str) -> QuerySet[Vote]:
    waiting = Review.objects.filter(decides_at__gt=timezone.now())
    return Vote.objects.filter(review__in=waiting, author=author, event=None).select_related("review")


def undo(vote: Vote) -> bool:
    """False if it came too late."""
    with transaction.atomic():
        if in_time := Review.objects.filter(pk=vote.review_id, decides_at__gt=timezone.now()).update(decides_at=None):
            vote.delete()
    return bool(in_time)


def apply_due(review: Review) -> None:
    now = timezone.now()
    with transaction.atomic():
        due = Review.objects.filter(pk=review.pk, decides_at__lte=now)
        if not due.update(decides_at=None, deadline=Greatest(F("deadline"), Value(now + _TIME_TO_APPLY))):
            return
        vote = review.votes.get(event=None)
        vote.delete()
        review.refresh_from_db()
        try:
            with transaction.atomic():
                decide(review, Verdict(vote.verdict), author=vote.author, note=vote.note, edits=vote.edits)
        except BadInput as error:  # a quota has filled up meanwhile, say
            summary = (
                f"could not apply {vote.author}'s decision on {clip(review.name)} ({error.code}), so it waits again"
            )
            audit.record(audit.SERVER, "unapplied", summary, review=review)
