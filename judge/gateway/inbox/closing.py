"""The one way out of the queue for a person, a deadline or a withdrawal."""

from copy import copy
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from judge.core.policy.notifications import Event
from judge.core.vocabulary import Mode, Outcome, Tier, Verdict
from judge.gateway.models import Review, TierVerdict
from judge.gateway.models.inbox import Approval, Claim, Vote
from judge.gateway.notifications.events import note_ending
from judge.gateway.telemetry import announce

_NOT_WAITING = {"waiting_on": "", "leased_until": None, "decides_at": None}


def close(
    review: Review,
    only_if: QuerySet[Review],
    *,
    tier: Tier,
    said: Verdict,
    at: datetime,
    changes: dict[str, Any],
    author: str = "",
    note: str = "",
) -> bool:
    """Close the review if it is still among `only_if`. Of any number of rivals, exactly one gets True.

    Call it inside a transaction.
    """
    if not only_if.filter(pk=review.pk).update(**_NOT_WAITING, **changes):
        return False
    expired = tier is Tier.TIMEOUT and "withdrawn_at" not in changes
    unfinished = Outcome.FAILED if expired else Outcome.ESCALATED
    Review.objects.filter(pk=review.pk, outcome=Outcome.UNDECIDED).update(outcome=unfinished)
    waited = (at - review.created_at).total_seconds() * 1000
    TierVerdict.objects.create(
        review=review, tier=tier, verdict=said, reason=note, policy_id=review.policy_id, author=author, ms=waited
    )
    Claim.objects.filter(review=review).delete()
    Vote.objects.filter(review=review, event=None).delete()
    # What was agreed is now on the review and its votes, where erasure finds it.
    Approval.objects.filter(review=review).update(edits=None, note="")
    if review.mode == Mode.ENFORCE:
        note_ending(review, Event.EXPIRED if expired else Event.DECIDED)
        closed = copy(review)
        vars(closed).update(changes)
        transaction.on_commit(lambda: announce(closed))
    return True
