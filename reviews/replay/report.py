"""A replay's findings, beside what people have said of the same steps. The console and the command share them."""

from collections import Counter
from dataclasses import dataclass

from django.db.models import Count, Prefetch, QuerySet

from judge.core.vocabulary import Tier
from judge.gateway.models import TierVerdict
from reviews.models.replays import Replay, ReplayChange
from reviews.replay.comparing import Change

TITLES = {
    Change.STOPPED: "Newly stopped",
    Change.ALLOWED: "Newly allowed",
    Change.MOVED: "Between held and denied",
    Change.UNKNOWN: "Up to a language model",
}


@dataclass(frozen=True)
class Group:
    kind: Change
    title: str
    bad: int
    good: int
    unlabelled: int

    @property
    def total(self) -> int:
        return self.bad + self.good + self.unlabelled


def groups(replay: Replay) -> list[Group]:
    """Labels are read now, so labelling a changed step shows here at once."""
    rows = replay.changes.values_list("kind", "review__label").annotate(Count("pk"))
    counts = Counter({(kind, label): count for kind, label, count in rows})
    return [Group(kind, TITLES[kind], counts[kind, "bad"], counts[kind, "good"], counts[kind, ""]) for kind in Change]


def changes(replay: Replay, kind: str, label: str | None = None) -> QuerySet[ReplayChange]:
    """The newest first. Each one's review has `decisions`: a reviewer's verdict, if there was one."""
    found = replay.changes.filter(kind=kind, **({} if label is None else {"review__label": label}))
    decisions = Prefetch("review__verdicts", TierVerdict.objects.filter(tier=Tier.HUMAN), to_attr="decisions")
    return found.select_related("review").prefetch_related(decisions).order_by("-review_id")
