"""What `analysis/scope.html` needs to offer a period, an agent and a policy version."""

from collections.abc import Mapping
from typing import Any

from judge.gateway.analysis import cubes
from judge.gateway.analysis.counting import count, summed
from judge.gateway.analysis.scope import EVERYTHING, Scope
from judge.gateway.models import PolicyVersion

_PERIODS = {"1": "Today", "7": "7 days", "30": "30 days", "90": "90 days", "all": "All time"}
_NEWEST_VERSIONS = 100
_BUSIEST_ACTIONS = 200


def scope_bar(scope: Scope, query: Mapping[str, str], *, default_days: str = "all") -> dict[str, Any]:
    agents = {agent for (agent,) in count(cubes.AGENTS, EVERYTHING)}
    versions = set(PolicyVersion.objects.order_by("-pk").values_list("pk", flat=True)[:_NEWEST_VERSIONS])
    dated = bool(query.get("since") or query.get("until"))
    return {
        "scope": scope,
        "any_steps": bool(agents),
        "agents": sorted(agents | {scope.agent} - {""}),
        "versions": sorted(versions | ({scope.policy} if scope.policy else set()), reverse=True),
        "narrowed": bool(dated or scope.agent or scope.policy),
        "periods": _PERIODS,
        "days": "" if dated else query.get("days") or default_days,
        "kept": [(key, value) for key, value in query.items() if key not in _OWN_FIELDS],
    }


def action_choices(scope: Scope) -> list[str]:
    """As `actions`, these give the bar a menu of actions too."""
    busiest = summed(count(cubes.STEPS, EVERYTHING), 0).most_common(_BUSIEST_ACTIONS)
    return sorted({name for name, _ in busiest} | {scope.action} - {""})


_OWN_FIELDS = ("agent", "policy", "since", "until", "days", "q", "before")
