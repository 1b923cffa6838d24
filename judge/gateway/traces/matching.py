"""Telling whether a span shows a step that another span has shown, so that each is judged once.

Ids do not settle it. They may be missing or reused, and an agent that makes the same call twice has taken two steps.
But a step is made, run and first read by one span each. So a second span from the same side means a second step.
"""

from collections.abc import Iterable
from typing import Any

from django.db.models import Q
from django.utils.crypto import salted_hmac

from judge.core.parsing.spans.sightings import Side, Sighting
from judge.core.parsing.strict_json import canonical, compact
from judge.gateway.models.traces import ReceivedSpan, TracedStep
from judge.gateway.storage import prepared_sql
from judge.gateway.traces import run_keys

_MOST_FROM_ELSEWHERE = 20
_LONGEST_GIVEN_ID = 150
# Providers make up long ids at random. Shorter ones are counted up, and recur in every conversation.
_SHORTEST_UNIQUE_ID = 20
_UPDATE = "UPDATE gateway_tracedstep SET given_id = %s, arguments = %s, fingerprint = %s, seen = %s WHERE id = %s"


class Matcher:
    """Pairs the sightings of one span with steps. No two of them are the same step."""

    def __init__(self, span: ReceivedSpan, run_key: str, sightings: list[Sighting]) -> None:
        self._span, self.run_key = span, run_key
        self._known: dict[int, tuple[Sighting, TracedStep]] = {}
        self._changed: list[TracedStep] = []
        self.unknown: list[Sighting] = []
        in_trace, in_run = Q(agent=span.agent, trace_id=span.trace_id), Q(agent=span.agent, run_key=run_key)
        self._near = list(TracedStep.objects.filter(in_trace | in_run).order_by("pk"))
        for sighting in sightings:
            self._match(sighting)

    def save(self) -> list[tuple[Sighting, TracedStep]]:
        """Stores what has been found out, with a new step for each sighting that is unknown."""
        added, call_ids = [], {step.call_id for step in self._near if step.run_key == self.run_key}
        for sighting in self.unknown:
            step = self._described(sighting)
            step.call_id = sighting.given_id[:_LONGEST_GIVEN_ID]
            if not step.call_id or step.call_id in call_ids:
                step.call_id += f"@{self._span.trace_id[-16:]}.{self._span.span_id}.{min(sighting.steps)}"
            call_ids.add(step.call_id)
            added.append(step)
        if added or self._changed:
            with prepared_sql.writing():
                prepared_sql.insert(TracedStep, *map(vars, added))
                for step in self._changed:
                    prepared_sql.write(
                        _UPDATE, [step.given_id, step.arguments, step.fingerprint, compact(step.seen), step.pk]
                    )
        return [*self._known.values(), *zip(self.unknown, added, strict=True)]

    def _match(self, sighting: Sighting) -> None:
        shown, side = self._described(sighting), sighting.side
        if side is Side.RAN and not sighting.name and self._has_an_answer(shown):
            return  # an agent's span passes its model's answer on, though not always word for word
        step = self._best(self._near, shown, side)
        if step is None or (side is Side.RECALLED and step.fingerprint != shown.fingerprint):
            is_id_unique = len(sighting.given_id) >= _SHORTEST_UNIQUE_ID
            step = self._best([*self._near, *self._elsewhere(shown, is_id_unique)], shown, side)
        if step:
            self._known[step.pk] = sighting, step
            self._note(step, shown)
            # Where each model call is a trace of its own, this is all that makes them one run.
            if side is Side.READ and self.run_key == run_keys.of_trace(shown.trace_id) != step.run_key:
                self.run_key = step.run_key
                self._near += TracedStep.objects.filter(agent=step.agent, run_key=step.run_key).order_by("pk")
        elif sighting.name is not None:
            self.unknown.append(sighting)

    def _has_an_answer(self, shown: TracedStep) -> bool:
        """Other than this span's own, from a turn that was cut short."""
        answers = (step for step in self._near if step.name == shown.name and step.trace_id == shown.trace_id)
        return any(step.seen != shown.seen for step in answers)

    def _described(self, sighting: Sighting) -> TracedStep:
        span, arguments = self._span, sighting.arguments
        pairs = arguments.items() if isinstance(arguments, dict) else [("", arguments)] if arguments else []
        has_messages = sighting.side is not Side.RAN and sighting.name is not None
        return TracedStep(
            agent=span.agent,
            trace_id=span.trace_id,
            run_key=self.run_key,
            name="" if sighting.name is None else self._hash(sighting.name),
            given_id=sighting.given_id and self._hash(sighting.given_id),
            arguments=" ".join(sorted(self._hash(key, _spelled(value)) for key, value in pairs)),
            fingerprint=self._hash(sighting.name, arguments, sighting.request) if has_messages else "",
            seen={}
            if sighting.side is Side.RECALLED
            else {sighting.side: [span.trace_id, span.span_id, span.parent_id]},
        )

    def _hash(self, *values: Any) -> str:
        return salted_hmac("traced steps", canonical([self._span.agent, *values]), algorithm="sha256").hexdigest()[:16]

    def _elsewhere(self, shown: TracedStep, is_id_unique: bool) -> Iterable[TracedStep]:
        """A conversation may go on in another trace, with no session to say so. Then more has to agree."""
        found: list[TracedStep] = []
        for column in ("fingerprint", "given_id"):
            if value := getattr(shown, column):
                found += TracedStep.objects.filter(**{column: value}).order_by("-pk")[:_MOST_FROM_ELSEWHERE]
        for step in found:
            is_alike = step.fingerprint == shown.fingerprint or not (step.fingerprint and shown.fingerprint)
            is_free = all(self._is_free(step, side) for side in shown.seen)
            if (is_alike or is_id_unique) and is_free and not run_keys.are_other_sessions(step.run_key, self.run_key):
                yield step

    def _best(self, steps: Iterable[TracedStep], shown: TracedStep, side: Side) -> TracedStep | None:
        def likeness(step: TracedStep) -> tuple[bool, ...]:
            return (
                self._is_free(step, side),
                side is not Side.RECALLED and step.trace_id == shown.trace_id,
                step.given_id == shown.given_id,
                step.arguments == shown.arguments,
                step.fingerprint == shown.fingerprint,
            )

        fitting = (step for step in steps if step.pk not in self._known and self._fits(step, shown, side))
        return max(fitting, key=likeness, default=None)

    def _fits(self, step: TracedStep, shown: TracedStep, side: Side) -> bool:
        has_same_id = bool(shown.given_id) and step.given_id == shown.given_id
        if not shown.name:
            return has_same_id
        if step.name != shown.name or (step.given_id and shown.given_id and not has_same_id):
            return False
        # A model call that is tried again reads the same results.
        if side is not Side.READ and not self._is_free(step, side):
            return False
        if step.fingerprint and shown.fingerprint:
            return step.arguments == shown.arguments
        # A tool's span may leave arguments out, or add their defaults.
        ours, theirs = set(shown.arguments.split()), set(step.arguments.split())
        is_close = has_same_id or step.trace_id == shown.trace_id
        return ours == theirs or (is_close and (ours <= theirs or theirs <= ours))

    def _is_free(self, step: TracedStep, side: str) -> bool:
        """Two instrumentations may both record a call, one's span inside the other's."""
        if side not in step.seen:
            return True
        (trace_id, span_id, parent_id), own = step.seen[side], self._span
        return trace_id == own.trace_id and (span_id in (own.span_id, own.parent_id) or parent_id == own.span_id)

    def _note(self, step: TracedStep, shown: TracedStep) -> None:
        learned: dict[str, Any] = {}
        if shown.seen.keys() - step.seen.keys():
            learned["seen"] = shown.seen | step.seen
        if shown.given_id and not step.given_id:
            learned["given_id"] = shown.given_id
        if shown.fingerprint and not step.fingerprint:
            learned |= {"arguments": shown.arguments, "fingerprint": shown.fingerprint}
        if learned:
            vars(step).update(learned)
            self._changed.append(step)


def _spelled(value: Any) -> str:
    """A tool may have been given the number 5 for the model's "5"."""
    return value if isinstance(value, str) else canonical(value)
