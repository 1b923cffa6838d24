"""A run's stored steps, read for the judge."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from itertools import takewhile
from typing import Any

from django.db.models import Count, QuerySet

from judge.core.memory import STEPS_FOR_RULES, Memory
from judge.core.parsing.merge_patch import apply_patch
from judge.core.recall import RECALLED_STEPS, PastStep
from judge.core.request import read_arguments
from judge.core.vocabulary import Point, Verdict
from judge.gateway.intake import ledger
from judge.gateway.models import Review
from judge.gateway.storage.transcripts import joined

_COLUMNS = ("pk", "run", "payload__body", "payload__shared", "verdict", "edits")
_ALLOWED = (Verdict.ALLOW, Verdict.EDIT)


class StoredMemory(Memory):
    """For a step that is stored already, `review_id` is its own, and later steps are left out."""

    def __init__(
        self, run_id: int | None, root_run_id: int | None, review_id: int | None = None, *, sees_quotas: bool = True
    ) -> None:
        self._run_id, self._root_run_id, self._review_id = run_id, root_run_id, review_id
        self._sees_quotas = sees_quotas
        self._used: dict[str, float] = {}

    def earlier(self) -> QuerySet[Review]:
        return self._before_this(Review.objects.filter(run=self._run_id) if self._run_id else Review.objects.none())

    def _before_this(self, steps: QuerySet[Review]) -> QuerySet[Review]:
        return steps.filter(pk__lt=self._review_id) if self._review_id else steps

    def recent_steps(self) -> list[PastStep]:
        """What the checks read: the latest steps that are not erased, and the last context before those."""
        newest_first = self.earlier().filter(payload__isnull=False).order_by("-pk")
        rows = list(newest_first.values_list(*_COLUMNS)[:RECALLED_STEPS])
        if len(rows) == RECALLED_STEPS:
            rows += newest_first.filter(pk__lt=rows[-1][0], has_context=True).values_list(*_COLUMNS)[:1]
        return _as_steps(rows)

    def steps(self) -> tuple[list[PastStep], bool]:
        return _unbroken(self.earlier())

    def delegated_steps(self) -> tuple[list[PastStep], bool]:
        if self._root_run_id is None:
            return [], True
        steps = Review.objects.filter(root_run=self._root_run_id, parent__isnull=False)
        return _unbroken(self._before_this(steps.exclude(run=self._run_id) if self._run_id else steps))

    def calls_made(self) -> Counter[str]:
        calls = self.earlier().filter(point=Point.BEFORE_TOOL_CALL, verdict__in=_ALLOWED)
        return Counter(dict(calls.values_list("name").annotate(Count("call_mac", distinct=True))))

    def used(self, account: str, since: datetime) -> float:
        """The same each time, so that the transaction which stores the step can tell what its judgement rested on."""
        if account not in self._used:
            self._used[account] = ledger.used(account, since, self._review_id) if self._sees_quotas else 0.0
        return self._used[account]


def _unbroken(steps: QuerySet[Review]) -> tuple[list[PastStep], bool]:
    rows = list(steps.order_by("-pk").values_list(*_COLUMNS)[: STEPS_FOR_RULES + 1])
    unbroken = list(takewhile(lambda row: row[2] is not None, rows[:STEPS_FOR_RULES]))
    return _as_steps(unbroken), len(unbroken) == len(rows)


def _as_steps(newest_first: Sequence[tuple[Any, ...]]) -> list[PastStep]:
    # Only the latest stored conversation is read.
    with_messages = (
        pk for pk, _, body, shared, *_ in newest_first if body.get("messages") or "messages" in (shared or ())
    )
    latest = next(with_messages, None)
    steps = []
    for pk, run_id, body, shared, verdict, edits in reversed(newest_first):
        if pk == latest:
            body = joined(body, shared, run_id)
        if edits:
            body = {**body, "action_params": None, "params": apply_patch(read_arguments(body).values, edits)}
        steps.append(PastStep(body, verdict in _ALLOWED))
    return steps
