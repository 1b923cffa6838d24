"""Telling the log, and OpenTelemetry if it is set up, about each review."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

from judge.core.review_context import current_review
from judge.core.signals import Signal
from judge.gateway.models import Review

if TYPE_CHECKING:
    from opentelemetry.logs import Logger

logger = logging.getLogger("holdshort.reviews")

_ENDPOINTS = ("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_LOGS_ENDPOINT")


@contextmanager
def about(review: Review) -> Iterator[None]:
    """Whatever is logged inside the block carries the review's id."""
    token = current_review.set(str(review.uid))
    try:
        yield
    finally:
        current_review.reset(token)


def announce(review: Review, signals: Sequence[Signal] = ()) -> None:
    """Call it once a review's new state is stored, with the signals that are new."""
    if logger.isEnabledFor(logging.INFO):
        names = ("agent", "point", "mode", "verdict", "would_verdict", "tier", "risk")
        fields = {
            "action": review.name,
            "run_id": review.run_key or None,
            **{name: getattr(review, name) for name in names},
        }
        with about(review):
            logger.info("%s by %s", review.verdict, review.tier, extra={"fields": fields})
    if events := _event_logger():
        _emit(events, review, signals)


def wants_events() -> bool:
    return any(map(os.environ.get, _ENDPOINTS))


def _emit(events: "Logger", review: Review, signals: Sequence[Signal]) -> None:
    shared = {
        "gen_ai.agent.name": review.agent,
        "gen_ai.tool.name": review.name,
        "holdshort.review.id": str(review.uid),
        "holdshort.mode": str(review.mode),
        **({"gen_ai.tool.call.id": review.call_id} if review.call_id else {}),
    }
    results = [(each.evaluator, each.risk, each.kind.level, each.reason) for each in signals]
    for name, risk, label, reason in [*results, ("holdshort", review.risk, str(review.verdict), review.reason)]:
        evaluation = {"name": name, "score.value": 1.0 - risk, "score.label": label, "explanation": reason}
        attributes = {f"gen_ai.evaluation.{key}": value for key, value in evaluation.items()}
        events.emit(event_name="gen_ai.evaluation.result", attributes=shared | attributes)


@cache
def _event_logger() -> "Logger | None":
    if not wants_events():
        return None
    try:
        from opentelemetry.exporter.otlp.proto.http.log_exporter import OTLPLogExporter
        from opentelemetry.sdk.logs import LoggerProvider
        from opentelemetry.sdk.logs.export import BatchLogRecordProcessor
        from opentelemetry.sdk.resources import Resource
    except ImportError:
        logger.error('OpenTelemetry needs the extra: run pip install ".[otel]" in a clone.')
        return None
    service = os.environ.get("OTEL_SERVICE_NAME", "holdshort")
    provider = LoggerProvider(Resource.create({"service.name": service}))
    provider.add_log_record_processor(BatchLogRecordProcessor(OTLPLogExporter()))
    return provider.get_logger("holdshort")
