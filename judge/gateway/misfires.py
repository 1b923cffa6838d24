"""The misfire table: how often each action's automatic verdicts were right."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

from django.db.models import Count

from judge.core.precision import LABELS_NEEDED, precision_needed, wilson_interval
from judge.core.vocabulary import Outcome, RiskClass
from judge.gateway.models import Action
from judge.gateway.setup import current_setup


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

    @property
    def precision(self) -> float | None:
        return self.confirmed / self.labelled if self.labelled else None

    @property
    def interval(self) -> tuple[float, float] | None:
        return wilson_interval(self.confirmed, self.labelled) if self.labelled else None


@dataclass(frozen=True)
class MisfireRow:
    action: str
    risk_class: RiskClass
    steps: int
    rejected: Tally
    escalated: Tally
    required: int
    failed: int

    @property
    def target(self) -> float:
        return precision_needed(self.risk_class)

    @property
    def labels_missing(self) -> int:
        return max(0, LABELS_NEEDED - self.rejected.labelled)

    @property
    def ready(self) -> bool:
        return not self.labels_missing and (self.rejected.precision or 0) >= self.target

    def as_json(self) -> dict[str, Any]:
        return {
            "action": self.action,
            "risk_class": self.risk_class,
            "steps": self.steps,
            "rejected": self.rejected.total,
            "labelled": self.rejected.labelled,
            "confirmed": self.rejected.confirmed,
            "misfires": self.rejected.misfires,
            "precision": self.rejected.precision,
            "interval": self.rejected.interval,
            "ready": self.ready,
            "escalated": self.escalated.total,
            "escalated_labelled": self.escalated.labelled,
            "escalated_precision": self.escalated.precision,
            "required": self.required,
            "failed": self.failed,
        }


def misfire_table() -> list[MisfireRow]:
    """One row for each action seen, the most often stopped first."""
    counts: defaultdict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    classes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    groups = Action.objects.values_list("name", "outcome", "label", "risk_class").annotate(Count("pk"))
    for name, outcome, label, risk_class, count in groups:
        counts[name][outcome, label] += count
        classes[name][risk_class] += count
    policy = current_setup().policy
    rows = [
        _row(name, policy.for_action(name).risk or RiskClass(classes[name].most_common(1)[0][0]), counts[name])
        for name in counts
    ]
    return sorted(rows, key=lambda row: (-row.rejected.total, -row.escalated.total, row.action))


def _row(name: str, risk_class: RiskClass, counts: Counter[tuple[str, str]]) -> MisfireRow:
    def tally(outcome: Outcome) -> Tally:
        return Tally(counts[outcome, "bad"], counts[outcome, "good"], counts[outcome, ""])

    return MisfireRow(
        action=name,
        risk_class=risk_class,
        steps=counts.total(),
        rejected=tally(Outcome.REJECTED),
        escalated=tally(Outcome.ESCALATED),
        required=tally(Outcome.REQUIRED).total,
        failed=tally(Outcome.FAILED).total,
    )
