"""A run's stored steps, read for the judge."""

from collections import Counter
from datetime import datetime
from itertools import takewhile
from typing import Any

from judge.core.memory import STEPS_FOR_RULES, Memory
from judge.core.recall import RECALLED_STEPS, PastStep
from judge.core.vocabulary import Point, Verdict
from judge.gateway.intake import ledger
from judge.gateway.intake.step_bodies import Matters, Row, read_steps
from judge.gateway.models.fields import from_storable
from judge.gateway.storage.prepared_sql import fetch

# How many characters of long steps are read whole: for the checks, and for a rule.
_ROOM_FOR_A_READ, _ROOM_FOR_CHECKS = 100_000, 1_000_000
_ROOM_FOR_RULES = 4_000_000
_AFTER_ALL = 2**63 - 1

_IS_KEPT = "EXISTS (SELECT 1 FROM gateway_payload WHERE action_id = gateway_action.id)"
_NEWEST = f"""
    SELECT id, uid, run_id, verdict, edits, {_IS_KEPT} FROM gateway_action
    WHERE {{}} AND id < %s ORDER BY id DESC LIMIT %s
"""
_OF_RUN = _NEWEST.format("run_id = %s")
_KEPT = _NEWEST.format(f"run_id = %s AND {_IS_KEPT}")
_WITH_CONTEXT = _NEWEST.format(f"run_id = %s AND has_context AND {_IS_KEPT}")
_DELEGATED = _NEWEST.format("root_run_id = %s AND parent_id IS NOT NULL AND COALESCE(run_id, 0) != %s")
_CALLS_MADE = f"""
    SELECT name, COUNT(DISTINCT call_mac) FROM gateway_action WHERE run_id = %s AND id < %s
    AND point = '{Point.BEFORE_TOOL_CALL}' AND verdict IN ('{Verdict.ALLOW}', '{Verdict.EDIT}') GROUP BY name
"""


class StoredMemory(Memory):
    """For a step that is stored already, `review_id` is its own, and later steps are left out."""

    def __init__(
        self, run_id: int | None, root_run_id: int | None, review_id: int | None = None, *, sees_quotas: bool = True
    ) -> None:
        self._run_id, self._root_run_id, self._review_id = run_id, root_run_id, review_id
        self._before = review_id or _AFTER_ALL
        self._sees_quotas = sees_quotas
        self._used: dict[str, float] = {}

    def recent_steps(self, matters: Matters | None = None, *, for_a_read: bool = False) -> list[PastStep]:
        """What the checks read: the latest steps that are not erased, and the last context before those."""
        rows = _rows(_KEPT, self._run_id, self._before, RECALLED_STEPS)
        if len(rows) == RECALLED_STEPS:
            rows += _rows(_WITH_CONTEXT, self._run_id, rows[-1].id, 1)
        return read_steps(rows, _ROOM_FOR_A_READ if for_a_read else _ROOM_FOR_CHECKS, matters=matters)[0]

    def steps(self) -> tuple[list[PastStep], bool]:
        if self._run_id is None:
            return [], True
        return _unbroken(_rows(_OF_RUN, self._run_id, self._before, STEPS_FOR_RULES + 1), is_one_run=True)

    def delegated_steps(self) -> tuple[list[PastStep], bool]:
        if self._root_run_id is None:
            return [], True
        rows = _rows(_DELEGATED, self._root_run_id, self._run_id or -1, self._before, STEPS_FOR_RULES + 1)
        return _unbroken(rows, is_one_run=False)

    def calls_made(self) -> Counter[str]:
        counts = fetch(_CALLS_MADE, [self._run_id, self._before]) if self._run_id else []
        return Counter({from_storable(name): count for name, count in counts})

    def used(self, account: str, since: datetime) -> float:
        """The same each time, so that the transaction which stores the step can tell what its judgement rested on."""
        if account not in self._used:
            self._used[account] = ledger.used(account, since, self._review_id) if self._sees_quotas else 0.0
        return self._used[account]


def _rows(sql: str, *parameters: Any) -> list[Row]:
    return [Row(*row) for row in fetch(sql, parameters)]


def _unbroken(newest_first: list[Row], *, is_one_run: bool) -> tuple[list[PastStep], bool]:
    unbroken = list(takewhile(lambda row: row.is_kept, newest_first[:STEPS_FOR_RULES]))
    steps, has_all = read_steps(unbroken, _ROOM_FOR_RULES, is_one_run=is_one_run)
    return steps, has_all and len(unbroken) == len(newest_first)
