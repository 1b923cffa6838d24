"""What `analysis/scope.html` needs to offer a period, an agent and a policy version."""

from collections.abc import Mapping
from typing import Any

from judge.gateway.analysis import cubes
from judge.gateway.analysis.counting import count
from judge.gateway.analysis.scope import EVERYTHING, Scope
from judge.gateway.models import PolicyVersion

_PERIODS = {"1": "Today", "7": "7 days", "30": "30 days", "90": "90 days", "all": "All time"}
_NEWEST_VERSIONS = 100


def scope_bar(scope: Scope, query: Mapping[str, str], *, default_days: str = "all") -> dict[str, Any]:
    agents = {agent for (agent,) in count(cubes.AGENTS, EVERYTHING)}
    versions = set(PolicyVersion.objects.order_by("-pk").values_list("pk", flat=True)[:_NEWEST_VERSIONS])
    dated = bool(query.get("since") or query.get("until"))
    return {
        "scope": scope,
        "any_steps": bool(agents),
        "agents": sorted(agents | {scope.agent} - {""}),
        "versions": sorted(versions | ({scope.policy} if scope.policy else set()), reverse=True),
        "periods": _PERIODS,
        "days": "" if dated else query.get("days") or default_days,
        "kept": [(key, value) for key, value in query.items() if key not in _OWN_FIELDS],
    }


_OWN_FIELDS = ("agent", "policy", "since", "until", "days", "q", "before")
