"""The rows of the modes page: each agent, action and point, with its mode, risk class and readiness."""

import zlib
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from django.db.models import Count, QuerySet

from judge.core.precision import LABELS_NEEDED, precision_needed
from judge.core.vocabulary import Mode, Outcome, Point, RiskClass
from judge.gateway.misfires import Tally, misfire_table
from judge.gateway.models import Action, ApiKey
from judge.gateway.roles import Role
from judge.gateway.setup import Setup
from reviews.modes.scope import INHERIT, Scope

# The page stays quick when an agent invents tool names. A search finds the rest.
MOST_ACTIONS = 100


@dataclass
class Record:
    """A scope's automatic denials by label, and their risk classes."""

    labels: Counter[str] = field(default_factory=Counter)
    classes: set[str] = field(default_factory=set)

    @property
    def rejected(self) -> Tally:
        return Tally(self.labels["bad"], self.labels["good"], self.labels[""])

    @property
    def risk_classes(self) -> list[RiskClass]:
        return [each for each in RiskClass if each in self.classes]

    @property
    def target(self) -> float:
        """A mix of classes has to meet the strictest of their targets."""
        return max(map(precision_needed, self.risk_classes or [RiskClass.MEDIUM]))

    @property
    def labels_missing(self) -> int:
        return max(0, LABELS_NEEDED - self.rejected.labelled)

    @property
    def ready(self) -> bool:
        return not self.labels_missing and (self.rejected.precision or 0) >= self.target


@dataclass(frozen=True)
class Row:
    scope: Scope
    setup: Setup
    record: Record

    @property
    def setting(self) -> str:
        return self.scope.setting(self.setup) or (Mode.SHADOW if self.scope == Scope() else INHERIT)

    @property
    def effective(self) -> Mode:
        return Mode.SHADOW if self.setup.emergency else self.scope.effective(self.setup)

    @property
    def choices(self) -> list[str]:
        return list(Mode) if self.scope == Scope() else [INHERIT, *Mode]

    @property
    def slug(self) -> str:
        """Part of each button's id, by which htmx gives focus back after a swap."""
        return f"{zlib.crc32(ascii(self.scope).encode()):x}"


def stopped_steps() -> QuerySet[Action]:
    """Spelled like the condition of the index action_stopped, so that a query leaves the allowed steps unread."""
    return Action.objects.exclude(outcome=Outcome.ALLOWED.value)


def records() -> defaultdict[Scope, Record]:
    found: defaultdict[Scope, Record] = defaultdict(Record)
    denials = stopped_steps().filter(outcome=Outcome.REJECTED)
    groups = denials.values_list("agent", "name", "point", "label", "risk_class").annotate(Count("pk"))
    for agent, action, point, label, risk_class, count in groups:
        for scope in {Scope(), Scope(agent), Scope(action=action), Scope(agent, action), Scope(point=point)}:
            found[scope].labels[label] += count
            found[scope].classes.add(risk_class)
    return found


@dataclass(frozen=True)
class Table:
    everything: list[Row]
    agents: list[Row]
    actions: list[Row]
    pairs: list[Row]
    points: list[Row]
    actions_left_out: int


def mode_table(setup: Setup, search: str = "") -> Table:
    known = records()
    classes = _action_classes(setup)
    for name, risk_class in classes.items():
        known[Scope(action=name)].classes = {risk_class} if risk_class else set()
    agents = set(ApiKey.objects.filter(role=Role.AGENT, revoked_at=None).values_list("name", flat=True))
    agents |= {agent for agent, _ in setup.modes if agent} | {scope.agent for scope in known if scope.agent}
    matching = [name for name in classes if search.casefold() in name.casefold()]
    shown = sorted(matching, key=lambda name: ("", name) not in setup.modes)[:MOST_ACTIONS]

    def rows(*scopes: Scope) -> list[Row]:
        return [Row(scope, setup, known[scope]) for scope in scopes]

    return Table(
        everything=rows(Scope()),
        agents=rows(*map(Scope, sorted(agents))),
        actions=rows(*(Scope(action=name) for name in sorted(shown))),
        pairs=rows(*(Scope(agent, action) for agent, action in sorted(setup.modes) if agent and action)),
        points=rows(*(Scope(point=point.value) for point in Point)),
        actions_left_out=len(matching) - len(shown),
    )


def _action_classes(setup: Setup) -> dict[str, RiskClass | None]:
    """Those seen, the most often stopped first, then those that only the policy or a setting names."""
    seen: dict[str, RiskClass | None] = {row.action: row.risk_class for row in misfire_table()}
    set_apart = [action for _, action in setup.modes if action]
    for name in (*setup.policy.actions, *set_apart):
        seen.setdefault(name, setup.policy.for_action(name).risk)
    # A step without an action goes by its point's name, and the point has a row already.
    return {name: found for name, found in seen.items() if name not in set(Point) or name in set_apart}
