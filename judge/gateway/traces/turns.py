"""Working off the waiting spans: agents take turns, and each agent's oldest trace goes first."""

import time
from collections.abc import Generator, Iterator
from contextlib import closing
from datetime import timedelta

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from judge.gateway.config.setup import current_setup
from judge.gateway.models.traces import ReceivedSpan, SpanSender
from judge.gateway.storage import housekeeping, prepared_sql
from judge.gateway.traces.judging import Trace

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
        sender = SpanSender.objects.filter(agent=agent)
        with prepared_sql.writing():
            if not sender.filter(leased_until__lte=timezone.now()).update(leased_until=timezone.now() + _LEASE):
                continue
        try:
            yield from _judge_oldest(agent)
        finally:
            with prepared_sql.writing():
                sender.update(leased_until=timezone.now())


def _judge_oldest(agent: str) -> Iterator[None]:
    setup = current_setup()
    oldest = _due().filter(agent=agent).order_by("started").values_list("trace_id", flat=True)[:_SPANS_PER_LEASE]
    for trace_id in dict.fromkeys(oldest):
        yield from Trace(agent, trace_id, setup).judge()
        yield


def _next_agent() -> str | None:
    free = SpanSender.objects.filter(Exists(_due().filter(agent=OuterRef("agent"))), leased_until__lte=timezone.now())
    return free.order_by("leased_until").values_list("agent", flat=True).first()


def _due() -> QuerySet[ReceivedSpan]:
    return ReceivedSpan.objects.filter(due_at__isnull=False, due_at__lte=timezone.now())
