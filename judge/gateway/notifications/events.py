"""Noting what there is to tell. Nothing here runs for a step that is allowed on arrival."""

from collections.abc import Iterable
from datetime import timedelta

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from judge.core.policy.notifications import Event, Notifications
from judge.core.vocabulary import Tier
from judge.gateway.config.setup import current_setup
from judge.gateway.models import Action
from judge.gateway.models.inbox import Notice

_KEPT = timedelta(hours=1)
_BATCH = 2000


def note_ending(action: Action, event: Event) -> None:
    """Call it in the transaction that closes the review, so that the notice cannot be lost."""
    if current_setup().policy.notifications.destinations:
        _note([action], event)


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
        _note(_unnoted(Action.objects.filter(waiting_on=Tier.HUMAN, deadline__gt=now), Event.HELD), Event.HELD)


def _unnoted(actions: QuerySet[Action], event: Event) -> QuerySet[Action]:
    noted = Notice.objects.filter(action=OuterRef("pk"), event=event)
    return actions.filter(~Exists(noted)).order_by("deadline")[:_BATCH]


def _note(actions: Iterable[Action], event: Event) -> None:
    now = timezone.now()
    notices = [
        Notice(
            event=event,
            action=action,
            keep_until=max(now, action.deadline or now) + _KEPT,
        )
        for action in actions
    ]
    Notice.objects.bulk_create(notices, ignore_conflicts=True)
