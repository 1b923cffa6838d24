"""What is counted. Each cube is one grouped query, run alike for the rollups, the live tail and a new label.

Changing a cube changes what its stored rollups mean, so empty Rollup, RollupMark and Straggler in a migration.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.db.models import Aggregate, Case, Count, Exists, F, OuterRef, Q, QuerySet, Sum, TextField, Value, When
from django.db.models.functions import Cast, Concat, Floor, StrIndex, Substr
from django.db.models.lookups import GreaterThanOrEqual

from judge.core.light.thresholds import LADDER
from judge.core.signals import Kind
from judge.core.vocabulary import Outcome, Tier
from judge.gateway.models import Review, Signal, TierVerdict

# The kinds of signal that bring each outcome about.
_CAUSES = {
    Outcome.REJECTED: (Kind.FAIL, Kind.RULE_DENY),
    Outcome.ESCALATED: (Kind.FAIL, Kind.DOUBT),
    Outcome.REQUIRED: (Kind.RULE_REVIEW,),
    Outcome.FAILED: (Kind.ERROR,),
}
_MODEL_KEY = '"model":"'
_VERSION_LENGTH = 12


def causes() -> QuerySet[Signal]:
    """The signals that answer for their step's outcome. Warnings do so only where they stopped it by themselves."""
    found = Q()
    for outcome, kinds in _CAUSES.items():
        found |= Q(review__outcome=outcome, kind__in=kinds)
    for outcome in (Outcome.REJECTED, Outcome.ESCALATED):
        stronger = Signal.objects.filter(review=OuterRef("review"), kind__in=_CAUSES[outcome])
        found |= Q(~Exists(stronger), review__outcome=outcome, kind=Kind.WARN)
    return Signal.objects.filter(found)


def exception_uses() -> QuerySet[Signal]:
    return Signal.objects.filter(kind=Kind.EXCEPTION)


def scores() -> QuerySet[Signal]:
    """The light tier's scores, each with the version of its `scorer` and its `band` of the ladder.

    `anyway` is what the rules and checks do to the step whatever its score: deny, review or allow.
    """
    meta = Cast("meta", TextField())
    scorer = Substr(meta, StrIndex(meta, Value(_MODEL_KEY)) + len(_MODEL_KEY), _VERSION_LENGTH)
    band = Case(*(When(risk__lt=edge, then=at) for at, edge in enumerate(LADDER[1:])), default=len(LADDER) - 1)
    of_the_rules = Signal.objects.filter(review=OuterRef("review"), tier=Tier.RULES)
    anyway = Case(
        When(Exists(of_the_rules.filter(kind=Kind.RULE_DENY)), then=Value("deny")),
        When(Exists(of_the_rules.filter(kind__in=(Kind.DOUBT, Kind.RULE_REVIEW, Kind.ERROR))), then=Value("review")),
        default=Value("allow"),
    )
    scored = Signal.objects.filter(evaluator=Tier.LIGHT).exclude(kind=Kind.ERROR)
    return scored.annotate(scorer=scorer, band=band, anyway=anyway)


def timings() -> QuerySet[TierVerdict]:
    """Rounding keeps the order, so a percentile of `rounded` is the true one to two significant digits."""
    units = [10.0**power for power in range(-3, 10)]
    steps = (When(ms__lt=100 * unit, then=Floor(F("ms") / unit + 0.5) * unit) for unit in units)
    return TierVerdict.objects.annotate(rounded=Case(*steps, default=F("ms")))


def day_of(field: str) -> Substr:
    """As text, since on SQLite Django's own date functions call Python for every row."""
    return Substr(Cast(field, TextField()), 1, len("2026-03-01"))


@dataclass(frozen=True)
class Cube:
    """`rows` grouped by `keys`. A `named` cube is also split by action, which then comes first in each key."""

    name: str
    rows: Callable[[], QuerySet[Any]]
    keys: tuple[str, ...]
    amount: Aggregate
    named: bool = False
    # The way from a row to its action.
    prefix: str = "review__"

    def of(self, review_ids: Any) -> QuerySet[Any]:
        return self.rows().filter(**{f"{self.prefix}pk__in": review_ids}).order_by()

    @property
    def columns(self) -> tuple[str, ...]:
        return (f"{self.prefix}name", *self.keys) if self.named else self.keys


def _steps() -> QuerySet[Review]:
    return Review.objects.annotate(day=day_of("created_at"))


def _steps_by_half_hour() -> QuerySet[Review]:
    text = Cast("created_at", TextField())
    half = Case(
        When(GreaterThanOrEqual(Substr(text, len("2026-03-01 09:3"), 1), "3"), then=Value("30")), default=Value("00")
    )
    return Review.objects.annotate(slot=Concat(Substr(text, 1, len("2026-03-01 09:")), half, output_field=TextField()))


def _reports() -> QuerySet[TierVerdict]:
    return TierVerdict.objects.all()


_ROWS, _STEPS = Count("pk"), Count("review", distinct=True)

STEPS = Cube("steps", _steps, ("risk_class", "outcome", "label"), _ROWS, named=True, prefix="")
AGENTS = Cube("agents", _steps, ("agent",), _ROWS, prefix="")
DAYS = Cube("days", _steps, ("day", "outcome"), _ROWS, prefix="")
# For the days of other time zones.
HALF_HOURS = Cube("half_hours", _steps_by_half_hour, ("slot", "outcome"), _ROWS, prefix="")
ANSWERS = Cube("answers", _steps, ("point", "tier", "decision"), _ROWS, prefix="")
EVALUATORS = Cube("evaluators", causes, ("evaluator", "review__outcome", "review__label"), _STEPS, named=True)
TIERS = Cube("tiers", causes, ("tier", "review__outcome", "review__label"), _STEPS, named=True)
EXCEPTIONS = Cube("exceptions", exception_uses, ("evaluator", "review__label"), _STEPS, named=True)
SCORES = Cube("scores", scores, ("scorer", "band", "anyway", "review__outcome", "review__label"), _ROWS, named=True)
TIER_REPORTS = Cube("looks", _reports, ("tier", "verdict", "cached", "review__label"), _ROWS)
TOKENS = Cube("tokens", lambda: _reports().filter(tokens__gt=0), ("tier",), Sum("tokens"))
TIMES = Cube("times", timings, ("tier", "rounded"), _ROWS)

CUBES = (STEPS, AGENTS, DAYS, HALF_HOURS, ANSWERS, EVALUATORS, TIERS, EXCEPTIONS, SCORES, TIER_REPORTS, TOKENS, TIMES)
BY_LABEL = tuple(cube for cube in CUBES if cube.keys[-1].endswith("label"))
