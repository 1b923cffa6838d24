"""What the editor knows from traffic: the names that it completes, and those that it warns of."""

from collections.abc import Iterator
from functools import cache
from itertools import islice

from judge.core.operations.operation import Extent, Impact, Subject
from judge.core.parsing.strict_json import Path
from judge.core.parsing.text import clip, suggestion
from judge.core.policy import Policy
from judge.core.policy.cel import FUNCTIONS, VARIABLES, Condition, compile_expression
from judge.core.policy.policy_file import liftable, line_of, parse_policy
from judge.core.teaching.writing import member
from reviews.policy.drafts import Problem
from reviews.teaching.traffic import seen_tool, steps_by_action

_BUSIEST = 40
_MOST_WARNINGS = 8
# With the values that a field can have, where they are few.
_ITEM_FIELDS: dict[str, dict[str, list[str]]] = {
    "calls": {"action": [], "params": [], "result": [], "ok": []},
    "operations": {
        **{"effect": list(Impact), "subject": list(Subject), "reach": list(Extent)},
        **{"verb": [], "target": [], "in_workspace": []},
    },
}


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
    found = dict.fromkeys(islice(_warnings(parse_policy(text), _Traffic()), _MOST_WARNINGS))
    return [Problem(line_of(text, path), warning) for path, warning in found]


def _warnings(policy: Policy, traffic: "_Traffic") -> Iterator[tuple[Path, str]]:
    for section in ("rules", "quotas", "exceptions"):
        for index, statement in enumerate(getattr(policy, section)):
            sources = (getattr(statement, key, None) for key in ("when", "per", "sum"))
            conditions = [compile_expression(source) for source in sources if source]
            for warning in _of_conditions(conditions, traffic):
                yield (section, index, "when"), warning
    for action, stated in policy.actions.items():
        arguments = [name.partition(".")[0] for name in stated.arguments]
        for warning in (*traffic.unseen_actions([action]), *traffic.unseen_fields([action], "params", arguments)):
            yield ("actions", action), warning


def _of_conditions(conditions: list[Condition], traffic: "_Traffic") -> Iterator[str]:
    actions = conditions[0].actions
    yield from traffic.unseen_actions(actions)
    for condition in conditions:
        yield from traffic.unseen_fields(actions, "params", condition.arguments)
        yield from traffic.unseen_fields(actions, "metadata", condition.metadata)
        for owner, name, texts in condition.item_fields:
            fields = _ITEM_FIELDS[owner]
            if name not in fields:
                yield f"An item of {owner} has no {clip(name)}. It has {', '.join(fields)}."
            elif name == "action":
                yield from traffic.unseen_actions(texts)
            elif fields[name] and (unknown := [text for text in texts if text not in fields[name]]):
                yield f"No operation's {name} is {clip(str(unknown[0]))}. It is one of {', '.join(fields[name])}."


class _Traffic:
    def __init__(self) -> None:
        self._actions = list(steps_by_action())
        self._tool = cache(seen_tool)

    def unseen_actions(self, actions: list[str]) -> Iterator[str]:
        for action in dict.fromkeys(map(str, actions)):
            if action not in self._actions:
                yield f"No traffic has the action {clip(action)}.{suggestion(action, self._actions)}"

    def unseen_fields(self, actions: list[str], owner: str, names: list[str]) -> Iterator[str]:
        seen = [action for action in actions if action in self._actions]
        if not names or (actions and not seen):
            return
        tools = filter(None, map(self._tool, seen or self._actions[:_BUSIEST]))
        known = {name for tool in tools for name in (tool.arguments if owner == "params" else tool.metadata)}
        for name in sorted(set(names) - known):
            whose = f" of {clip(' or '.join(seen))}" if seen else ""
            yield f"No recent call{whose} has {owner}.{clip(name)}.{suggestion(name, known)}"
