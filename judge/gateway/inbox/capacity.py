"""Whether the inbox can take another case."""

from dataclasses import replace

from django.db.models import Count, Q
from django.utils import timezone

from judge.core.cascade.judgement import Judgement
from judge.core.case import Case
from judge.core.policy.reviews import Reviews
from judge.core.vocabulary import Decision, Tier
from judge.gateway.inbox import keyboard
from judge.gateway.models import Installation, Review
from judge.gateway.notifications.events import note_turned_away

_TURNED_AWAY = "This needs a person's approval, and none can be had now"


def admitted(judgement: Judgement, case: Case) -> Judgement:
    """Called for an enforced step that is about to wait for a person, inside the transaction that stores it.

    A step that is turned away keeps its outcome. No judge denied it, so it is no misfire.
    """
    if keyboard.answers_there(case):
        return keyboard.left_there(judgement)
    obstacle = _obstacle(case.policy.reviews, case.agent)
    if obstacle is None:
        return judgement
    note_turned_away(obstacle)
    reason = f"{_TURNED_AWAY}: {obstacle}. Do not wait for it; tell the user, or take another way."
    return replace(judgement, decision=Decision.SWITCH, reason=reason, tier=Tier.TIMEOUT)


def was_turned_away(review: Review) -> bool:
    return review.tier == Tier.TIMEOUT and review.reason.startswith(_TURNED_AWAY)


def _obstacle(reviews: Reviews, agent: str) -> str | None:
    now = timezone.now()
    if not reviews.is_staffed(now):
        return "it is outside the staffed hours"
    if not (share := reviews.places_per_agent):
        return None
    # Arrivals take turns, or on PostgreSQL several would each see the last free place.
    list(Installation.objects.select_for_update().values_list("pk"))
    waiting = Review.objects.filter(waiting_on=Tier.HUMAN, deadline__gt=now)
    counts = waiting.aggregate(all=Count("pk"), own=Count("pk", filter=Q(agent=agent)))
    if reviews.queue_limit and counts["all"] >= reviews.queue_limit:
        return f"the queue is at its limit of {reviews.queue_limit}"
    return f"{agent} is at its limit of {share} in the queue" if counts["own"] >= share else None
