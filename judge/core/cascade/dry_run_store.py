"""What a dry run remembers. It is a nameless SQLite file, so memory stays flat however many runs there are."""

import json
import pickle
import sqlite3
import weakref
from collections import Counter
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from judge.core.case import RunTotals
from judge.core.memory import STEPS_FOR_RULES, Memory
from judge.core.parsing.strict_json import as_text
from judge.core.policy.quotas import Charge
from judge.core.recall import RECALLED_STEPS, PastStep
from judge.core.shortening import short_result

_SCHEMA = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE steps (number INTEGER PRIMARY KEY, run, root, call_id, call, action, allowed, has_messages,
        has_context, place, short_body, body);
    CREATE INDEX of_run ON steps (run, number);
    CREATE INDEX with_context ON steps (run, number) WHERE has_context;
    CREATE INDEX allowed_calls ON steps (run, action, call, number) WHERE allowed AND call IS NOT NULL;
    CREATE INDEX delegated ON steps (root, number) WHERE root IS NOT NULL;
    CREATE INDEX parents ON steps (call_id, number) WHERE call_id IS NOT NULL;
    CREATE TABLE contexts (number INTEGER PRIMARY KEY, context);
    CREATE TABLE runs (run PRIMARY KEY, totals) WITHOUT ROWID;
    CREATE TABLE charges (account, at, amount);
    CREATE INDEX of_account ON charges (account, at, amount);
    CREATE TABLE charged (call PRIMARY KEY) WITHOUT ROWID;
    BEGIN;
"""
_CONTEXT = ("messages", "tools")
_LONG_RESULT = 100_000


@dataclass(frozen=True)
class Place:
    """Where a step stood. With its request, that is enough to make its case again."""

    number: int
    run: str
    # The run whose budgets it shares: its own, unless it was delegated.
    root: str
    parent: int | None
    totals: RunTotals
    now: datetime


class Store:
    """Names are kept as JSON, since SQLite refuses a lone surrogate."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("", isolation_level=None, check_same_thread=False)
        self._database.executescript(_SCHEMA)
        weakref.finalize(self, self._database.close)

    def rows(self, sql: str, *values: Any) -> list[Any]:
        return self._database.execute(sql, values).fetchall()

    def add(self, place: Place, step: PastStep, call: str | None, parent_name: str) -> None:
        """`call` tells one call from another. Later steps can name this one by `parent_name`, if it has one."""
        body = {key: value for key, value in step.body.items() if key not in _CONTEXT}
        has_messages = bool(step.body.get("messages"))
        self.rows(
            "INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            place.number,
            place.run,
            None if place.parent is None else place.root,
            json.dumps(parent_name) if parent_name else None,
            call,
            json.dumps(body.get("action")),
            step.allowed,
            has_messages,
            has_messages or bool(body.get("context_summary")),
            pickle.dumps(place),
            _shortened(body),
            pickle.dumps(body),
        )
        if context := {key: step.body[key] for key in _CONTEXT if key in step.body}:
            self.rows("INSERT INTO contexts VALUES (?, ?)", place.number, pickle.dumps(context))

    def step(self, number: int) -> tuple[Place, dict[str, Any]]:
        ((place, body),) = self.rows("SELECT place, body FROM steps WHERE number = ?", number)
        return pickle.loads(place), pickle.loads(body) | self._context(number)

    def parent_named(self, call_id: str) -> Place | None:
        found = self.rows("SELECT place FROM steps WHERE call_id = ? ORDER BY number DESC LIMIT 1", json.dumps(call_id))
        return pickle.loads(found[0][0]) if found else None

    def as_steps(self, newest_first: list[Any]) -> list[PastStep]:
        """Only the latest conversation is ever read, so the others stay on the disk."""
        latest = next((number for number, has_messages, _, _ in newest_first if has_messages), None)
        steps = []
        for number, _, allowed, body in reversed(newest_first):
            context = self._context(number) if number == latest else {}
            steps.append(PastStep(pickle.loads(body) | context, bool(allowed)))
        return steps

    def _context(self, number: int) -> dict[str, Any]:
        found = self.rows("SELECT context FROM contexts WHERE number = ?", number)
        return pickle.loads(found[0][0]) if found else {}

    def totals(self, run: str) -> RunTotals:
        found = self.rows("SELECT totals FROM runs WHERE run = ?", run)
        return pickle.loads(found[0][0]) if found else RunTotals()

    def spend(self, run: str, calls: int, money: float, denials: int = 0) -> RunTotals:
        old = self.totals(run)
        new = replace(old, steps=old.steps + calls, money=old.money + money, denials=old.denials + denials)
        self.rows("REPLACE INTO runs VALUES (?, ?)", run, pickle.dumps(new))
        return new

    def charge(self, call: str, charges: list[Charge], now: datetime) -> None:
        self.rows("REPLACE INTO charged VALUES (?)", call)
        for charge in charges:
            self.rows("INSERT INTO charges VALUES (?, ?, ?)", charge.account, now.timestamp(), charge.amount)

    def was_charged(self, call: str) -> bool:
        return bool(self.rows("SELECT 1 FROM charged WHERE call = ?", call))


class RunSoFar(Memory):
    """What came before one step."""

    def __init__(self, store: Store, place: Place) -> None:
        self._store, self._place = store, place

    def recent_steps(self, *, shortened: bool = False) -> list[PastStep]:
        """The latest, and the last context before those. `shortened` leaves out the middle of long results."""
        body = "coalesce(short_body, body)" if shortened else "body"
        rows = self._newest(RECALLED_STEPS, self._place.number, "run = ?", self._place.run, body=body)
        if len(rows) == RECALLED_STEPS:
            rows += self._newest(1, rows[-1][0], "run = ? AND has_context", self._place.run, body=body)
        return self._store.as_steps(rows)

    def steps(self) -> tuple[list[PastStep], bool]:
        return self._for_rules("run = ?", self._place.run)

    def delegated_steps(self) -> tuple[list[PastStep], bool]:
        return self._for_rules("root = ? AND run != ?", self._place.root, self._place.run)

    def calls_made(self) -> Counter[str]:
        rows = self._store.rows(
            "SELECT action, count(DISTINCT call) FROM steps INDEXED BY allowed_calls "
            "WHERE run = ? AND number < ? AND allowed AND call IS NOT NULL GROUP BY action",
            self._place.run,
            self._place.number,
        )
        return Counter({json.loads(action): count for action, count in rows})

    def used(self, account: str, since: datetime) -> float:
        sql = "SELECT total(amount) FROM charges WHERE account = ? AND at > ?"
        return float(self._store.rows(sql, account, since.timestamp())[0][0])

    def _for_rules(self, condition: str, *values: str) -> tuple[list[PastStep], bool]:
        rows = self._newest(STEPS_FOR_RULES + 1, self._place.number, condition, *values)
        return self._store.as_steps(rows[:STEPS_FOR_RULES]), len(rows) <= STEPS_FOR_RULES

    def _newest(self, most: int, before: int, condition: str, *values: str, body: str = "body") -> list[Any]:
        columns = f"number, has_messages, allowed, {body}"
        sql = f"SELECT {columns} FROM steps WHERE {condition} AND number < ? ORDER BY number DESC LIMIT ?"
        return self._store.rows(sql, *values, before, most)


def _shortened(body: dict[str, Any]) -> bytes | None:
    result = as_text(body.get("result"))
    if len(result) <= _LONG_RESULT:
        return None
    return pickle.dumps({**body, "result": short_result(result, body.get("action") or "")})
