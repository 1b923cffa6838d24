"""Denying the reviews that nobody answered. Reads do it too, so it holds while the scheduler is down."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from judge.core.parsing.text import clip
from judge.core.vocabulary import Decision, Mode, Tier, Verdict
from judge.gateway import audit
from judge.gateway.inbox.closing import close
from judge.gateway.models import Review

_REASON = "Nobody answered before the deadline, so this is denied."
_UNJUDGED = "No worker gave a model's verdict before the deadline, so this is denied."
_BATCH = 500


def _overdue() -> QuerySet[Review]:
    waiting = Review.objects.filter(waiting_on__in=(Tier.LIGHT, Tier.DEEP, Tier.HUMAN), decides_at=None)
    return waiting.filter(deadline__lte=timezone.now())


def _expire(review: Review) -> bool:
    reason = _REASON if review.waiting_on == Tier.HUMAN else _UNJUDGED
    denial = {"verdict": Verdict.DENY, "decision": Decision.SWITCH, "reason": reason, "tier": Tier.TIMEOUT}
    # A shadow case was answered when it arrived. It only stops waiting for its model.
    changes = denial if review.mode == Mode.ENFORCE else {}
    with transaction.atomic():
        now = timezone.now()
        closed = close(review, _overdue(), tier=Tier.TIMEOUT, said=Verdict.DENY, at=now, changes=changes, note=reason)
        if closed and changes:
            summary = f"denied {clip(review.name)} for {review.agent} at its deadline"
            audit.record(audit.SERVER, "expiry", summary, review=review)
    return closed


def _apply_decision(review: Review) -> None:
    from judge.gateway.inbox.undoing import apply_due  # deciding needs this module

    apply_due(review)


def expire_overdue() -> int:
    for review in Review.objects.filter(decides_at__lte=timezone.now())[:_BATCH]:
        _apply_decision(review)
    return sum(map(_expire, _overdue()[:_BATCH]))


def refreshed(review: Review) -> Review:
    if review.decides_at and review.decides_at <= timezone.now():
        _apply_decision(review)
        review.refresh_from_db()
    if review.waiting_on and review.deadline and review.deadline <= timezone.now():
        _expire(review)
        review.refresh_from_db()
    return review
