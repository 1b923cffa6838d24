"""The one way out of the queue for a person or a deadline."""

from datetime import datetime
from typing import Any

from django.db.models import QuerySet

from judge.core.vocabulary import Outcome, Tier, Verdict
from judge.gateway.models import Action, TierVerdict


def close(
    action: Action,
    only_if: QuerySet[Action],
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
    if not only_if.filter(pk=action.pk).update(waiting_on="", leased_until=None, resend_at=None, **changes):
        return False
    unfinished = Outcome.ESCALATED if tier is Tier.HUMAN else Outcome.FAILED
    Action.objects.filter(pk=action.pk, outcome=Outcome.UNDECIDED).update(outcome=unfinished)
    waited = (at - action.created_at).total_seconds() * 1000
    TierVerdict.objects.create(
        action=action, tier=tier, verdict=said, reason=note, policy_id=action.policy_id, author=author, ms=waited
    )
    return True
