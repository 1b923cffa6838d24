"""Telling whether a span shows a step that another span has shown, so that each is judged once.

Ids do not settle it. They may be missing or reused, and an agent that makes the same call twice has taken two steps.
But a step is made, run and first read by one span each. So a second span from the same side means a second step.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from judge.core.conversation import is_unique_id
from judge.core.parsing.spans.content import Kind
from judge.core.parsing.spans.sightings import Side, Sighting
from judge.gateway.models.traces import ReceivedSpan, TracedStep
from judge.gateway.traces import known_steps, run_keys

_LONGEST_GIVEN_ID = 150


class Matcher:
    """Pairs the sightings of one span with steps. No two of them are the same step."""

    def __init__(self, span: ReceivedSpan, run_key: str, sightings: list[Sighting], *, may_guess: bool) -> None:
        """With `may_guess`, no better match is waited for, and a call's id is enough."""
        self._span, self.run_key, self._may_guess = span, run_key, may_guess
        self.unknown: list[Sighting] = []
        self._known: dict[int, tuple[Sighting, TracedStep]] = {}
        self._changed: list[TracedStep] = []
        # The steps of this trace and this run, by their given ids.
        self._near: defaultdict[str, list[TracedStep]] = defaultdict(list)
        self._read_near()
        for sighting in sightings:
            self._match(sighting)

    def save(self) -> list[tuple[Sighting, TracedStep]]:
        """Stores what has been found out, with a new step for each sighting that is unknown."""
        added, call_ids = [], {step.call_id for step in self._near_with("") if step.run_key == self.run_key}
        for sighting in self.unknown:
            step = known_steps.described(sighting, self._span, self.run_key)
            if sighting.is_of_an_earlier_turn:
                step.trace_id = ""
            step.call_id = sighting.given_id[:_LONGEST_GIVEN_ID]
            if not step.call_id or step.call_id in call_ids:
                step.call_id += f"@{self._span.trace_id[-16:]}.{self._span.span_id}.{min(sighting.steps)}"
            call_ids.add(step.call_id)
            added.append(step)
        known_steps.store(added, self._changed)
        return [*self._known.values(), *zip(self.unknown, added, strict=True)]

    def _match(self, sighting: Sighting) -> None:
        shown, side = known_steps.described(sighting, self._span, self.run_key), sighting.side
        near = self._near_with(shown.given_id)
        if side is Side.RAN and not sighting.name and _has_another_answer(near, shown):
            return  # an agent's span passes its model's answer on, though not always word for word
        step = self._best(near, sighting, shown)
        if step is None or (sighting.is_of_an_earlier_turn and step.trace_id == shown.trace_id):
            step = self._best([*near, *self._elsewhere(sighting, shown)], sighting, shown)
        if step is None:
            if sighting.name is not None:
                self.unknown.append(sighting)
            return
        self._known[step.pk] = sighting, step
        if side is Side.RAN and step.fingerprint and not shown.fingerprint:
            sighting.ran_otherwise = step.name != shown.name or not _arguments(shown) <= _arguments(step)
        self._learn(step, shown)
        # Where each model call is a trace of its own, this is all that makes them one run.
        if side is Side.READ and self.run_key == run_keys.of_trace(shown.trace_id) and step.run_key != self.run_key:
            self.run_key = step.run_key
            self._read_near()

    def _read_near(self) -> None:
        self._near.clear()
        for step in known_steps.of_trace_or_run(self._span, self.run_key):
            self._near[step.given_id].append(step)

    def _near_with(self, given_id: str) -> list[TracedStep]:
        """Those whose ids do not rule them out, the oldest first."""
        groups = (self._near[given_id], self._near[""]) if given_id else self._near.values()
        return sorted((step for group in groups for step in group), key=lambda step: step.pk)

    def _elsewhere(self, sighting: Sighting, shown: TracedStep) -> list[TracedStep]:
        """A conversation may go on in another trace, with no session to say so.

        What a span makes is always its own. The rest needs a provider's id, or the same words throughout.
        """
        found = []
        if sighting.side is not Side.MADE and is_unique_id(sighting.given_id, sighting.name):
            found = [step for step in known_steps.latest_like(shown, "given_id") if self._is_free(step, sighting.side)]
        elif sighting.is_of_an_earlier_turn:
            found = known_steps.latest_like(shown, "fingerprint")
        elif sighting.side is Side.RECALLED and self._span.kind == Kind.MODEL:
            found = [step for step in known_steps.latest_like(shown, "fingerprint") if Side.READ in step.seen]
        elif sighting.side is Side.READ and not self._span.parent_id:  # each model call is a trace of its own
            unread = known_steps.described(replace(sighting, result=None), self._span, self.run_key)
            found = [step for step in known_steps.latest_like(unread, "fingerprint") if _was_only_made_by_a_root(step)]
        return [step for step in found if not run_keys.are_other_sessions(step.run_key, self.run_key)]

    def _best(self, steps: Iterable[TracedStep], sighting: Sighting, shown: TracedStep) -> TracedStep | None:
        def likeness(step: TracedStep) -> tuple[bool, ...]:
            is_in_this_trace = step.trace_id == shown.trace_id
            return (
                self._is_free(step, sighting.side),
                is_in_this_trace and not sighting.is_of_an_earlier_turn,
                step.given_id == shown.given_id,
                step.arguments == shown.arguments,
                step.fingerprint == shown.fingerprint,
                not is_in_this_trace,
            )

        steps = [step for step in steps if step.pk not in self._known]
        if sighting.side is not Side.READ:  # a model call that is tried again reads the same results
            steps = [step for step in steps if self._is_free(step, sighting.side)]
        fitting = [step for step in steps if _could_be_the_same(step, shown)]
        if not fitting and self._may_guess and not sighting.is_of_an_earlier_turn:
            fitting = [step for step in steps if _is_one_call_by_id(step, shown, sighting)]
        return max(fitting, key=likeness, default=None)

    def _is_free(self, step: TracedStep, side: Side) -> bool:
        """Two instrumentations may both record a call, one's span inside the other's."""
        if side not in step.seen:
            return True
        (trace_id, span_id, parent_id), own = step.seen[side], self._span
        return bool(trace_id == own.trace_id and (span_id in (own.span_id, own.parent_id) or parent_id == own.span_id))

    def _learn(self, step: TracedStep, shown: TracedStep) -> None:
        learned: dict[str, Any] = {}
        if shown.seen.keys() - step.seen.keys():
            learned["seen"] = shown.seen | step.seen
        if Side.MADE in shown.seen and step.trace_id != shown.trace_id:
            learned["trace_id"] = shown.trace_id  # which is where its tool's span will be
        if shown.given_id and not step.given_id:
            learned["given_id"] = shown.given_id
        if shown.fingerprint and not step.fingerprint:
            learned |= {"name": shown.name, "arguments": shown.arguments, "fingerprint": shown.fingerprint}
        if shown.fingerprint and Side.READ in shown.seen and Side.READ not in step.seen:
            learned["fingerprint"] = shown.fingerprint  # which now covers the result
        if learned:
            vars(step).update(learned)
            self._changed.append(step)


def _could_be_the_same(step: TracedStep, shown: TracedStep) -> bool:
    has_same_id = bool(shown.given_id) and step.given_id == shown.given_id
    if not shown.name:
        return has_same_id
    if step.name != shown.name or (step.given_id and shown.given_id and not has_same_id):
        return False
    if step.fingerprint and shown.fingerprint:
        return step.arguments == shown.arguments
    # A tool's span may leave arguments out, or add their defaults.
    ours, theirs = _arguments(shown), _arguments(step)
    is_close = has_same_id or step.trace_id == shown.trace_id
    return ours == theirs or (is_close and (ours <= theirs or theirs <= ours))


def _is_one_call_by_id(step: TracedStep, shown: TracedStep, sighting: Sighting) -> bool:
    """A model's call and a tool's span, which disagree on the rest.

    An id that may recur counts only once the model's call has its result, which a wrong guess would otherwise displace.
    """
    has_same_id = bool(shown.given_id) and (step.given_id, step.trace_id) == (shown.given_id, shown.trace_id)
    is_one_of_each = bool(step.fingerprint) != bool(shown.fingerprint)
    is_safe = is_unique_id(sighting.given_id, sighting.name) or (step.name == shown.name and Side.READ in step.seen)
    return has_same_id and is_one_of_each and is_safe


def _was_only_made_by_a_root(step: TracedStep) -> bool:
    return list(step.seen) == [Side.MADE] and not step.seen[Side.MADE][-1]


def _arguments(step: TracedStep) -> set[str]:
    return set(step.arguments.split())


def _has_another_answer(near: list[TracedStep], shown: TracedStep) -> bool:
    return any(step.name == shown.name and step.trace_id == shown.trace_id and step.seen != shown.seen for step in near)
