"""Which waiting case is next: within a tier and a mode, agents take turns, and each agent's oldest goes first."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from django.utils import timezone

from judge.core.vocabulary import Mode, Tier
from judge.gateway.storage.prepared_sql import fetch, moment

# The first free case past a place in the index action_turns, so a look costs the same however many cases wait.
# The first condition is the index's, word for word, or SQLite would not use it. With a plain `waiting_on = 'deep'`,
# PostgreSQL would take another index and sort the whole backlog, until its statistics had caught up.
_FIRST_PAST = """
    SELECT mode, waiting_on, id, agent, policy_id, run_key FROM gateway_action
    WHERE NOT (waiting_on IN ('', 'human')) AND (mode, waiting_on, agent, deadline) > (%s, %s, %s, %s)
    AND deadline > %s AND (leased_until IS NULL OR leased_until < %s) AND decides_at IS NULL
    ORDER BY mode, waiting_on, agent, deadline LIMIT 1
"""
_END_OF_TIME = datetime(9999, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class WaitingCase:
    review_id: int
    agent: str
    policy_version: int
    run_key: str


def next_case(tier: Tier, mode: Mode, *, after: str, needs: timedelta) -> WaitingCase | None:
    """`after` is the agent that had the last turn, and `needs` the time that a verdict may take."""
    now = timezone.now()

    def first_past(agent: str, deadline: datetime) -> WaitingCase | None:
        rows = fetch(_FIRST_PAST, [mode.value, tier.value, agent, moment(deadline), moment(now), moment(now)])
        return WaitingCase(*rows[0][2:]) if rows and rows[0][:2] == (mode, tier) else None

    if (oldest := first_past("", now)) is None:
        return None
    oldest = first_past(after, _END_OF_TIME) or oldest
    # In a long overload the oldest case is always about to expire. Judging those would give no verdict in time.
    in_time = first_past(oldest.agent, now + needs)
    return in_time if in_time and in_time.agent == oldest.agent else oldest
