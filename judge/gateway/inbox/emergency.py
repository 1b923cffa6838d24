"""What the emergency switch does to the steps that are waiting when it is thrown."""

from django.db import transaction
from django.utils import timezone

from judge.core.parsing.text import clip
from judge.core.policy.notifications import Event
from judge.core.vocabulary import Decision, Mode, Tier, Verdict
from judge.gateway import audit
from judge.gateway.models import Review
from judge.gateway.notifications.events import note_ending

_REASON = "Allowed unjudged: the emergency switch was turned on while a model was looking."


def release_from_models(author: str = audit.SERVER) -> None:
    """They become shadow steps, so the model's verdict is still recorded when it comes."""
    waiting = Review.objects.filter(
        waiting_on__in=(Tier.LIGHT, Tier.DEEP), verdict=Verdict.REVIEW, deadline__gt=timezone.now(), decides_at=None
    )
    allowed = {"mode": Mode.SHADOW, "verdict": Verdict.ALLOW, "decision": Decision.CONTINUE, "reason": _REASON}
    for review in waiting:
        with transaction.atomic():
            if waiting.filter(pk=review.pk).update(**allowed):
                note_ending(review, Event.DECIDED)
                summary = f"let {clip(review.name)} for {review.agent} through, while it waited on a model"
                audit.record(author, "emergency", summary, review=review)


def account_for_held(author: str) -> None:
    for review in Review.objects.filter(waiting_on=Tier.HUMAN, deadline__gt=timezone.now()):
        audit.record(
            author, "emergency", f"left {clip(review.name)} for {review.agent} held for a person", review=review
        )
