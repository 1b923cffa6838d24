"""An agent gives up a pending review, or an approval that it has not spent."""

from contextlib import suppress

from django.db import transaction
from django.utils import timezone

from judge.core.parsing.text import clip
from judge.core.vocabulary import Decision, Tier, Verdict
from judge.gateway import audit
from judge.gateway.errors import Conflict
from judge.gateway.inbox.closing import close
from judge.gateway.inbox.expiry import refreshed
from judge.gateway.models import Review

_REASON = "The agent withdrew this."


def withdraw(review: Review) -> Review:
    """Safe to repeat. It labels nothing, since nobody has said whether the step was right."""
    refreshed(review)
    now = timezone.now()
    denial = {"verdict": Verdict.DENY, "decision": Decision.SWITCH, "reason": _REASON, "withdrawn_at": now}
    with transaction.atomic():
        pending = Review.objects.filter(verdict=Verdict.REVIEW)
        changes = {**denial, "tier": Tier.TIMEOUT}
        won = close(review, pending, tier=Tier.TIMEOUT, said=Verdict.DENY, at=now, changes=changes, note=_REASON)
        # A person may have approved it a moment ago.
        unspent = Review.objects.filter(pk=review.pk, redeem_by__gt=now, redeemed_at=None)
        if won or unspent.update(redeem_by=now, withdrawn_at=now, money=0):
            audit.record(review.agent, "withdrawal", f"withdrew {clip(review.name)}", review=review)
    review.refresh_from_db()
    if not review.withdrawn_at:
        state = f"its approval is {review.approval}" if review.approval else f"it ended in {review.verdict}"
        raise Conflict(f"There is nothing to withdraw: {state}.", code="already_decided")
    return review


def give_up(review: Review) -> None:
    with suppress(Conflict):  # it has ended by itself
        withdraw(review)


def withdraw_calls(agent: str, call_id_start: str) -> bool:
    """Whether any of the agent's pending reviews had such a call id."""
    waiting = Review.objects.filter(waiting_on__in=(Tier.LIGHT, Tier.DEEP, Tier.HUMAN), verdict=Verdict.REVIEW)
    found = list(waiting.filter(agent=agent, call_id__startswith=call_id_start))
    for review in found:
        give_up(review)
    return bool(found)
