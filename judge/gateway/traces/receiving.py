"""Putting exported spans in the queue. They are stored before their sender is answered."""

import time
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django.db.models import Count, F, Sum
from django.utils import timezone

from judge.core.parsing.spans.span import Span
from judge.gateway.models import ApiKey
from judge.gateway.models.fields import json_text, to_storable
from judge.gateway.models.traces import ReceivedSpan, SpanSender
from judge.gateway.storage import prepared_sql
from judge.gateway.storage.secrets import new_masker
from judge.gateway.traces import run_keys
from judge.gateway.traces.sealing import seal

# Spans that were sent at about the same time are judged together, whichever came first.
SETTLING = timedelta(seconds=1)
MOST_WAITING, MOST_BYTES_WAITING = 50_000, 500 * 2**20
# Live agents wait for SQLite's write lock, so it is held for a millisecond or two, and then left free.
_ROWS_AT_ONCE, _BYTES_AT_ONCE, _SECONDS_BETWEEN = 50, 2**18, 0.005
_INSERT = """
    INSERT INTO gateway_receivedspan
    (agent, trace_id, span_id, parent_id, started, session, metadata, arrived_at, due_at, kind, size, sealed)
    VALUES {} ON CONFLICT DO NOTHING RETURNING due_at
"""


def is_backlog_full(agent: str) -> bool:
    waiting = ReceivedSpan.objects.filter(agent=agent, due_at__isnull=False)
    totals = waiting.aggregate(count=Count("*"), bytes=Sum("size", default=0))
    return bool(totals["count"] >= MOST_WAITING or totals["bytes"] >= MOST_BYTES_WAITING)


def receive(key: ApiKey, spans: list[Span]) -> None:
    """A span that has come before is passed over, so a batch that was cut short can be sent again."""
    if not spans:
        return
    with prepared_sql.writing():
        SpanSender.objects.bulk_create([SpanSender(key.name)], ignore_conflicts=True)
        ApiKey.objects.filter(pk=key.pk).update(last_used_at=timezone.now())
    for rows in _portions(key.name, sorted(spans, key=lambda span: (span.started, span.trace_id, span.span_id))):
        time.sleep(_SECONDS_BETWEEN)
        _store(key.name, rows)


def _portions(agent: str, spans: list[Span]) -> Iterator[list[list[Any]]]:
    rows, size = [], 0
    for span in spans:
        sealed = seal(span.content) if span.content else None
        rows.append(_row(agent, span, sealed))
        size += len(sealed or "")
        if len(rows) == _ROWS_AT_ONCE or size > _BYTES_AT_ONCE or span is spans[-1]:
            yield rows
            rows, size = [], 0


def _row(agent: str, span: Span, sealed: str | None) -> list[Any]:
    now = timezone.now()
    metadata = new_masker().request({"metadata": span.metadata})["metadata"]
    return [
        *(agent, span.trace_id, span.span_id, span.parent_id, min(span.started, 2**63 - 1)),
        to_storable(span.session and run_keys.of_session(span.session)),
        json_text(metadata),
        prepared_sql.moment(now),
        None if span.lacks_content else prepared_sql.moment(now + SETTLING),
        *(span.content.kind.value if span.content else "", len(sealed or ""), sealed),
    ]


def _store(agent: str, rows: list[list[Any]]) -> None:
    sql = _INSERT.format(", ".join([f"({', '.join(['%s'] * len(rows[0]))})"] * len(rows)))
    with prepared_sql.writing():
        stored = prepared_sql.fetch(sql, [value for row in rows for value in row])
        if count := stored.count((None,)):  # only a span without content is never due
            sender = SpanSender.objects.filter(agent=agent)
            sender.update(without_content=F("without_content") + count, last_without_content=timezone.now())
