"""Whether a scope is safe to enforce. One action's labels say nothing of another's, so each must be ready itself."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from django.db.models import Count, QuerySet

from judge.core.vocabulary import Outcome, RiskClass
from judge.gateway.analysis import cubes
from judge.gateway.analysis.counting import Counts, count, summed
from judge.gateway.analysis.earned import Settings, earned_stops
from judge.gateway.analysis.misfires import JUDGED, MisfireRow, Readiness, Tally
from judge.gateway.analysis.scope import EVERYTHING
from judge.gateway.models import Review
from reviews.modes.scope import Scope

RECENT_STOPS = 1_000
RECENT_LABELS = 2_000


@dataclass(frozen=True)
class Record:
    """The readiness of each action that was stopped in a scope, by those stops alone."""

    actions: list[Readiness] = field(default_factory=list)
    # The risk classes of the actions asked about. For a point, of those that were stopped.
    called: set[RiskClass] = field(default_factory=set)

    @property
    def stops(self) -> Tally:
        return sum((action.stops for action in self.actions), Tally(0, 0, 0))

    @property
    def risk_classes(self) -> list[RiskClass]:
        return [each for each in RiskClass if each in self.called]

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
    found: defaultdict[Scope, Record] = defaultdict(Record)
    classes, stops = {row.action: row.risk_class for row in table}, _stops_at_points()
    for agent, name in summed(count(cubes.STEPS, EVERYTHING, "agent"), 0, 1):
        for scope in (Scope(), Scope(agent)) if name in classes else ():
            found[scope].called.add(classes[name])
    for (agent, name), counts in earned_stops(EVERYTHING, JUDGED).items():
        for scope in (Scope(), Scope(agent), Scope(action=name), Scope(agent, name)):
            stops[scope, name] += counts
    for (scope, name), counts in stops.items():
        if name in classes:
            found[scope].actions.append(Readiness.of(counts, classes[name]))
            found[scope].called.add(classes[name])
    return found


def _stops_at_points() -> defaultdict[tuple[Scope, str], Counts]:
    """No rollup has both point and label, so recent rows are read. Labelled ones count for longer."""
    recent = stopped_steps(Scope()).filter(outcome__in=JUDGED).order_by("-pk").values("pk")[:RECENT_STOPS]
    stops: defaultdict[tuple[Scope, str], Counts] = defaultdict(Counter)
    # As lists of ids, or SQLite walks the whole table in the order of the groups.
    labelled = Review.objects.exclude(label="").order_by("-pk").values("pk")[:RECENT_LABELS]
    settings = Settings()
    for steps in (Review.objects.filter(pk__in=labelled), Review.objects.filter(pk__in=recent, label="")):
        steps = steps.filter(settings.since_the_scorer(EVERYTHING).when())
        groups = steps.values_list("name", "point", "policy", "outcome", "label").annotate(Count("pk"))
        for name, point, version, outcome, label, amount in groups:
            if outcome in JUDGED and settings.are_as_in(version, name):
                stops[Scope(point=point), name][outcome, label] += amount
    return stops
