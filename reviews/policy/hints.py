"""What the editor knows from traffic: the names that it completes, and those that it warns of."""

from collections.abc import Iterator

from judge.core.parsing.strict_json import Path
from judge.core.parsing.text import clip, suggestion
from judge.core.policy import Policy
from judge.core.policy.cel import FUNCTIONS, VARIABLES, compile_expression
from judge.core.policy.policy_file import liftable, line_of, parse_policy
from judge.core.teaching.writing import member
from reviews.policy.drafts import Problem
from reviews.teaching.traffic import seen_tool, steps_by_action

_BUSIEST = 40
_MOST_WARNINGS = 8


def names_to_complete() -> dict[str, list[str]]:
    actions = list(steps_by_action())
    tools = list(filter(None, map(seen_tool, actions[:_BUSIEST])))
    arguments = {member("params", name) for tool in tools for name in tool.arguments}
    metadata = {member("metadata", key) for tool in tools for key in tool.metadata}
    return {
        "actions": actions[:1000],
        "terms": [*VARIABLES, *sorted(arguments | metadata), *FUNCTIONS],
        "checks": liftable(),
    }


def warnings_for(text: str) -> list[Problem]:
    """A name that no traffic has is most often misspelt, and then its rule never matches."""
    traffic, warnings = _Traffic(), []
    for path, actions, arguments in _names_used(parse_policy(text)):
        for warning in traffic.warnings(actions, arguments):
            warnings.append(Problem(line_of(text, path), warning))
            if len(warnings) == _MOST_WARNINGS:
                return warnings
    return warnings


def _names_used(policy: Policy) -> Iterator[tuple[Path, list[str], list[str]]]:
    for section in ("rules", "quotas", "exceptions"):
        for index, statement in enumerate(getattr(policy, section)):
            sources = (getattr(statement, key, None) for key in ("when", "per", "sum"))
            conditions = [compile_expression(source) for source in sources if source]
            arguments = [name for condition in conditions for name in condition.arguments]
            yield (section, index, "when"), conditions[0].actions, arguments
    for action, stated in policy.actions.items():
        yield ("actions", action), [action], [name.partition(".")[0] for name in stated.arguments]


class _Traffic:
    def __init__(self) -> None:
        self._actions = list(steps_by_action())
        self._arguments: dict[str, list[str]] = {}

    def warnings(self, actions: list[str], arguments: list[str]) -> Iterator[str]:
        seen = [action for action in actions if action in self._actions]
        for action in dict.fromkeys(action for action in actions if action not in seen):
            yield f"No traffic has the action {clip(action)}.{suggestion(action, self._actions)}"
        if not arguments or (actions and not seen):
            return
        known = {name for action in seen or self._actions[:_BUSIEST] for name in self._arguments_of(action)}
        for name in sorted(set(arguments) - known):
            whose = f" of {clip(' or '.join(seen))}" if seen else ""
            yield f"No recent call{whose} has params.{clip(name)}.{suggestion(name, known)}"

    def _arguments_of(self, action: str) -> list[str]:
        if action not in self._arguments:
            tool = seen_tool(action)
            self._arguments[action] = tool.arguments if tool else []
        return self._arguments[action]
