"""Finding reviews, for the API and the console alike."""

import uuid
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from django.db.models import QuerySet
from django.utils import timezone

from judge.core import fields
from judge.core.errors import BadInput
from judge.core.vocabulary import Outcome, Tier, Verdict
from judge.gateway.credentials import is_name
from judge.gateway.expiry import expire_overdue, refreshed
from judge.gateway.labels import LABELS
from judge.gateway.models import Action
from judge.gateway.models.fields import from_storable

FILTERS = ("status", "action", "agent", "run_id", "outcome", "label", "before")
PAGE_SIZE = 50
_LABEL_FILTERS = {"none": [""], "any": list(LABELS), **{label: [label] for label in LABELS}}
_IDS_PER_QUERY = 500


@dataclass(frozen=True)
class Page:
    actions: list[Action]
    next_before: int | None


def find_review(uid: str) -> Action | None:
    try:
        return refreshed(Action.objects.get(uid=uuid.UUID(uid)))
    except (ValueError, Action.DoesNotExist):
        return None


def inbox() -> QuerySet[Action]:
    """The reviews that wait for a person, the most urgent first."""
    return Action.objects.filter(waiting_on=Tier.HUMAN, deadline__gt=timezone.now()).order_by("deadline", "pk")


def still_pending(ids: Collection[int]) -> set[int]:
    pending = Action.objects.filter(verdict=Verdict.REVIEW, deadline__gt=timezone.now()).values_list("pk", flat=True)
    ordered = list(ids)
    chunks = (ordered[start : start + _IDS_PER_QUERY] for start in range(0, len(ordered), _IDS_PER_QUERY))
    return {action_id for chunk in chunks for action_id in pending.filter(pk__in=chunk)}


def search_reviews(query: Mapping[str, str]) -> Page:
    """One page of reviews, the newest first. An empty filter is no filter."""
    fields.only(dict(query), FILTERS)
    expire_overdue()
    found = _filtered({key: value for key, value in query.items() if value})
    actions = list(found.select_related("payload").prefetch_related("signals").order_by("-pk")[: PAGE_SIZE + 1])
    return Page(actions[:PAGE_SIZE], actions[PAGE_SIZE - 1].pk if len(actions) > PAGE_SIZE else None)


def _filtered(query: dict[str, str]) -> QuerySet[Action]:
    found = Action.objects.all()
    if "status" in query:
        pending = fields.choice(query["status"], "status", ("pending", "decided")) == "pending"
        found = found.filter(verdict=Verdict.REVIEW) if pending else found.exclude(verdict=Verdict.REVIEW)
    if "action" in query:
        found = found.filter(name=from_storable(query["action"]))
    if "run_id" in query:
        found = found.filter(run_key=from_storable(query["run_id"]))
    if "agent" in query:
        found = found.filter(agent=query["agent"]) if is_name(query["agent"]) else found.none()
    if "outcome" in query:
        found = found.filter(outcome=fields.choice(query["outcome"], "outcome", list(Outcome)))
    if "label" in query:
        found = found.filter(label__in=_LABEL_FILTERS[fields.choice(query["label"], "label", _LABEL_FILTERS)])
    if "before" in query:
        if not (query["before"].isdecimal() and len(query["before"]) < 19):
            raise BadInput("before: expected the value given in the previous page's link.")
        found = found.filter(pk__lt=int(query["before"]))
    return found
