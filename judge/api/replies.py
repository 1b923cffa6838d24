"""A review as the contract's response."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest

from judge.gateway.intake.records import signals_of
from judge.gateway.models import Action
from judge.gateway.storage.payloads import sent_step

# Asks the web process to hold this reply, with no thread, until the review is decided. It never reaches the agent.
WAIT_HEADER = "X-Holdshort-Wait"
_APPROVAL_NOTES: dict[str | None, str] = {"expired": " The approval has expired unused, so do not run the call."}


def absolute(request: HttpRequest, path: str) -> str:
    return f"{settings.PUBLIC_URL}{path}" if settings.PUBLIC_URL else request.build_absolute_uri(path)


def review_json(request: HttpRequest, action: Action) -> dict[str, Any]:
    return {
        "id": str(action.uid),
        "url": absolute(request, f"/cases/{action.uid}"),
        "status": "pending" if action.pending else "decided",
        "verdict": action.verdict,
        "decision": action.decision,
        "reason": action.reason + _APPROVAL_NOTES.get(action.approval, ""),
        "risk": action.risk,
        "tier": action.tier,
        "mode": action.mode,
        "would_verdict": action.would_verdict,
        "would_final": action.would_final,
        "signals": [signal.as_json() for signal in signals_of(action)],
        "approval": action.approval,
        "redeem_by": action.redeem_by,
        "edits": action.edits,
        "agent": action.agent,
        "action": action.name,
        "point": action.point,
        "run_id": action.run_key or None,
        "call_id": action.call_id,
        "label": action.label or None,
        "policy_version": action.policy_id,
        "created_at": action.created_at,
        "deadline": action.deadline if action.pending else None,
    }


def detailed_json(request: HttpRequest, action: Action) -> dict[str, Any]:
    """With the arguments, for whoever decides through the API."""
    return {**review_json(request, action), "params": sent_step(action).arguments.sent}


def wait_headers(action: Action, wait: float) -> dict[str, str]:
    return {WAIT_HEADER: f"{action.pk} {action.uid} {wait}"} if wait and action.pending else {}
