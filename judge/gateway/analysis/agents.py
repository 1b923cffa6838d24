"""How each agent did in a period."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from django.db.models import Count, F, Min

from judge.core.vocabulary import Outcome
from judge.gateway.analysis import cubes
from judge.gateway.analysis.counting import count, snapshot, summed
from judge.gateway.analysis.scope import Scope
from judge.gateway.analysis.traffic import Part
from judge.gateway.models import Review, Run


@dataclass
class Showing:
    outcomes: Counter[str] = field(default_factory=Counter)
    runs: int = 0
    runs_stopped: int = 0

    @property
    def steps(self) -> int:
        return self.outcomes.total()

    @property
    def denied(self) -> Part:
        return Part(self.outcomes[Outcome.REJECTED], self.steps)

    @property
    def held(self) -> Part:
        return Part(self.outcomes[Outcome.ESCALATED] + self.outcomes[Outcome.REQUIRED], self.steps)

    @property
    def interrupted(self) -> Part:
        return Part(self.runs_stopped, self.runs)

    def __add__(self, other: "Showing") -> "Showing":
        return Showing(self.outcomes + other.outcomes, self.runs + other.runs, self.runs_stopped + other.runs_stopped)


def by_agent(scope: Scope) -> defaultdict[str, Showing]:
    """A period holds the runs that began in it. One is interrupted if any step of it was stopped, or would be."""
    found: defaultdict[str, Showing] = defaultdict(Showing)
    runs = Run.objects.filter(scope.when(), Scope(agent=scope.agent).whose())
    if scope.policy:
        runs = runs.filter(pk__in=Review.objects.filter(scope.matching()).values("run"))
    with snapshot():
        for (agent, outcome), amount in summed(count(cubes.STEPS, scope, "agent"), 0, 3).items():
            found[agent].outcomes[outcome] = amount
        for agent, amount in runs.values_list("agent").annotate(Count("pk")):
            found[agent].runs = amount
        # Spelled like the index of stopped steps. The sum makes the database find the first id by time.
        first = Review.objects.filter(scope.when()).aggregate(first=Min(F("pk") + 0))["first"] if scope.since else 0
        stopped = Review.objects.exclude(outcome=Outcome.ALLOWED.value).filter(pk__gte=first or 0)
        stopped = stopped.filter(outcome__in=set(Outcome) - {Outcome.ALLOWED, Outcome.UNDECIDED})
        for agent, amount in runs.filter(pk__in=stopped.values("run")).values_list("agent").annotate(Count("pk")):
            found[agent].runs_stopped = amount
    return found
