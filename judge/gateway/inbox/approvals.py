"""Spending a person's approval, or an automatic allow that must be used only once."""

from django.db.models import Q
from django.utils import timezone
from django.utils.crypto import constant_time_compare

from judge.core.request import Arguments
from judge.core.vocabulary import Verdict
from judge.gateway.errors import Conflict
from judge.gateway.inbox.call_hash import call_mac
from judge.gateway.models import Review


def redeem(review: Review, *, name: str, arguments: Arguments, attempt_id: str = "", automatic: bool = False) -> Review:
    """With `automatic`, an allow that no person gave is spent too. That kind has no deadline."""
    if review.withdrawn_at:
        raise Conflict("This review was withdrawn. Ask again with a new call_id.", code="withdrawn")
    if review.redeem_by is None and not (automatic and review.verdict == Verdict.ALLOW):
        state = "is still pending" if review.pending else f"ended in {review.verdict}, not in a person's approval"
        raise Conflict(f"There is no approval to redeem: this review {state}.", code="not_approved")
    if not constant_time_compare(review.call_mac, call_mac(name, arguments)):
        raise Conflict(
            "action, params: this is not the call that was approved. Send it exactly as first sent, before any edits.",
            code="call_mismatch",
        )
    now = timezone.now()
    in_time = Q(redeem_by=None) | Q(redeem_by__gt=now)
    unspent = Review.objects.filter(in_time, pk=review.pk, redeemed_at=None, withdrawn_at=None)
    won = unspent.update(redeemed_at=now, attempt_id=attempt_id)
    review.refresh_from_db()
    if won or (attempt_id and attempt_id == review.attempt_id):
        return review
    if review.redeemed_at:
        raise Conflict("This approval has already been spent.", code="approval_spent")
    raise Conflict("This approval has expired. Ask again with a new call_id.", code="approval_expired")
