"""Noting what there is to tell. Nothing here runs for a step that is allowed on arrival."""

from collections.abc import Iterable
from datetime import timedelta

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from judge.core.policy.notifications import Event, Notifications
from judge.core.vocabulary import Tier
from judge.gateway.config.setup import current_setup
from judge.gateway.models import Review
from judge.gateway.models.inbox import Notice

_KEPT = timedelta(hours=1)
_BATCH = 2000


def note_ending(review: Review, event: Event) -> None:
    """Call it in the transaction that closes the review, so that the notice cannot be lost."""
    if current_setup().policy.notifications.destinations:
        _note([review], event)


def note_turned_away(obstacle: str) -> None:
    """Noted even with no destination, since the console shows it too."""
    Notice.objects.create(event=Event.TURNED_AWAY, text=obstacle, keep_until=timezone.now() + _KEPT)


def latest_turned_away(within: timedelta) -> Notice | None:
    recent = Notice.objects.filter(event=Event.TURNED_AWAY, created_at__gt=timezone.now() - within)
    return recent.order_by("-created_at").first()


def note_from_the_queue(notifications: Notifications) -> None:
    """Find the reviews that began to wait for a person."""
    now = timezone.now()
    if notifications.wanting(Event.HELD):
        _note(_unnoted(Review.objects.filter(waiting_on=Tier.HUMAN, deadline__gt=now), Event.HELD), Event.HELD)


def _unnoted(reviews: QuerySet[Review], event: Event) -> QuerySet[Review]:
    noted = Notice.objects.filter(review=OuterRef("pk"), event=event)
    return reviews.filter(~Exists(noted)).order_by("deadline")[:_BATCH]


def _note(reviews: Iterable[Review], event: Event) -> None:
    now = timezone.now()
    notices = [
        Notice(
            event=event,
            review=review,
            keep_until=max(now, review.deadline or now) + _KEPT,
        )
        for review in reviews
    ]
    Notice.objects.bulk_create(notices, ignore_conflicts=True)
