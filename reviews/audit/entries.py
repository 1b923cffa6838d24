"""Audit events with what they were about, for the page, the API and exports alike."""

import json
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import QuerySet

from judge.core.parsing.merge_patch import apply_patch
from judge.core.vocabulary import Tier, Verdict
from judge.gateway.models import AuditEvent, Review
from judge.gateway.storage.payloads import is_erased, sent_step
from reviews.analysis.spreadsheet import csv_lines

FORMATS = {"csv": "text/csv; charset=utf-8", "jsonl": "application/x-ndjson"}
COLUMNS = (
    *("at", "who", "event", "summary", "review", "agent", "action", "params"),
    *("verdict", "edits", "note", "approval", "redeemed_at", "ran_with"),
)
_BATCH = 100


def with_reviews(events: QuerySet[AuditEvent]) -> QuerySet[AuditEvent]:
    return events.select_related("vote", "review__payload")


def entry(event: AuditEvent) -> dict[str, Any]:
    found = {"at": event.created_at, "who": event.actor, "event": event.kind, "summary": event.summary}
    if (review := event.review) is None:
        return found
    step = None if is_erased(review) else sent_step(review)
    found |= {"review": str(review.uid), "agent": review.agent, "action": review.name}
    found |= {"params": step and step.arguments.sent, **_said(event, review)}
    ran_with = apply_patch(step.params, review.edits or {}) if step and review.redeemed_at else None
    return found | {"approval": review.approval, "redeemed_at": review.redeemed_at, "ran_with": ran_with}


def _said(event: AuditEvent, review: Review) -> dict[str, Any]:
    if vote := getattr(event, "vote", None):
        return {"verdict": vote.verdict, "edits": vote.edits, "note": vote.note}
    # A decision from before votes were kept. Only the closing one left its note.
    if event.kind == "decision" and (closing := review.verdicts.filter(tier=Tier.HUMAN, author=event.actor).first()):
        return {"verdict": closing.verdict, "edits": review.edits, "note": closing.reason}
    return {"verdict": Verdict.DENY.value if event.kind == "expiry" else None, "edits": None, "note": ""}


def exported(events: QuerySet[AuditEvent], kind: str) -> Iterator[str]:
    """The oldest first, a line at a time."""
    entries = map(entry, _in_batches(events))
    if kind == "jsonl":
        return (json.dumps(each, cls=DjangoJSONEncoder) + "\n" for each in entries)
    return csv_lines(COLUMNS, ([_flat(each.get(column)) for column in COLUMNS] for each in entries))


def _in_batches(events: QuerySet[AuditEvent]) -> Iterator[AuditEvent]:
    """Each batch is a query of its own, so no cursor stays open while a slow reader catches up."""
    reached = 0
    while batch := list(with_reviews(events).filter(pk__gt=reached).order_by("pk")[:_BATCH]):
        yield from batch
        reached = batch[-1].pk


def _flat(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat(timespec="seconds")
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict) else value
