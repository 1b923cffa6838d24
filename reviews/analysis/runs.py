"""Finding runs, and what happened in each."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Exists, Max, Min, OuterRef, Q

from judge.core.parsing import fields
from judge.gateway.analysis.filters import OUTCOMES, tagged
from judge.gateway.analysis.scope import SCOPE_FILTERS, read_scope, whole_number
from judge.gateway.models import Review, Run
from judge.gateway.models.fields import from_storable, to_storable
from judge.gateway.selectors import PAGE_SIZE
from judge.gateway.storage.payloads import sent_request
from judge.gateway.storage.search import runs_mentioning

_COUNTED = ("rejected", "held", "failed")


@dataclass(frozen=True)
class RunSummary:
    run: Run
    first: Review
    steps: int
    began: datetime
    ended: datetime
    rejected: int
    held: int
    failed: int

    @property
    def request(self) -> str:
        """What the user had last said when the run began. A first step is stored whole, so this costs no query."""
        return next(reversed(sent_request(self.first).user_texts), "")

    @property
    def ms(self) -> float:
        return (self.ended - self.began).total_seconds() * 1000


def search_runs(query: Mapping[str, str]) -> tuple[list[RunSummary], int | None]:
    """One page, the newest first, and the cursor of the next. A period holds the runs that began in it."""
    fields.only(dict(query), (*SCOPE_FILTERS, "q", "outcome", "before"))
    scope = read_scope(query)
    steps = Review.objects.filter(scope.whose(), run=OuterRef("pk"))
    if outcome := query.get("outcome"):
        steps = steps.filter(outcome__in=OUTCOMES[fields.choice(outcome, "outcome", OUTCOMES)])
    runs = Run.objects.filter(scope.when())
    if text := from_storable(query.get("q", "")).strip():
        named = Q(key__icontains=to_storable(text)) | Q(pk__in=tagged(text).values("review__run"))
        runs = runs.filter(named | runs_mentioning(text))
    if before := query.get("before"):
        runs = runs.filter(pk__lt=whole_number(before, "before"))
    found = list(runs.filter(Exists(steps)).order_by("-pk")[: PAGE_SIZE + 1])
    return summaries(found[:PAGE_SIZE]), found[PAGE_SIZE - 1].pk if len(found) > PAGE_SIZE else None


def summaries(runs: list[Run]) -> list[RunSummary]:
    counts = [Count("pk", filter=Q(outcome__in=OUTCOMES[outcome])) for outcome in _COUNTED]
    figures = [Min("pk"), Count("pk"), Min("created_at"), Max("created_at"), *counts]
    named = {f"figure_{at}": each for at, each in enumerate(figures)}
    own = Review.objects.filter(run__in=runs).values_list("run")
    rows = {row[0]: row[1:] for row in own.annotate(**named)}
    for run in Run.objects.filter(pk__in=Review.objects.filter(root_run__in=runs).values("root_run")):
        rows[run.pk] = tuple(run.with_delegated.aggregate(**named).values())
    firsts = Review.objects.select_related("payload").in_bulk([row[0] for row in rows.values()])
    first_of = {run_id: firsts[row[0]] for run_id, row in rows.items()}
    return [RunSummary(run, first_of[run.pk], *rows[run.pk][1:]) for run in runs if run.pk in first_of]


def depths_in(run: Run) -> dict[int, int]:
    """For each delegated step, how many steps of this timeline stand above it."""
    parents = dict(run.with_delegated.order_by("pk").values_list("pk", "parent"))
    depths: dict[int, int] = {}
    for step, parent in parents.items():
        if parent in parents:
            depths[step] = depths.get(parent, 0) + 1
    return depths


def as_tree(steps: list[Review]) -> list[Review]:
    """In order of time, but with each step's delegates right after it."""
    places: dict[int | None, tuple[int, ...]] = {}
    for step in steps:
        places[step.pk] = (*places.get(step.parent_id, ()), step.pk)
    return sorted(steps, key=lambda step: places[step.pk])
