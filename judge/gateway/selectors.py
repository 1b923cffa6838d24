"""Finding reviews, for the API and the console alike."""

import uuid
from collections.abc import Mapping
from dataclasses import dataclass

from django.db.models import QuerySet
from django.utils import timezone

from judge.core.vocabulary import Tier
from judge.gateway.analysis.counting import snapshot
from judge.gateway.analysis.filters import filtered
from judge.gateway.analysis.narrowing import narrowing
from judge.gateway.inbox.expiry import expire_overdue, refreshed
from judge.gateway.models import Review

PAGE_SIZE = 50


@dataclass(frozen=True)
class Page:
    reviews: list[Review]
    next_before: int | None
    # How many match from this page on, or one more than was asked to be counted.
    found: int


def find_review(uid: str) -> Review | None:
    try:
        return refreshed(Review.objects.get(uid=uuid.UUID(uid)))
    except (ValueError, Review.DoesNotExist):
        return None


def inbox() -> QuerySet[Review]:
    """The reviews that wait for a person, the most urgent first."""
    waiting = Review.objects.filter(waiting_on=Tier.HUMAN, deadline__gt=timezone.now(), decides_at=None)
    return waiting.order_by("deadline", "pk")


def search_reviews(query: Mapping[str, str], *, count_up_to: int = PAGE_SIZE) -> Page:
    """One page of reviews, the newest first."""
    found = filtered(query)
    expire_overdue()
    with snapshot():
        ids = list(found.filter(narrowing(query)).order_by("-pk").values_list("pk", flat=True)[: count_up_to + 1])
    shown = Review.objects.filter(pk__in=ids[:PAGE_SIZE]).select_related("payload").prefetch_related("signals")
    return Page(list(shown.order_by("-pk")), ids[PAGE_SIZE - 1] if len(ids) > PAGE_SIZE else None, len(ids))
