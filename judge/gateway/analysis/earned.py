"""Readiness belongs to the settings that earned it: only steps that were judged as they would be now count for it."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from functools import lru_cache

from judge.core.policy.bearing import settings_for
from judge.core.policy.policy_file import parse_policy
from judge.gateway.analysis import cubes
from judge.gateway.analysis.counting import Counts, count
from judge.gateway.analysis.scope import Scope
from judge.gateway.config.setup import installation
from judge.gateway.models import PolicyVersion

_NEWEST_VERSIONS = 30


class Settings:
    def __init__(self) -> None:
        row = installation()
        self.scorer_since: datetime | None = row.scorer_since
        self._in_force = row.policy.text
        self._texts = dict(PolicyVersion.objects.order_by("-pk").values_list("pk", "text")[:_NEWEST_VERSIONS])

    def are_as_in(self, version: int, action: str) -> bool:
        return version in self._texts and _judge_alike(self._texts[version], self._in_force, action)

    def since_the_scorer(self, scope: Scope) -> Scope:
        return replace(scope, since=max(filter(None, (scope.since, self.scorer_since)), default=None))


@lru_cache(maxsize=20_000)
def _judge_alike(one: str, other: str, action: str) -> bool:
    return one == other or settings_for(parse_policy(one), action) == settings_for(parse_policy(other), action)


def earned_stops(scope: Scope, outcomes: Iterable[str]) -> defaultdict[tuple[str, str], Counts]:
    """For each agent and action, its steps with these outcomes, by outcome and label."""
    settings, wanted = Settings(), set(outcomes)
    found: defaultdict[tuple[str, str], Counts] = defaultdict(Counter)
    steps = count(cubes.STEPS, settings.since_the_scorer(scope), "agent", "policy")
    for (agent, version, action, _, outcome, label), amount in steps.items():
        if outcome in wanted and settings.are_as_in(version, action):
            found[agent, action][outcome, label] += amount
    return found
