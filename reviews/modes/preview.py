"""What a switch to enforce would have stopped in the last week, from the verdicts that were recorded."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Count, F, Min
from django.utils import timezone

from judge.core.vocabulary import Mode, Outcome, Point, Verdict
from judge.gateway.config.setup import Setup
from judge.gateway.models import Review
from reviews.modes.readiness import stopped_steps
from reviews.modes.scope import Scope

DAYS = 7
_STOPS = (Outcome.REJECTED, Outcome.ESCALATED, Outcome.REQUIRED, Outcome.FAILED)


@dataclass(frozen=True)
class Stopped:
    """The steps of one agent, action and point that had one outcome."""

    agent: str
    action: str
    point: str
    outcome: str
    labels: Counter[str]
    verdicts: Counter[str]

    @property
    def count(self) -> int:
        return self.labels.total()

    @property
    def unlabelled(self) -> int:
        return self.labels[""]


@dataclass(frozen=True)
class Preview:
    since: datetime
    # Fewer than DAYS on a younger install, which would otherwise understate the daily cost.
    days: float
    stopped: list[Stopped]
    # Stopped steps in scope that the switch leaves alone: enforced already, or kept in shadow by another setting.
    unaffected: int

    @property
    def denied(self) -> int:
        return sum(group.verdicts[Verdict.DENY] for group in self.stopped)

    @property
    def held(self) -> int:
        return sum(group.count for group in self.stopped) - self.denied

    @property
    def reviews_per_day(self) -> float:
        return self.held / self.days

    @property
    def misfires(self) -> int:
        return sum(group.labels["good"] for group in self.stopped if group.outcome == Outcome.REJECTED)

    @property
    def unlabelled_denials(self) -> int:
        return sum(group.unlabelled for group in self.stopped if group.outcome == Outcome.REJECTED)


def preview(setup: Setup, scope: Scope, mode: Mode | None) -> Preview:
    now = timezone.now()
    since = (now - timedelta(days=DAYS)).replace(microsecond=0)
    after = scope.imagine(setup, mode)
    # The stopped steps are read from the week's first id on. The sum makes the database find that by time.
    first = Review.objects.filter(created_at__gte=since).aggregate(first=Min(F("pk") + 0))["first"]
    steps = stopped_steps(scope).filter(outcome__in=_STOPS, created_at__gte=since)
    steps = steps.filter(pk__gte=first) if first else steps.none()
    groups = steps.values_list("agent", "name", "point", "outcome", "label", "would_verdict").annotate(Count("pk"))
    tallies: defaultdict[tuple[str, ...], tuple[Counter[str], Counter[str]]] = defaultdict(
        lambda: (Counter(), Counter())
    )
    unaffected = 0
    for agent, action, point, outcome, label, verdict, count in groups:
        if verdict == Verdict.ALLOW:
            continue  # a judge failed, and the policy's fallback lets the step through
        if _enforced(after, agent, action, point) and not _enforced(setup, agent, action, point):
            labels, verdicts = tallies[agent, action, point, outcome]
            labels[label] += count
            verdicts[verdict] += count
        else:
            unaffected += count
    stopped = [
        Stopped(agent, action, point, outcome, *both) for (agent, action, point, outcome), both in tallies.items()
    ]
    return Preview(since, _days_of_traffic(now), sorted(stopped, key=lambda group: -group.count), unaffected)


def _enforced(setup: Setup, agent: str, action: str, point: str) -> bool:
    return (setup.policy.at(Point(point)).mode or setup.mode_for(agent, action)) is Mode.ENFORCE


def _days_of_traffic(now: datetime) -> float:
    first: datetime = Review.objects.aggregate(first=Min("created_at"))["first"] or now
    return min(DAYS, max(1.0, (now - first) / timedelta(days=1)))
