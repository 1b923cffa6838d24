"""Where a held review stands: all that can change in its message."""

from dataclasses import dataclass, replace

from judge.core.vocabulary import Tier, Verdict
from judge.gateway.access.credentials import digest
from judge.gateway.models import Review

EDITED = "Someone has changed the arguments. Open the case to read them and decide."


@dataclass(frozen=True)
class Standing:
    # In our own words only, since it is also the text of the notification.
    title: str
    detail: str = ""
    takes_clicks: bool = False
    is_erased: bool = False

    @property
    def digest(self) -> str:
        return digest(repr(self))


def standing_of(review: Review, *, is_erased: bool) -> Standing:
    """For many reviews, prefetch their approvals and votes."""
    return replace(_waiting(review) if review.pending else _ended(review, is_erased), is_erased=is_erased)


def is_edited(review: Review) -> bool:
    return any(approval.edits for approval in review.approvals.all())


def _waiting(review: Review) -> Standing:
    if review.decides_at:
        return Standing("Being decided", "Someone has decided in the console, and has a few seconds to undo it.")
    if not (first := _approvers(review)):
        return Standing("Held for approval", takes_clicks=True)
    if is_edited(review):
        return Standing("Held for a second approval", f"{first} approved an edit. {EDITED}")
    return Standing("Held for a second approval", f"{first} approved. Someone else must agree.", takes_clicks=True)


def _ended(review: Review, is_erased: bool) -> Standing:
    if review.withdrawn_at:
        return Standing("Withdrawn", "The agent gave this up, so it will not run.")
    if review.tier != Tier.HUMAN and is_erased:  # erasing a held call ends it as its deadline would
        return Standing("Closed", "It ended before anyone decided, so it was denied.")
    if review.tier != Tier.HUMAN:
        return Standing("Expired", "Nobody answered in time, so it was denied.")
    last_voter = [*review.votes.all()][-1].author
    if review.verdict == Verdict.DENY:
        return Standing("Denied", f"Denied by {last_voter}.")
    detail = f"Approved by {_approvers(review) or last_voter}"
    if review.verdict == Verdict.EDIT:
        detail += ", with changed arguments. Those above are as the agent sent them"
    return Standing("Approved, but never used" if review.approval == "expired" else "Approved", f"{detail}.")


def _approvers(review: Review) -> str:
    return " and ".join(approval.author for approval in review.approvals.all())
