"""Deleting what is kept of spans: when it is old, or when a customer asks."""

from collections import defaultdict
from datetime import timedelta

from django.utils import timezone

from judge.core.parsing.fields import MAX_NAME
from judge.core.policy import Policy
from judge.gateway.models.traces import ReceivedSpan
from judge.gateway.storage import housekeeping, prepared_sql
from judge.gateway.storage.secrets import new_masker

_MOST_DAYS = 1
_BATCH = 500


def forget_old(policy: Policy) -> None:
    age = timedelta(days=min(policy.retention.days or _MOST_DAYS, _MOST_DAYS))
    old = ReceivedSpan.objects.filter(arrived_at__lt=timezone.now() - age, due_at=None)
    housekeeping.delete_in_batches(old, _BATCH)


def spans_of(key: str, value: str) -> list[ReceivedSpan]:
    """The spans with this metadata, and those of their traces and sessions that name nobody else under the key."""
    ((key, value),) = new_masker().request({"metadata": {key[:MAX_NAME]: value[:MAX_NAME]}})["metadata"].items()
    naming = ReceivedSpan.objects.exclude(metadata={}).values_list("agent", "trace_id", "session", "metadata")
    sessions, named = defaultdict(set), defaultdict(set)
    for agent, trace_id, session, metadata in naming.iterator():
        if key in metadata:
            named[agent, trace_id].add(metadata[key])
        if session:
            sessions[agent, session].add((agent, trace_id))
    traces = {trace for trace, values in named.items() if value in values}
    traces |= {trace for own in sessions.values() if own & traces for trace in own if trace not in named}
    spans = ReceivedSpan.objects.defer("sealed")
    found = (span for agent, trace_id in traces for span in spans.filter(agent=agent, trace_id=trace_id))
    return [span for span in found if span.metadata.get(key, value) == value]


def count_waiting(spans: list[ReceivedSpan]) -> int:
    return sum(bool(span.due_at and span.kind) for span in spans)


def erase_spans(spans: list[ReceivedSpan]) -> None:
    """Their ids stay, so that one which is sent again is passed over."""
    for start in range(0, len(spans), _BATCH):
        rows = ReceivedSpan.objects.filter(pk__in=[span.pk for span in spans[start : start + _BATCH]])
        with prepared_sql.writing():
            rows.update(sealed=None, due_at=None, metadata={})
