"""Posting a held call's message, and bringing it up to date. It says how things stand when it is sent."""

from typing import Any

from judge.core.policy.notifications import Slack
from judge.gateway.models import Review
from judge.gateway.models.inbox import Delivery
from judge.gateway.models.slack import SlackMessage
from judge.gateway.notifications.slack import blocks
from judge.gateway.notifications.slack.api import SlackRefusal, calling
from judge.gateway.notifications.slack.standing import Standing, standing_of
from judge.gateway.storage.payloads import is_erased

# Slack also limits a whole message, and does not say to what.
_DOES_NOT_FIT = ("invalid_blocks", "msg_blocks_too_long", "msg_too_long")
_NO_PREVIEWS: dict[str, Any] = {"unfurl_links": False, "unfurl_media": False}


def show(slack: Slack, delivery: Delivery) -> None:
    message = SlackMessage.objects.get(pk=delivery.review_ids[0])
    review = Review.objects.select_related("payload").prefetch_related("approvals", "votes").get(pk=message.pk)
    standing = standing_of(review, is_erased=is_erased(review))
    _note(message, told=standing.digest)
    if not (message.ts or review.pending):
        return  # it ended before it could be posted
    call = None if standing.is_erased or message.is_whole is False else blocks.whole_call(review)
    try:
        _send(slack, message, review, standing, call)
    except SlackRefusal as refusal:
        if call and refusal.code in _DOES_NOT_FIT:
            _send(slack, message, review, standing, None)
        elif refusal.code != "message_not_found":  # someone has deleted it
            raise


def point_to_inbox(slack: Slack, delivery: Delivery) -> None:
    title = f"{delivery.count:,} more calls are held"
    with calling(slack) as web:
        web.chat_postMessage(channel=slack.channel, text=title, blocks=blocks.pointer(title), **_NO_PREVIEWS)


def _send(
    slack: Slack, message: SlackMessage, review: Review, standing: Standing, call: list[blocks.Block] | None
) -> None:
    # Noted first, since a click may come before Slack's answer does.
    _note(message, is_whole=call is not None)
    content: dict[str, Any] = {"text": standing.title, "blocks": blocks.message(review, standing, call)}
    with calling(slack) as web:
        if message.ts:
            web.chat_update(channel=message.channel, ts=message.ts, **content)
        else:
            posted = web.chat_postMessage(channel=slack.channel, **content, **_NO_PREVIEWS)
            _note(message, channel=posted["channel"], ts=posted["ts"])


def _note(message: SlackMessage, **changes: Any) -> None:
    SlackMessage.objects.filter(pk=message.pk).update(**changes)
