"""Whether a scope is safe to enforce. One action's labels say nothing of another's, so each must be ready itself."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from django.db.models import Count, QuerySet

from judge.core.vocabulary import Outcome, RiskClass
from judge.gateway.misfires import MisfireRow, Tally, misfire_table
from judge.gateway.models import Action
from judge.gateway.setup import Setup
from reviews.modes.scope import Scope

_NONE = Tally(0, 0, 0)


@dataclass(frozen=True)
class Record:
    """A misfire row for each action denied in a scope, holding only those denials."""

    actions: list[MisfireRow] = field(default_factory=list)

    @property
    def rejected(self) -> Tally:
        parts = ("confirmed", "misfires", "unlabelled")
        return Tally(*(sum(getattr(row.rejected, part) for row in self.actions) for part in parts))

    @property
    def risk_classes(self) -> list[RiskClass]:
        return [each for each in RiskClass if any(row.risk_class is each for row in self.actions)]

    @property
    def ready_count(self) -> int:
        return sum(row.ready for row in self.actions)

    @property
    def ready(self) -> bool:
        return 0 < self.ready_count == len(self.actions)


def stopped_steps(scope: Scope) -> QuerySet[Action]:
    """Spelled like the condition of the index action_stopped, so that a query leaves the allowed steps unread."""
    named = {"agent": scope.agent, "name": scope.action, "point": scope.point}
    steps = Action.objects.exclude(outcome=Outcome.ALLOWED.value)
    return steps.filter(**{column: value for column, value in named.items() if value})


def action_classes(setup: Setup) -> dict[str, RiskClass | None]:
    """The actions seen, the most often stopped first, then those that only the policy or a setting names."""
    classes: dict[str, RiskClass | None] = {row.action: row.risk_class for row in misfire_table()}
    for name in (*setup.policy.actions, *(action for _, action in setup.modes if action)):
        classes.setdefault(name, setup.policy.for_action(name).risk)
    return classes


def records(classes: Mapping[str, RiskClass | None], within: Scope | None = None) -> defaultdict[Scope, Record]:
    labels: defaultdict[tuple[Scope, str], Counter[str]] = defaultdict(Counter)
    denials = stopped_steps(within or Scope()).filter(outcome=Outcome.REJECTED)
    for agent, name, point, label, count in denials.values_list("agent", "name", "point", "label").annotate(
        Count("pk")
    ):
        for scope in {Scope(), Scope(agent), Scope(action=name), Scope(agent, name), Scope(point=point)}:
            labels[scope, name][label] += count
    found: defaultdict[Scope, Record] = defaultdict(Record)
    for (scope, name), counts in labels.items():
        rejected, risk_class = Tally(counts["bad"], counts["good"], counts[""]), classes.get(name) or RiskClass.MEDIUM
        found[scope].actions.append(MisfireRow(name, rejected.total, rejected, _NONE, 0, 0, risk_class, None))
    return found
