"""The dashboard's figures."""

import math
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, date, datetime

from django.utils import timezone

from judge.core.stats import cohens_kappa
from judge.core.vocabulary import Decision, Outcome, Point, Tier
from judge.gateway.analysis import cubes
from judge.gateway.analysis.counting import Counts, count, snapshot, summed
from judge.gateway.analysis.scope import DAY, Scope
from judge.gateway.models import Review

AUTOMATIC = (Tier.RULES, Tier.LIGHT, Tier.DEEP)


def opinions(tier: str) -> dict[str, tuple[str, ...]]:
    """For each label, the verdicts of the tier that agree with it. When the rules pass a step on, they give none."""
    return {"good": ("allow",) if tier == Tier.RULES else ("allow", "pass"), "bad": ("deny",)}


@dataclass(frozen=True)
class Part:
    count: int
    of: int

    @property
    def share(self) -> float | None:
        return self.count / self.of if self.of else None


@dataclass(frozen=True)
class Agreement:
    """A tier's verdicts on labelled steps."""

    rightly_allowed: int
    rightly_denied: int
    missed: int
    misfires: int
    unsure: int

    @property
    def agreed(self) -> Part:
        right = self.rightly_allowed + self.rightly_denied
        return Part(right, right + self.missed + self.misfires)

    @property
    def kappa(self) -> float | None:
        denied, bad = self.rightly_denied + self.misfires, self.rightly_denied + self.missed
        return cohens_kappa(self.agreed.count, self.agreed.of, denied, bad)


@dataclass(frozen=True)
class TierFigures:
    tier: Tier
    looked: int
    settled: Part
    failed: int
    p50: float | None
    p99: float | None
    tokens: int
    agreement: Agreement


@dataclass(frozen=True)
class Traffic:
    steps: int
    days: Counter[tuple[date, str]]
    outcomes: dict[str, Part]
    decisions: dict[str, Part]
    points: dict[str, Part]
    tiers: dict[str, TierFigures]
    cache_hits: Part

    @property
    def tokens(self) -> int:
        return sum(tier.tokens for tier in self.tiers.values())


def traffic(scope: Scope) -> Traffic:
    with snapshot():
        days, wanted = _by_local_day(scope), (cubes.ANSWERS, cubes.TIER_REPORTS, cubes.TOKENS, cubes.TIMES)
        answers, reports, tokens, times = (count(cube, scope) for cube in wanted)
    steps, cached = days.total(), summed(reports, 2)
    settled = summed(Counter({key: amount for key, amount in answers.items() if key[2] != Decision.ASK_HUMAN}), 1)

    def parts(counts: Counter[str], names: type[Outcome | Decision | Point]) -> dict[str, Part]:
        return {name.value: Part(counts[name], steps) for name in names}

    return Traffic(
        steps=steps,
        days=days,
        outcomes=parts(summed(days, 1), Outcome),
        decisions=parts(summed(answers, 2), Decision),
        points=parts(summed(answers, 0), Point),
        tiers={tier.value: _tier(tier, Part(settled[tier], settled.total()), reports, tokens, times) for tier in Tier},
        cache_hits=Part(cached[True], cached[True] + cached[False]),
    )


def _by_local_day(scope: Scope) -> Counts:
    cube = cubes.DAYS if timezone.get_current_timezone_name() == "UTC" else cubes.HALF_HOURS
    days: Counts = Counter()
    for (start, outcome), amount in count(cube, scope).items():
        days[timezone.localdate(datetime.fromisoformat(start).replace(tzinfo=UTC)), outcome] += amount
    return days


def _tier(tier: Tier, settled: Part, reports: Counts, tokens: Counts, times: Counts) -> TierFigures:
    said, agreeing = summed(reports, 0, 1, 3), opinions(tier)

    def cases(opinion: str, label: str) -> int:
        return sum(said[tier, verdict, label] for verdict in agreeing[opinion])

    unsure = said[tier, "review", "good"] + said[tier, "review", "bad"]
    agreement = Agreement(
        cases("good", "good"), cases("bad", "bad"), cases("good", "bad"), cases("bad", "good"), unsure
    )
    taken = Counter({ms: amount for (by, ms), amount in times.items() if by == tier})
    p50, p99 = _percentile(taken, 50), _percentile(taken, 99)
    failed = summed(reports, 0, 1)[tier, "failed"]
    return TierFigures(tier, taken.total(), settled, failed, p50, p99, tokens[tier,], agreement)


def _percentile(times: Counter[float], percent: int) -> float | None:
    """By nearest rank."""
    rank = math.ceil(times.total() * percent / 100)
    for ms in sorted(times):
        rank -= times[ms]
        if rank <= 0:
            return round(ms, 3)
    return None


def days_of_traffic(scope: Scope) -> float:
    """For how much of its period the scope's agent or action has been asked about, and at least a day."""
    now = timezone.now()
    first = Review.objects.filter(scope.whose()).order_by("pk").values_list("created_at", flat=True).first() or now
    return max(1.0, (min(scope.until or now, now) - max(scope.since or first, first)) / DAY)
