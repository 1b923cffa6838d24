"""What a switch to enforce would have stopped in the last week."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Count, Exists, F, Min, OuterRef, Q
from django.utils import timezone

from judge.core.cascade.cascade import judge
from judge.core.signals import Kind
from judge.core.vocabulary import Mode, Outcome, Point, Tier, Verdict
from judge.gateway.analysis import cubes
from judge.gateway.analysis.counting import count, summed
from judge.gateway.analysis.earned import Settings
from judge.gateway.analysis.scope import Scope as Period
from judge.gateway.analysis.traffic import days_of_traffic
from judge.gateway.config.setup import Setup
from judge.gateway.intake.cases import stored_case
from judge.gateway.models import Review, Signal
from reviews.modes.readiness import stopped_steps
from reviews.modes.scope import Scope

DAYS = 7
MOST_JUDGED_AGAIN = 500
_MOST_CHANGED_ACTIONS = 200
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
    judged_again: int

    @property
    def is_cut_short(self) -> bool:
        return self.judged_again == MOST_JUDGED_AGAIN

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
    period = Period(action=scope.action, agent=scope.agent, since=since)
    groups, judged_again = _verdicts(setup, scope, period)
    tallies: defaultdict[tuple[str, ...], tuple[Counter[str], Counter[str]]] = defaultdict(
        lambda: (Counter(), Counter())
    )
    unaffected = 0
    for agent, action, point, outcome, label, verdict, amount in groups:
        if verdict == Verdict.ALLOW:
            continue  # it is no longer stopped, or a judge failed and the fallback lets it through
        if _enforced(after, agent, action, point) and not _enforced(setup, agent, action, point):
            labels, verdicts = tallies[agent, action, point, outcome]
            labels[label] += amount
            verdicts[verdict] += amount
        else:
            unaffected += amount
    stopped = [
        Stopped(agent, action, point, outcome, *both) for (agent, action, point, outcome), both in tallies.items()
    ]
    days = min(DAYS, days_of_traffic(period))
    stopped.sort(key=lambda group: -group.count)
    return Preview(since, days, stopped, unaffected, judged_again)


def _verdicts(setup: Setup, scope: Scope, period: Period) -> tuple[list[tuple[Any, ...]], int]:
    """The stops in groups, and how many steps were judged again because their recorded verdict may not hold."""
    # Steps are read from the period's first id on. The sum makes the database find that by time.
    first = Review.objects.filter(period.when()).aggregate(first=Min(F("pk") + 0))["first"]
    if first is None:
        return [], 0
    in_period = Q(period.when(), pk__gte=first)
    stopped = stopped_steps(scope).filter(in_period, outcome__in=_STOPS)
    pinned = [rule.signal for rule in setup.policy.rules_and_quotas if rule.mode]
    met_pinned = Signal.objects.filter(review=OuterRef("pk"), evaluator__in=pinned).exclude(kind=Kind.PASS)
    doubtful = [stopped.filter(Exists(met_pinned))] if pinned else []
    if changed := _under_other_settings(period):
        at_point = Q(point=scope.point) if scope.point else Q()
        doubtful.append(Review.objects.filter(in_period, period.whose(), at_point, changed))
    ids: set[int] = set()
    for steps in doubtful:
        ids.update(steps.filter(payload__isnull=False).order_by("-pk").values_list("pk", flat=True)[:MOST_JUDGED_AGAIN])
    newest = sorted(ids)[-MOST_JUDGED_AGAIN:]
    recorded = stopped.exclude(pk__in=newest).filter(~Exists(met_pinned))
    groups = recorded.values_list("agent", "name", "point", "outcome", "label", "would_verdict").annotate(Count("pk"))
    return [*groups, *_judged_again(newest, setup)], len(newest)


def _under_other_settings(period: Period) -> Q:
    settings, changed = Settings(), Q()
    for (version, action), _ in summed(count(cubes.STEPS, period, "policy"), 0, 1).most_common():
        if len(changed) < _MOST_CHANGED_ACTIONS and not settings.are_as_in(version, action):
            changed |= Q(policy=version, name=action)
    if settings.scorer_since and period.since and settings.scorer_since > period.since:
        changed |= Q(created_at__lt=settings.scorer_since)
    return changed


def _judged_again(ids: list[int], setup: Setup) -> Iterator[tuple[Any, ...]]:
    """A rule in shadow may have hidden what the checks would say. One that is enforced stops its steps already."""
    modes = {rule.signal: rule.mode for rule in setup.policy.rules_and_quotas}
    policy = setup.policy.without({name for name, mode in modes.items() if mode is Mode.SHADOW}).without_models()
    for review in Review.objects.filter(pk__in=ids).select_related("payload"):
        judgement = judge(stored_case(review, policy), {Tier.LIGHT: setup.scorer})
        objecting = (signal.evaluator for signal in judgement.signals if signal.kind is not Kind.RULE_ALLOW)
        if Mode.ENFORCE not in map(modes.get, objecting):
            yield review.agent, review.name, review.point, judgement.outcome, review.label, judgement.verdict, 1


def _enforced(setup: Setup, agent: str, action: str, point: str) -> bool:
    return (setup.policy.at(Point(point)).mode or setup.mode_for(agent, action)) is Mode.ENFORCE
