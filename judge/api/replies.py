"""A review as the contract's response."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest

from judge.core.vocabulary import Mode
from judge.gateway.intake.records import signals_of
from judge.gateway.models import Review
from judge.gateway.storage.payloads import sent_step

# Asks the web process to hold this reply, with no thread, until the review is decided. It never reaches the agent.
WAIT_HEADER = "X-Holdshort-Wait"
# Asks it to wait likewise for one of several reviews, and then to send the same request through again.
REPEAT_HEADER = "X-Holdshort-Repeat"
# Set on the request that fetches a held reply anew, which is no second request of the agent's.
REREAD = "holdshort.reread"


def absolute(request: HttpRequest, path: str) -> str:
    return (settings.PUBLIC_URL or f"{request.scheme}://{request.get_host()}") + path


def review_json(request: HttpRequest, review: Review) -> dict[str, Any]:
    return {
        "id": str(review.uid),
        "url": absolute(request, f"/cases/{review.uid}"),
        "status": "pending" if review.pending else "decided",
        "verdict": review.verdict,
        "decision": review.decision,
        "reason": review.reason + _approval_note(review),
        "risk": review.risk,
        "tier": review.tier,
        # Clients go on without the server where they last saw "shadow", so that must hold for the whole action.
        "mode": Mode.ENFORCE if review.partly_enforced else review.mode,
        "shadowed": review.mode == Mode.SHADOW,
        "would_verdict": review.would_verdict,
        "would_final": review.would_final,
        "signals": [signal.as_json() for signal in signals_of(review)],
        "approval": review.approval,
        "redeem_by": review.redeem_by,
        "edits": review.edits,
        "withdrawn": review.withdrawn_at is not None,
        "keyboard": review.keyboard or None,
        "agent": review.agent,
        "action": review.name,
        "point": review.point,
        "run_id": review.run_key or None,
        "call_id": review.call_id,
        "label": review.label or None,
        "policy_version": review.policy_id,
        "created_at": review.created_at,
        "deadline": review.deadline if review.pending else None,
    }


def _approval_note(review: Review) -> str:
    if review.approval != "expired":
        return ""
    return f" The approval {'was withdrawn' if review.withdrawn_at else 'has expired unused'}, so do not run the call."


def detailed_json(request: HttpRequest, review: Review) -> dict[str, Any]:
    """With the arguments, for whoever decides through the API."""
    return {**review_json(request, review), "params": sent_step(review).arguments.sent}


def wait_headers(review: Review, wait: float) -> dict[str, str]:
    return {WAIT_HEADER: f"{review.pk} {review.uid} {wait}"} if wait and review.pending else {}


def repeat_headers(pending: list[Review], wait: float, request_id: str) -> dict[str, str]:
    """Only for a route on which a repeated request changes nothing. The repeat has `request_id` under REREAD."""
    review_ids = " ".join(str(review.pk) for review in pending)
    return {REPEAT_HEADER: f"{request_id} {wait} {review_ids}"} if pending else {}
