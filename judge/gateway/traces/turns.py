"""Working off the waiting spans: agents take turns, and each agent's oldest trace goes first."""

import logging
import time
from collections.abc import Generator, Iterator
from contextlib import closing
from datetime import timedelta

from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone

from judge.gateway.config.setup import current_setup
from judge.gateway.models.traces import ReceivedSpan, SpanSender
from judge.gateway.storage import housekeeping, prepared_sql
from judge.gateway.traces.judging import Trace

logger = logging.getLogger(__name__)

_MOST_ATTEMPTS = 3
_LEASE = timedelta(seconds=housekeeping.SECONDS_PER_TURN + 4)
_SPANS_PER_LEASE = 100
_SECONDS_PER_BATCH = 0.1


def judge_waiting() -> None:
    """For one turn. The work may stop after any step, and is taken up from the database."""
    if not _next_agent():
        return

    def batch() -> bool:
        ends = time.monotonic() + _SECONDS_PER_BATCH
        return any(time.monotonic() > ends for _ in work)

    with closing(_work()) as work:
        housekeeping.take_turn(batch)


def _work() -> Generator[None, None, None]:
    while agent := _next_agent():
        sender, now = SpanSender.objects.filter(agent=agent), timezone.now()
        with prepared_sql.writing():
            if not sender.filter(leased_until__lte=now).update(leased_until=now + _LEASE, attempts=F("attempts") + 1):
                continue
        try:
            yield from _judge_oldest(sender.get())
        finally:
            with prepared_sql.writing():
                sender.update(leased_until=timezone.now(), attempts=0)


def _judge_oldest(sender: SpanSender) -> Iterator[None]:
    due, setup = _due().filter(agent=sender.agent).order_by("started"), current_setup()
    trace_ids = list(dict.fromkeys(due.values_list("trace_id", flat=True)[:_SPANS_PER_LEASE]))
    if trace_ids and sender.attempts > _MOST_ATTEMPTS:
        _give_up(sender.agent, trace_ids.pop(0))
    for trace_id in trace_ids:
        yield from Trace(sender.agent, trace_id, setup).judge()
        yield


def _give_up(agent: str, trace_id: str) -> None:
    """A span that takes its worker down, as a crash in native code can, must not do so for ever."""
    logger.error("Trace %s is not judged: %s workers in turn stopped at it.", trace_id, _MOST_ATTEMPTS)
    with prepared_sql.writing():
        count = _due().filter(agent=agent, trace_id=trace_id).update(due_at=None, sealed=None)
        SpanSender.objects.filter(agent=agent).update(failed=F("failed") + count)


def _next_agent() -> str | None:
    free = SpanSender.objects.filter(Exists(_due().filter(agent=OuterRef("agent"))), leased_until__lte=timezone.now())
    return free.order_by("leased_until").values_list("agent", flat=True).first()


def _due() -> QuerySet[ReceivedSpan]:
    return ReceivedSpan.objects.filter(due_at__isnull=False, due_at__lte=timezone.now())
