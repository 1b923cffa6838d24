"""What a switch to enforce would have stopped in the last week, from the verdicts that were recorded."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Count, Exists, F, Min, OuterRef
from django.utils import timezone

from judge.core.cascade.cascade import judge
from judge.core.signals import Kind
from judge.core.vocabulary import Mode, Outcome, Point, Tier, Verdict
from judge.gateway.analysis.scope import Scope as Period
from judge.gateway.analysis.traffic import days_of_traffic
from judge.gateway.config.setup import Setup
from judge.gateway.intake.cases import stored_case
from judge.gateway.models import Review, Signal
from judge.gateway.storage.payloads import is_erased
from reviews.modes.readiness import stopped_steps
from reviews.modes.scope import Scope

DAYS = 7
MOST_JUDGED_AGAIN = 1000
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
    # Fewer than DAYS where the traffic began later, which would otherwise understate the daily cost.
    days: float
    stopped: list[Stopped]
    # Stopped steps in scope that the switch leaves alone: enforced already, or kept in shadow by another setting.
    unaffected: int
    is_cut_short: bool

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
    def wrongly_held(self) -> int:
        return sum(group.labels["good"] for group in self.stopped if group.outcome == Outcome.ESCALATED)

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
    pinned = [rule.signal for rule in setup.policy.rules_and_quotas if rule.mode]
    met_a_pinned_rule = Exists(
        Signal.objects.filter(review=OuterRef("pk"), evaluator__in=pinned).exclude(kind=Kind.PASS)
    )
    columns = ("agent", "name", "point", "outcome", "label", "would_verdict")
    groups = list(steps.filter(~met_a_pinned_rule).values_list(*columns).annotate(Count("pk")))
    newest = list(steps.filter(met_a_pinned_rule).select_related("payload").order_by("-pk")[:MOST_JUDGED_AGAIN])
    groups += _without_pinned_rules(newest, setup)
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
    days = min(DAYS, days_of_traffic(Period(action=scope.action, agent=scope.agent, since=since)))
    stopped.sort(key=lambda group: -group.count)
    return Preview(since, days, stopped, unaffected, len(newest) == MOST_JUDGED_AGAIN)


def _without_pinned_rules(reviews: list[Review], setup: Setup) -> Iterator[tuple[Any, ...]]:
    """A rule in shadow may have hidden what the checks would say. One that is enforced stops its steps already."""
    in_shadow = {rule.signal for rule in setup.policy.rules_and_quotas if rule.mode is Mode.SHADOW}
    policy = setup.policy.without(in_shadow).without_models()
    for review in reviews:
        if review.mode == Mode.SHADOW and not is_erased(review):
            judgement = judge(stored_case(review, policy), {Tier.LIGHT: setup.scorer})
            yield review.agent, review.name, review.point, judgement.outcome, review.label, judgement.verdict, 1


def _enforced(setup: Setup, agent: str, action: str, point: str) -> bool:
    return (setup.policy.at(Point(point)).mode or setup.mode_for(agent, action)) is Mode.ENFORCE
