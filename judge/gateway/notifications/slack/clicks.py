"""A press of Approve or Deny. It is stored and acknowledged at once, and a worker then asks Slack who pressed."""

import json
from datetime import timedelta
from html import escape
from typing import Any

from django.db import transaction
from django.utils import timezone

from judge.core.errors import BadInput
from judge.core.parsing import fields
from judge.core.policy.notifications import Slack
from judge.core.vocabulary import Verdict
from judge.gateway import selectors
from judge.gateway.access.credentials import digest
from judge.gateway.inbox.decisions import decide
from judge.gateway.models import Review
from judge.gateway.models.inbox import Delivery
from judge.gateway.models.slack import SlackClick, SlackMessage
from judge.gateway.notifications.slack import blocks
from judge.gateway.notifications.slack.api import SlackRefusal, calling
from judge.gateway.notifications.slack.people import decider
from judge.gateway.notifications.slack.queueing import Job, queue
from judge.gateway.notifications.slack.standing import EDITED, is_edited
from judge.gateway.notifications.slack.trouble import clear_trouble, note_trouble
from judge.gateway.workers.send_task import wake

# Someone who sees nothing happen may change their mind, so a click must not take effect much later.
_COUNTS_FOR = timedelta(seconds=30)
_TOO_LATE = "holdshort could not check who you are in time. Click again, or open the case."
_KEPT = timedelta(days=1)


def receive(payload: Any) -> None:
    """Store the click in a payload that is known to come from Slack. Any other interaction is ignored."""
    if fields.expect(payload, "payload", dict).get("type") != "block_actions":
        return
    for action in fields.expect(payload.get("actions"), "actions", list):
        if verdict := blocks.VERDICTS.get(_text(action, "actions[]", "action_id")):
            _store(payload, action, verdict)


def _store(payload: dict[str, Any], action: dict[str, Any], verdict: Verdict) -> None:
    user, team = (_text(payload.get(part), part, "id") for part in ("user", "team"))
    if not (review := selectors.find_review(_text(action, "actions[]", "value"))):
        raise BadInput("actions[].value: there is no such review.")
    # An action bears the moment of the click, so a second click differs from a replay.
    identity = digest(json.dumps([user, team, action], sort_keys=True))
    with transaction.atomic():
        details = {"review": review, "verdict": verdict, "user": user, "team": team}
        if SlackClick.objects.get_or_create(digest=identity, defaults=details)[1]:
            delivery = queue(Job.CLICK, text=identity)
            transaction.on_commit(lambda: wake("holdshort.notify.deliver", delivery.pk, delivery.attempts))


def _text(record: Any, where: str, key: str) -> str:
    text: str = fields.expect(fields.expect(record, where, dict).get(key), f"{where}.{key}", str)
    return text


def answer(slack: Slack, delivery: Delivery) -> None:
    if not (click := SlackClick.objects.filter(digest=delivery.text).first()):
        return  # it was forgotten while no worker ran
    # Clicks on one call count in the order in which they came, however the workers race.
    for unsettled in SlackClick.objects.filter(review=click.review_id, pk__lte=click.pk, refusal=None).order_by("pk"):
        _settle(slack, unsettled)
    click.refresh_from_db()
    if click.refusal == _TOO_LATE and delivery.error:
        note_trouble(f"One could not be checked in time: {delivery.error}")
    if click.refusal:
        _tell(slack, click, f"Your click did not count. {click.refusal}")


def _settle(slack: Slack, click: SlackClick) -> None:
    unsettled = SlackClick.objects.filter(pk=click.pk, refusal=None)
    try:
        if timezone.now() - click.created_at > _COUNTS_FOR:
            raise BadInput(_TOO_LATE)
        account = decider(slack, user_id=click.user, team_id=click.team)
    except BadInput as refusal:
        unsettled.update(refusal=str(refusal))
        return
    except SlackRefusal as refusal:
        if not refusal.is_lasting:
            raise
        note_trouble(str(refusal))
        unsettled.update(refusal=f"{refusal}, so holdshort cannot tell who you are. Open the case, and tell an admin.")
        return
    clear_trouble()
    with transaction.atomic():
        if unsettled.update(refusal=""):
            SlackClick.objects.filter(pk=click.pk).update(refusal=_refusal_to_decide(click, account.name))


def _refusal_to_decide(click: SlackClick, author: str) -> str:
    """Empty if the decision is made. The lock keeps an edit from slipping in between the checks and the decision."""
    review = Review.objects.select_for_update().get(pk=click.review_id)
    if review.pending and is_edited(review):
        return EDITED
    if review.pending and not SlackMessage.objects.filter(review=review, is_whole=True).exists():
        return "This call was not shown whole in Slack. Open the case to decide."
    try:
        decide(review, Verdict(click.verdict), author=author)
    except BadInput as error:
        return str(error)
    return ""


def _tell(slack: Slack, click: SlackClick, words: str) -> None:
    """Only the person who clicked sees it."""
    posted_in = SlackMessage.objects.filter(review=click.review_id).values_list("channel", flat=True).first()
    with calling(slack) as web:
        web.chat_postEphemeral(channel=posted_in or slack.channel, user=click.user, text=escape(words, quote=False))


def forget_old() -> None:
    # Reading first spares SQLite's write lock, every second.
    if (old := SlackClick.objects.filter(created_at__lt=timezone.now() - _KEPT)).exists():
        old.delete()
