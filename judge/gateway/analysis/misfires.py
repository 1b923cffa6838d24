"""The misfire table: how often the automatic verdicts were right, by action, rule, evaluator or tier."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

from judge.core.stats import LABELS_NEEDED, precision_needed, wilson_interval
from judge.core.vocabulary import Outcome, RiskClass
from judge.gateway.analysis import cubes
from judge.gateway.analysis.counting import Counts, count, snapshot, summed
from judge.gateway.analysis.earned import earned_stops
from judge.gateway.analysis.sampling import Missed, sampled_labels
from judge.gateway.analysis.scope import EVERYTHING, Scope
from judge.gateway.config.setup import current_setup

JUDGED = (Outcome.REJECTED, Outcome.ESCALATED)
GROUPINGS = ("action", "rule", "evaluator", "tier")
# Quotas are listed with the rules, and keep their prefix there.
RULE_PREFIX, QUOTA_PREFIX = "rule:", "quota:"


@dataclass(frozen=True)
class Tally:
    """Cases of one outcome, by what people said of them."""

    confirmed: int
    misfires: int
    unlabelled: int

    @property
    def labelled(self) -> int:
        return self.confirmed + self.misfires

    @property
    def total(self) -> int:
        return self.labelled + self.unlabelled

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.confirmed + other.confirmed, self.misfires + other.misfires, self.unlabelled + other.unlabelled
        )

    @property
    def precision(self) -> float | None:
        return self.confirmed / self.labelled if self.labelled else None

    @property
    def interval(self) -> tuple[float, float] | None:
        return wilson_interval(self.confirmed, self.labelled) if self.labelled else None


@dataclass(frozen=True)
class Readiness:
    """An action's denials and doubts under the settings in force."""

    denials: Tally
    doubts: Tally
    target: float

    @classmethod
    def of(cls, counts: Counts, risk_class: RiskClass) -> "Readiness":
        return cls(_tally(counts, Outcome.REJECTED), _tally(counts, Outcome.ESCALATED), precision_needed(risk_class))

    @property
    def stops(self) -> Tally:
        return self.denials + self.doubts

    @property
    def labels_missing(self) -> int:
        return max(0, LABELS_NEEDED - self.stops.labelled)

    @property
    def is_imprecise(self) -> bool:
        """Right holds do not make up for wrong denials."""
        return any(each.precision is not None and each.precision < self.target for each in (self.stops, self.denials))

    @property
    def ready(self) -> bool:
        return not (self.labels_missing or self.is_imprecise)


@dataclass(frozen=True)
class Stops:
    """What one rule, evaluator or tier stopped, of all the `steps` in the scope."""

    name: str
    steps: int
    rejected: Tally
    escalated: Tally
    required: int
    failed: int

    @property
    def stops(self) -> Tally:
        return self.rejected + self.escalated

    @property
    def holds(self) -> int:
        return self.escalated.total + self.required

    @property
    def holds_per_thousand(self) -> float:
        return 1000 * self.holds / self.steps

    def as_json(self) -> dict[str, Any]:
        return {
            "steps": self.steps,
            "rejected": self.rejected.total,
            "labelled": self.rejected.labelled,
            "unlabelled": self.rejected.unlabelled,
            "confirmed": self.rejected.confirmed,
            "misfires": self.rejected.misfires,
            "precision": self.rejected.precision,
            "interval": self.rejected.interval,
            "escalated": self.escalated.total,
            "escalated_labelled": self.escalated.labelled,
            "escalated_precision": self.escalated.precision,
            "wrongly_held": self.escalated.misfires,
            "required": self.required,
            "holds_per_thousand": round(self.holds_per_thousand, 2),
            "failed": self.failed,
        }


@dataclass(frozen=True)
class MisfireRow(Stops):
    """What was stopped of one action's steps."""

    risk_class: RiskClass
    missed: Missed | None
    # For each exception, the steps on which it lifted something.
    exceptions: dict[str, int]
    readiness: Readiness

    @property
    def action(self) -> str:
        return self.name

    @property
    def target(self) -> float:
        return precision_needed(self.risk_class)

    @property
    def ready(self) -> bool:
        return self.readiness.ready

    def as_json(self) -> dict[str, Any]:
        missed = self.missed
        return {
            "risk_class": self.risk_class,
            **super().as_json(),
            "ready": self.ready,
            "sampled": len(missed.labels) if missed else 0,
            "missed": missed and missed.estimate,
            "missed_interval": missed and missed.interval,
            "exceptions": self.exceptions,
        }


def misfire_table(scope: Scope = EVERYTHING) -> list[MisfireRow]:
    """One row for each action seen, the most often stopped first."""
    policy = current_setup().policy
    with snapshot():
        steps, samples = count(cubes.STEPS, scope), sampled_labels(scope)
        lifted = summed(count(cubes.EXCEPTIONS, scope), 0, 1)
        earned: defaultdict[str, Counts] = defaultdict(Counter)
        for (_, action), stops in earned_stops(scope, JUDGED).items():
            earned[action] += stops
    # Sorted, so that each action ends up with its commonest class.
    classes = {name: usual for (name, usual), _ in sorted(summed(steps, 0, 1).items(), key=lambda at: at[::-1])}
    rows = []
    for name, counts in _by_first(summed(steps, 0, 2, 3)).items():
        missed = Missed(_tally(counts, Outcome.ALLOWED).total, samples[name]) if name in samples else None
        risk_class = policy.for_action(name).risk or RiskClass(classes[name])
        exceptions = {signal.partition(":")[2]: uses for (action, signal), uses in lifted.items() if action == name}
        readiness = Readiness.of(earned[name], risk_class)
        rows.append(MisfireRow(name, counts.total(), *_stops(counts), risk_class, missed, exceptions, readiness))
    return sorted(rows, key=_most_stopped_first)


def misfires_by(grouping: str, scope: Scope) -> list[Stops]:
    """A step that two rules or evaluators stopped counts for each."""
    if grouping == "action":
        return list(misfire_table(scope))
    with snapshot():
        steps = count(cubes.STEPS, scope).total()
        caused = count(cubes.TIERS if grouping == "tier" else cubes.EVALUATORS, scope)
    rows = [
        Stops(name.removeprefix(RULE_PREFIX), steps, *_stops(counts))
        for name, counts in _by_first(summed(caused, 1, 2, 3)).items()
        if name.startswith((RULE_PREFIX, QUOTA_PREFIX)) == (grouping == "rule")
    ]
    return sorted(rows, key=_most_stopped_first)


def exception_uses(scope: Scope) -> dict[str, Tally]:
    """Every exception in force or used in the scope. One of its steps that is labelled bad is a catch that it cost."""
    counts = summed(count(cubes.EXCEPTIONS, scope), 1, 2)
    in_force = [] if scope.action else [exception.signal for exception in current_setup().policy.exceptions]
    return {
        signal.partition(":")[2]: Tally(counts[signal, "bad"], counts[signal, "good"], counts[signal, ""])
        for signal in sorted({*in_force, *(signal for signal, _ in counts)})
    }


def _by_first(counts: Counts) -> dict[str, Counts]:
    groups: defaultdict[str, Counts] = defaultdict(Counter)
    for (name, outcome, label), amount in counts.items():
        groups[name][outcome, label] = amount
    return groups


def _tally(counts: Counts, outcome: Outcome) -> Tally:
    return Tally(counts[outcome, "bad"], counts[outcome, "good"], counts[outcome, ""])


def _stops(counts: Counts) -> tuple[Tally, Tally, int, int]:
    required, failed = _tally(counts, Outcome.REQUIRED), _tally(counts, Outcome.FAILED)
    return _tally(counts, Outcome.REJECTED), _tally(counts, Outcome.ESCALATED), required.total, failed.total


def _most_stopped_first(row: Stops) -> tuple[int, int, str]:
    return -row.rejected.total, -row.escalated.total, row.name
