"""What one switch on the modes page covers."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from judge.core.errors import BadInput
from judge.core.parsing import fields
from judge.core.vocabulary import Mode, Point
from judge.gateway.config import configure
from judge.gateway.config.setup import Setup
from judge.gateway.models import Account
from judge.gateway.models.fields import from_storable

INHERIT = "inherit"


@dataclass(frozen=True)
class Scope:
    """An empty part means any. A point stands alone, and its mode is kept in the policy."""

    agent: str = ""
    action: str = ""
    point: str = ""

    @classmethod
    def read(cls, given: Mapping[str, object]) -> "Scope":
        agent, action, point = (
            fields.name({key: from_storable(str(given.get(key, "")))}, key) for key in ("agent", "action", "point")
        )
        if point and (agent or action):
            raise BadInput("point: a point's mode holds for every agent and action, so name neither.")
        return cls(agent, action, point and fields.choice(point, "point", list(Point)))

    def __str__(self) -> str:
        return f"the point {self.point}" if self.point else configure.scope_in_words(self.agent, self.action)

    def setting(self, setup: Setup) -> Mode | None:
        return setup.policy.at(Point(self.point)).mode if self.point else setup.modes.get((self.agent, self.action))

    def effective(self, setup: Setup) -> Mode:
        """But for the emergency switch. A scope that names no point is taken to be of tool calls."""
        point = self.point or (self.action if self.action in set(Point) else Point.BEFORE_TOOL_CALL)
        return setup.policy.at(Point(point)).mode or setup.mode_for(self.agent, self.action)

    def imagine(self, setup: Setup, mode: Mode | None) -> Setup:
        """The setup as it would be after the switch."""
        if not self.point:
            modes = {**setup.modes, (self.agent, self.action): mode}
            return replace(setup, modes={scope: kept for scope, kept in modes.items() if kept})
        at_point = setup.policy.at(Point(self.point)).model_copy(update={"mode": mode})
        points = setup.policy.points.model_copy(update={self.point: at_point})
        return replace(setup, policy=setup.policy.model_copy(update={"points": points}))

    def switch(self, mode: Mode | None, account: Account) -> None:
        if self.point:
            path, note = ("points", self.point, "mode"), f"Switched {self} to {mode or INHERIT}"
            configure.set_policy_value(path, mode and mode.value, author=account.name, by=account.role, note=note)
        else:
            configure.set_mode(mode, agent=self.agent, action=self.action, author=account.name)


def read_mode(given: object) -> Mode | None:
    chosen = fields.choice(given, "mode", [*Mode, INHERIT])
    return None if chosen == INHERIT else Mode(chosen)
