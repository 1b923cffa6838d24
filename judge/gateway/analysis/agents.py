"""How each agent did in a period."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from django.db.models import Count, Exists, OuterRef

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
    steps = Review.objects.filter(run=OuterRef("pk"))
    if scope.policy:
        runs = runs.filter(Exists(steps.filter(policy=scope.policy)))
    # Spelled like the index of stopped runs, so that no step's own row is read.
    was_stopped = Exists(steps.exclude(outcome=Outcome.ALLOWED.value).exclude(outcome=Outcome.UNDECIDED.value))
    with snapshot():
        for (agent, outcome), amount in summed(count(cubes.STEPS, scope, "agent"), 0, 3).items():
            found[agent].outcomes[outcome] = amount
        counts = runs.values_list("agent").annotate(all=Count("pk"), stopped=Count("pk", filter=was_stopped))
        for agent, amount, stopped in counts:
            found[agent].runs, found[agent].runs_stopped = amount, stopped
    return found
