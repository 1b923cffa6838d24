"""The rows of the modes page: each agent, action and point, with its mode, risk class and readiness."""

import zlib
from dataclasses import dataclass, replace

from judge.core.vocabulary import Mode, Point, RiskClass
from judge.gateway.access.roles import Role
from judge.gateway.analysis.misfires import misfire_table
from judge.gateway.config.configure import scope_in_words
from judge.gateway.config.setup import Setup
from judge.gateway.models import ApiKey
from reviews.modes.readiness import Record, records
from reviews.modes.scope import INHERIT, Scope

# The page stays quick when an agent invents tool names. A search finds the rest.
MOST_ACTIONS = 100
_MOST_NAMED = 3


@dataclass(frozen=True)
class Row:
    scope: Scope
    setup: Setup
    record: Record
    risk_class: RiskClass | None

    @property
    def risk_classes(self) -> list[RiskClass]:
        """Without an action, those of the actions that it covers."""
        return [self.risk_class] if self.risk_class else self.record.risk_classes

    @property
    def setting(self) -> str:
        return self.scope.setting(self.setup) or (Mode.SHADOW if self.scope == Scope() else INHERIT)

    @property
    def effective(self) -> Mode:
        return Mode.SHADOW if self.setup.emergency else self.scope.effective(self.setup)

    @property
    def otherwise(self) -> list[str]:
        """The parts of its scope that are in the other mode."""
        scope, setup = self.scope, self.setup
        parts = {f"at {point}": replace(scope, point=point) for point in Point if not scope.point}
        for agent, action in setup.modes:
            if agent in ("", scope.agent or agent) and action in ("", scope.action or action):
                narrower = replace(scope, agent=scope.agent or agent, action=scope.action or action)
                parts[f"for {scope_in_words(agent, action)}"] = narrower
        if scope.action:
            parts.pop(f"at {Point.BEFORE_FINAL_ANSWER}")  # an answer goes by no action's name
        differing = [words for words, part in parts.items() if part.effective(setup) is not self.effective]
        other = Mode.SHADOW if self.effective is Mode.ENFORCE else Mode.ENFORCE
        more = [f"and {len(differing) - _MOST_NAMED} more"] * (len(differing) > _MOST_NAMED)
        return [] if setup.emergency else [*(f"{other} {words}" for words in differing[:_MOST_NAMED]), *more]

    @property
    def choices(self) -> list[str]:
        return list(Mode) if self.scope == Scope() else [INHERIT, *Mode]

    @property
    def slug(self) -> str:
        """Part of each button's id, by which htmx gives focus back after a swap."""
        return f"{zlib.crc32(ascii(self.scope).encode()):x}"


@dataclass(frozen=True)
class Table:
    everything: list[Row]
    agents: list[Row]
    actions: list[Row]
    pairs: list[Row]
    points: list[Row]
    actions_left_out: int


def mode_table(setup: Setup, search: str = "") -> Table:
    misfires = misfire_table()
    known = records(misfires)
    # The actions seen, the most often stopped first, then those that only the policy or a setting names.
    classes: dict[str, RiskClass | None] = {row.action: row.risk_class for row in misfires}
    for name in (*setup.policy.actions, *(action for _, action in setup.modes if action)):
        classes.setdefault(name, setup.policy.for_action(name).risk)
    agents = set(ApiKey.objects.filter(role=Role.AGENT, revoked_at=None).values_list("name", flat=True))
    agents |= {agent for agent, _ in setup.modes if agent} | {scope.agent for scope in known if scope.agent}
    # A step without an action goes by its point's name, and the point has a row already.
    actions = [name for name in classes if name not in set(Point) or ("", name) in setup.modes]
    matching = [name for name in actions if search.casefold() in name.casefold()]
    shown = sorted(matching, key=lambda name: ("", name) not in setup.modes)[:MOST_ACTIONS]

    def rows(*scopes: Scope) -> list[Row]:
        return [Row(scope, setup, known[scope], classes.get(scope.action)) for scope in scopes]

    return Table(
        everything=rows(Scope()),
        agents=rows(*map(Scope, sorted(agents))),
        actions=rows(*(Scope(action=name) for name in sorted(shown))),
        pairs=rows(*(Scope(agent, action) for agent, action in sorted(setup.modes) if agent and action)),
        points=rows(*(Scope(point=point.value) for point in Point)),
        actions_left_out=len(matching) - len(shown),
    )
