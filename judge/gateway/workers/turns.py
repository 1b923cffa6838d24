"""Which waiting case is next: within a tier and a mode, agents take turns, and each agent's oldest goes first."""

from dataclasses import dataclass
from datetime import timedelta

from django.utils import timezone

from judge.core.vocabulary import Mode, Tier
from judge.gateway.storage.prepared_sql import fetch, moment

# The first condition is that of the index action_turns, word for word, or SQLite would not use it.
# The order is the index's too, so a look costs the same however many cases wait.
_FIRST = """
    SELECT id, agent, policy_id FROM gateway_action
    WHERE NOT (waiting_on IN ('', 'human')) AND waiting_on = %s AND mode = %s AND agent {comparison} %s
    AND deadline > %s AND (leased_until IS NULL OR leased_until < %s) AND decides_at IS NULL
    ORDER BY agent, deadline LIMIT 1
"""


@dataclass(frozen=True)
class WaitingCase:
    review_id: int
    agent: str
    policy_version: int


def next_case(tier: Tier, mode: Mode, *, after: str, needs: timedelta) -> WaitingCase | None:
    """`after` is the agent that had the last turn, and `needs` the time that a verdict may take."""

    def first(comparison: str, agent: str, time_left: timedelta = timedelta()) -> WaitingCase | None:
        now = timezone.now()
        values = [tier.value, mode.value, agent, moment(now + time_left), moment(now)]
        rows = fetch(_FIRST.format(comparison=comparison), values)
        return WaitingCase(*rows[0]) if rows else None

    if (oldest := first(">=", "")) is None:
        return None
    if after:
        oldest = first(">", after) or oldest
    # In a long overload the oldest case is always about to expire. Judging those would give no verdict in time.
    return first("=", oldest.agent, needs) or oldest
