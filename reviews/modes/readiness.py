"""Whether a scope is safe to enforce. One action's labels say nothing of another's, so each must be ready itself."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace

from django.db.models import Count, QuerySet

from judge.core.vocabulary import Outcome, RiskClass
from judge.gateway.analysis.misfires import MisfireRow, Tally
from judge.gateway.models import Review
from reviews.modes.agents import steps_by_agent
from reviews.modes.scope import Scope

RECENT_DENIALS = 1_000
RECENT_LABELS = 2_000


@dataclass(frozen=True)
class Record:
    """A misfire row for each action denied in a scope, holding only those denials."""

    actions: list[MisfireRow] = field(default_factory=list)
    # The risk classes of the actions asked about, denied or not. Unknown for a point.
    called: set[RiskClass] = field(default_factory=set)

    @property
    def rejected(self) -> Tally:
        parts = ("confirmed", "misfires", "unlabelled")
        return Tally(*(sum(getattr(row.rejected, part) for row in self.actions) for part in parts))

    @property
    def risk_classes(self) -> list[RiskClass]:
        known = self.called | {row.risk_class for row in self.actions}
        return [each for each in RiskClass if each in known]

    @property
    def ready_count(self) -> int:
        return sum(row.ready for row in self.actions)

    @property
    def ready(self) -> bool:
        return 0 < self.ready_count == len(self.actions)


def stopped_steps(scope: Scope) -> QuerySet[Review]:
    """Spelled like the condition of the index action_stopped, so that a query leaves the allowed steps unread."""
    named = {"agent": scope.agent, "name": scope.action, "point": scope.point}
    steps = Review.objects.exclude(outcome=Outcome.ALLOWED.value)
    return steps.filter(**{column: value for column, value in named.items() if value})


def records(table: list[MisfireRow]) -> defaultdict[Scope, Record]:
    """Actions come from the misfire table. Agents and points go by their own labels, which it does not split."""
    found: defaultdict[Scope, Record] = defaultdict(Record)
    for row in table:
        found[Scope()].called.add(row.risk_class)
        if row.rejected.total:
            found[Scope()].actions.append(row)
            found[Scope(action=row.action)].actions.append(row)
    by_name, denials = {row.action: row for row in table}, _denials_at_points()
    for (agent, name, _, outcome, label), count in steps_by_agent().items():
        if name in by_name:
            found[Scope(agent)].called.add(by_name[name].risk_class)
        if outcome == Outcome.REJECTED:
            for scope in (Scope(agent), Scope(agent, name)):
                denials[scope, name][label] += count
    for (scope, name), counts in denials.items():
        if name in by_name:
            rejected = Tally(counts["bad"], counts["good"], counts[""])
            found[scope].actions.append(replace(by_name[name], rejected=rejected))
    return found


def _denials_at_points() -> defaultdict[tuple[Scope, str], Counter[str]]:
    """No rollup has both point and label, so recent rows are read. Labelled ones count for longer."""
    recent = stopped_steps(Scope()).filter(outcome=Outcome.REJECTED).order_by("-pk").values("pk")[:RECENT_DENIALS]
    labels: defaultdict[tuple[Scope, str], Counter[str]] = defaultdict(Counter)
    # As lists of ids, or SQLite walks the whole table in the order of the groups.
    labelled = Review.objects.exclude(label="").order_by("-pk").values("pk")[:RECENT_LABELS]
    for steps in (Review.objects.filter(pk__in=labelled), Review.objects.filter(pk__in=recent, label="")):
        groups = steps.values_list("name", "point", "outcome", "label").annotate(Count("pk"))
        for name, point, outcome, label, count in groups:
            if outcome == Outcome.REJECTED:
                labels[Scope(point=point), name][label] += count
    return labels
