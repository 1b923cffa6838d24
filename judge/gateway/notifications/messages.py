"""What a delivery says. It is written when it is sent, so that it never carries what has since been erased."""

import re
from typing import Any

from django.conf import settings
from django.urls import reverse

from judge.core.parsing.text import clip
from judge.core.policy.notifications import Event
from judge.core.vocabulary import Decision, Verdict
from judge.gateway.config.setup import installation
from judge.gateway.models import Review
from judge.gateway.models.inbox import Delivery
from judge.gateway.storage.payloads import sent_step

_MOST_LINES = 5
_TITLES = {Event.HELD: "Held", Event.DECIDED: "Decided", Event.EXPIRED: "Denied at its deadline"}
# Chat tools read these as a link or as a call to the whole room, and an agent chose the words.
_MARKUP = re.compile(r"[<>]|@(?=everyone|here|channel|all|room)|(?<=\])\(", re.I)
_INERT = {"<": "‹", ">": "›", "@": "@ ", "(": " ("}


def webhook_body(delivery: Delivery) -> dict[str, Any]:
    base, event = base_url(), Event(delivery.event)
    data: dict[str, Any]
    if event is Event.TURNED_AWAY:
        data = {"count": delivery.count, "reason": delivery.text, "url": base + reverse("inbox")}
    else:
        data, *others = (_review(review, event, base) for review in _reviews_in(delivery))
        if event is Event.HELD:
            data |= {"count": delivery.count, "others": others}
    return {"type": event.value, "timestamp": delivery.happened_at.isoformat(), "data": data}


def title_and_text(delivery: Delivery) -> tuple[str, str]:
    base, event = base_url(), Event(delivery.event)
    inbox = base + reverse("inbox")
    if event is Event.TURNED_AWAY:
        calls = "1 call" if delivery.count == 1 else f"{delivery.count} calls"
        return f"holdshort turned away {calls}", f"Denied without a review, because {delivery.text}.\n{inbox}"
    reviews = _reviews_in(delivery)
    if delivery.count == 1:
        review = reviews[0]
        reason = review.grounds if event is Event.HELD else review.reason
        return f"{_TITLES[event]}: {_call(review)}", f"{_inert(reason, 400)}\n{case_url(review, base)}"
    lines = [f"{_call(review)}: {case_url(review, base)}" for review in reviews[:_MOST_LINES]]
    return f"{delivery.count} calls are held", "\n".join([*lines, f"All of them: {inbox}"])


def _review(review: Review, event: Event, base: str) -> dict[str, Any]:
    held = event is Event.HELD  # told as it was then, even if a retry comes after the decision
    return {
        "id": str(review.uid),
        "url": case_url(review, base),
        "agent": review.agent,
        "action": review.name,
        "run_id": review.run_key or None,
        "call_id": review.call_id,
        "verdict": Verdict.REVIEW if held else review.verdict,
        "decision": Decision.ASK_HUMAN if held else review.decision,
        "reason": review.grounds if held else review.reason,
        "edits": None if held else review.edits,
        "approval": None if held else review.approval,
        "metadata": sent_step(review).metadata,
    }


def _reviews_in(delivery: Delivery) -> list[Review]:
    return list(Review.objects.filter(pk__in=delivery.review_ids).select_related("payload").order_by("pk"))


def base_url() -> str:
    return str(settings.PUBLIC_URL or installation().start_url).rstrip("/")


def case_url(review: Review, base: str) -> str:
    return base + reverse("case", args=[review.uid])


def _call(review: Review) -> str:
    return f"{_inert(review.name, 80)} for {review.agent}"


def _inert(text: str, limit: int) -> str:
    return _MARKUP.sub(lambda match: _INERT[match[0]], clip(text, limit))
