"""The waiting spans of one trace: which are judged now, in what order, and in which run."""

import logging
from collections.abc import Iterator
from datetime import timedelta
from itertools import takewhile

from django.db.models import F
from django.utils import timezone

from judge.core.parsing.spans.content import Content, Kind
from judge.core.parsing.spans.sightings import Sighting, sightings_in
from judge.gateway.config.setup import Setup
from judge.gateway.models import Tag
from judge.gateway.models.traces import ReceivedSpan, SpanSender, TracedStep
from judge.gateway.storage import outages, prepared_sql
from judge.gateway.traces import run_keys
from judge.gateway.traces.matching import Matcher
from judge.gateway.traces.receiving import SETTLING
from judge.gateway.traces.sealing import unseal
from judge.gateway.traces.submitting import submit_unjudged

logger = logging.getLogger(__name__)

# How long a span waits for others that would give it context. An SDK sends a batch every five seconds.
PATIENCE = timedelta(seconds=6)
_ASKING = (Kind.AGENT, Kind.PROMPT)
_SEALED = "SELECT sealed FROM gateway_receivedspan WHERE id = %s AND sealed IS NOT NULL"
_DONE = "UPDATE gateway_receivedspan SET due_at = NULL, sealed = NULL WHERE id = %s"


class Trace:
    def __init__(self, agent: str, trace_id: str, setup: Setup) -> None:
        self._agent, self._id, self._setup = agent, trace_id, setup
        self._rows = ReceivedSpan.objects.filter(agent=agent, trace_id=trace_id)
        self._spans = {span.span_id: span for span in self._rows.defer("sealed").order_by("started", "kind", "size")}
        self._asking = [span for span in self._spans.values() if span.due_at and span.kind in _ASKING]
        self._session = next((span.session for span in self._spans.values() if span.session), "")
        self._metadata = {key: value for span in reversed(self._spans.values()) for key, value in span.metadata.items()}
        steps = TracedStep.objects.filter(agent=agent, trace_id=trace_id)
        self._first_run_key: str = steps.order_by("pk").values_list("run_key", flat=True).first() or ""

    def judge(self) -> Iterator[None]:
        """Yields between steps. The spans that are left are looked at when another comes, or their time is up."""
        waiting = [span for span in self._spans.values() if span.due_at]
        may_get_a_session = not self._session and all(span.parent_id for span in self._spans.values())
        if not may_get_a_session or any(map(_has_waited, waiting)):
            self._tag_earlier_steps(waiting)
            yield from self._judge_in_order(waiting)
        if left := [span for span in waiting if span.due_at]:
            due_at = max(timezone.now() + SETTLING, min(span.arrived_at for span in left) + PATIENCE)
            with prepared_sql.writing():
                self._rows.filter(pk__in=[span.pk for span in left]).exclude(due_at=None).update(due_at=due_at)

    def _judge_in_order(self, waiting: list[ReceivedSpan]) -> Iterator[None]:
        """A model's span has the best context. The others add a step only when they have waited for one in vain."""
        for span in waiting:
            if span.kind not in _ASKING:
                yield from self._judge_span(span, may_add=span.kind == Kind.MODEL)
        tools = [span for span in waiting if span.due_at and span.kind == Kind.TOOL]
        for span in takewhile(_has_waited, tools):
            yield from self._judge_span(span, may_add=True)
        if not any(span.due_at for span in tools):
            for span in filter(_has_waited, self._asking):
                yield from self._judge_span(span, may_add=True)

    def _judge_span(self, span: ReceivedSpan, *, may_add: bool) -> Iterator[None]:
        try:
            if content := _content_of(span):
                sightings = self._in_context(span, content) if may_add else sightings_in(content, "")
                matcher = Matcher(span, self._run_key_of(span), sightings, may_guess=may_add)
                if matcher.unknown and not may_add:
                    yield
                    return
                matched = matcher.save()
                self._first_run_key = self._first_run_key or (matcher.run_key if matched else "")
                yield from submit_unjudged(self._agent, matched, self._metadata_of(span), self._setup)
        except Exception as error:
            if outages.is_outage(error):
                raise
            # It would fail again, and hold up every span behind it.
            logger.exception("Span %s of trace %s could not be judged.", span.span_id, self._id)
            SpanSender.objects.filter(agent=self._agent).update(failed=F("failed") + 1)
        with prepared_sql.writing():
            prepared_sql.write(_DONE, [span.pk])
        span.due_at = None
        yield

    def _in_context(self, span: ReceivedSpan, content: Content) -> list[Sighting]:
        """With no model's reply, the first tool is given the dialogue, and what follows it the run's stored steps."""
        if span.kind not in (Kind.TOOL, Kind.AGENT):
            return sightings_in(content)
        asking = span if span.kind == Kind.AGENT else self._asking_for(span)
        if not (asking and (asked := _content_of(asking))):
            return sightings_in(content, "")
        if len(asked.inputs) < 2:  # a lone request may follow earlier turns of its session
            return sightings_in(content, asked.request)
        since = (each for each in reversed(self._spans.values()) if each.started >= asking.started)
        if not (last := next((each for each in since if each.kind == Kind.TOOL and not each.due_at), None)):
            return sightings_in(content if asking is span else content.after(asked))
        has_been_given = self._asking_for(last) is asking and last.arrived_at + PATIENCE > asking.arrived_at
        return sightings_in(content, "" if has_been_given else asked.request)

    def _asking_for(self, tool: ReceivedSpan) -> ReceivedSpan | None:
        """The model's prompt before it, or else the agent's span above it."""
        prompts = [span for span in self._asking if span.kind == Kind.PROMPT and span.started <= tool.started]
        agents = [span for span in self._asking if span.kind == Kind.AGENT]
        parents = [span for span in agents if span.span_id == tool.parent_id]
        return next(iter(prompts[-1:] + parents + agents), None)

    def _run_key_of(self, span: ReceivedSpan) -> str:
        """A session that is named only after the first steps were judged does not split their trace in two."""
        parent, own = self._spans.get(span.parent_id, span), run_keys.of_trace(self._id)
        if self._first_run_key == own:
            return span.session or own
        return span.session or parent.session or self._session or self._first_run_key or own

    def _metadata_of(self, span: ReceivedSpan) -> dict[str, str]:
        parent = self._spans.get(span.parent_id, span)
        return {**self._metadata, **parent.metadata, **span.metadata, "trace_id": self._id}

    def _tag_earlier_steps(self, waiting: list[ReceivedSpan]) -> None:
        """The root comes last, and may be the first to name the customer by whom they must be found and erased."""
        known = {key for span in self._spans.values() if not span.due_at for key in span.metadata}
        news = {key for span in waiting for key in span.metadata} - known
        for key in news if self._first_run_key else ():
            untagged = Tag.objects.filter(key="trace_id", value=self._id).exclude(review__tags__key=key)
            # With the agent among the conditions, SQLite would walk all of its steps.
            own = [pk for pk, agent in untagged.values_list("review", "review__agent") if agent == self._agent]
            with prepared_sql.writing():
                prepared_sql.insert(Tag, *({"review_id": pk, "key": key, "value": self._metadata[key]} for pk in own))


def _has_waited(span: ReceivedSpan) -> bool:
    return span.arrived_at + PATIENCE <= timezone.now()


def _content_of(span: ReceivedSpan) -> Content | None:
    """It is read at the last moment, since it may have been erased."""
    found = prepared_sql.fetch(_SEALED, [span.pk])
    return unseal(found[0][0]) if found else None
