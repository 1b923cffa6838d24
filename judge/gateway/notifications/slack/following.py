"""Finding what Slack has yet to be told.

Each message is compared with its review, so nothing that changes a review has to know of Slack, and no race loses an
update.
"""

from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

from django.db import IntegrityError, transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from judge.core.policy.notifications import Notifications
from judge.gateway import selectors
from judge.gateway.models import Payload
from judge.gateway.models.inbox import Delivery
from judge.gateway.models.slack import SlackMessage
from judge.gateway.notifications.slack.queueing import Job, queue
from judge.gateway.notifications.slack.standing import standing_of

# Slack takes about one post a second in a channel, and short bursts.
BURST = 10
_BURST_LASTS = timedelta(seconds=BURST)
# When more calls than this wait for their turn, one message stands for them all.
LONGEST_LINE = 30
# Retention can put thousands of messages out of date at once. Slack takes about 50 updates a minute.
MOST_UNDER_WAY = 20
_BATCH = 2000


def follow_the_inbox(notifications: Notifications) -> None:
    _take_new_calls(timedelta(seconds=notifications.group_seconds))
    out_of_date = _out_of_date()
    posts = [message for message in reversed(out_of_date) if not message.ts]
    updates = [message for message in out_of_date if message.ts]
    # One that keeps failing takes up no room, since its next try may be hours away.
    under_way = Delivery.objects.filter(event=Job.SHOW, attempts__lt=3).count()
    for message in posts + updates[: max(0, MOST_UNDER_WAY - under_way)]:
        _queue_once(message)


def follow_erased(review_ids: Sequence[int], **_: object) -> None:
    """Their messages are written once more, which takes what the agent sent out of Slack too."""
    SlackMessage.objects.filter(review__in=review_ids, is_grouped=False).update(is_followed=True, told="")


def _take_new_calls(between_groups: timedelta) -> None:
    untold = selectors.inbox().filter(~Exists(SlackMessage.objects.filter(review=OuterRef("pk"))))
    if not (line := list(untold.values_list("pk", flat=True)[:_BATCH])):
        return
    room = max(0, BURST - _lately(_BURST_LASTS).filter(is_grouped=False).count())
    singly, rest = line[:room], line[room:]
    SlackMessage.objects.bulk_create([SlackMessage(pk=pk) for pk in singly], ignore_conflicts=True)
    if len(rest) > LONGEST_LINE and not _lately(between_groups).filter(is_grouped=True).exists():
        _group(rest)


def _lately(within: timedelta) -> QuerySet[SlackMessage]:
    return SlackMessage.objects.filter(created_at__gt=timezone.now() - within)


def _group(review_ids: list[int]) -> None:
    # A conflict means that another worker was quicker.
    with suppress(IntegrityError), transaction.atomic():
        SlackMessage.objects.bulk_create(SlackMessage(pk=pk, is_grouped=True, is_followed=False) for pk in review_ids)
        queue(Job.POINT, count=len(review_ids))


def _out_of_date() -> list[SlackMessage]:
    """The newest first. Those that are up to date, and can change no more, are let go."""
    idle = SlackMessage.objects.filter(is_followed=True, delivery__due_at=None).select_related("review")
    idle = idle.prefetch_related("review__approvals", "review__votes").order_by("-pk")
    found: list[SlackMessage] = []
    for message in idle.annotate(is_erased=~Exists(Payload.objects.filter(review=OuterRef("pk"))))[:_BATCH]:
        review = message.review
        if standing_of(review, is_erased=message.is_erased).digest != message.told:
            found.append(message)
        elif not review.pending and review.approval != "open":
            _unchanged(message).update(is_followed=False)
    return found


def _queue_once(message: SlackMessage) -> None:
    with transaction.atomic():
        if _unchanged(message).select_for_update().values_list("pk"):
            _unchanged(message).update(delivery=queue(Job.SHOW, review_ids=[message.pk]))


def _unchanged(message: SlackMessage) -> QuerySet[SlackMessage]:
    return SlackMessage.objects.filter(pk=message.pk, told=message.told, delivery=message.delivery_id)
