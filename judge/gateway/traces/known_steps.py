"""The record of the steps that spans have shown. Every span reads it, so its statements are prepared."""

import json
import re
from typing import Any, Literal

from judge.core.parsing.spans.sightings import Side, Sighting
from judge.core.parsing.strict_json import canonical, compact
from judge.gateway.inbox.call_hash import keyed_hash
from judge.gateway.models.fields import from_storable, to_storable
from judge.gateway.models.traces import ReceivedSpan, TracedStep
from judge.gateway.storage import prepared_sql

_COLUMNS = ("id", "agent", "trace_id", "run_key", "call_id", "name", "given_id", "arguments", "fingerprint", "seen")
_SELECT = f"SELECT {', '.join(_COLUMNS)} FROM gateway_tracedstep WHERE"
_UPDATE = """
    UPDATE gateway_tracedstep SET trace_id = %s, name = %s, given_id = %s, arguments = %s, fingerprint = %s, seen = %s
    WHERE id = %s
"""
_MOST_ALIKE = 20
# A tool's span may put its server or its module before the name.
_NAMESPACE_END = re.compile(r"[./:]|__")


def described(sighting: Sighting, span: ReceivedSpan, run_key: str) -> TracedStep:
    """The step as this sighting shows it, unsaved."""

    def hashed(*values: Any) -> str:
        return keyed_hash("traced steps", canonical([span.agent, *values]))[:16]

    side, arguments = sighting.side, sighting.arguments
    named = _without_blanks(arguments if isinstance(arguments, dict) else {"": arguments})
    is_a_tool_span = side is Side.RAN and bool(sighting.name)
    # A later turn's history may have another system prompt, or leave results out. The very next input does not.
    before = sighting.past if sighting.name and sighting.result is None else sighting.request
    whole = span.metadata.get("user_id"), before, sighting.name, arguments, sighting.result
    return prepared_sql.new(
        TracedStep,
        agent=span.agent,
        trace_id=span.trace_id,
        run_key=run_key,
        name="" if sighting.name is None else hashed(_NAMESPACE_END.split(sighting.name)[-1]),
        given_id=sighting.given_id and hashed(sighting.given_id),
        arguments=" ".join(sorted(hashed(key, _spelled(value)) for key, value in named.items())),
        fingerprint="" if is_a_tool_span or sighting.name is None else hashed(*whole),
        seen={} if side is Side.RECALLED else {side: [span.trace_id, span.span_id, span.parent_id]},
    )


def _without_blanks(value: Any) -> Any:
    """A tool fills those in for what the model left out."""
    if isinstance(value, list):
        return [_without_blanks(each) for each in value]
    if isinstance(value, dict):
        pairs = ((key, _without_blanks(each)) for key, each in value.items())
        return {key: each for key, each in pairs if each not in (None, "", [], {})}
    return value


def _spelled(value: Any) -> str:
    """A tool may have been given the number 5 for the model's "5"."""
    return value if isinstance(value, str) else canonical(value)


def of_trace_or_run(span: ReceivedSpan, run_key: str) -> list[TracedStep]:
    where = "(agent = %s AND trace_id = %s) OR (agent = %s AND run_key = %s)"
    return _read(where, span.agent, span.trace_id, span.agent, to_storable(run_key))


def latest_like(step: TracedStep, column: Literal["given_id", "fingerprint"]) -> list[TracedStep]:
    """Of the same agent, since its name is in each hash."""
    value = getattr(step, column)
    return _read(f"{column} = %s ORDER BY id DESC LIMIT {_MOST_ALIKE}", value) if value else []


def _read(where: str, *parameters: str) -> list[TracedStep]:
    steps = []
    for values in prepared_sql.fetch(f"{_SELECT} {where}", parameters):
        row = dict(zip(_COLUMNS, values, strict=True))
        row.update(run_key=from_storable(row["run_key"]), call_id=from_storable(row["call_id"]))
        steps.append(prepared_sql.new(TracedStep, **row | {"seen": json.loads(row["seen"])}))
    return steps


def store(added: list[TracedStep], changed: list[TracedStep]) -> None:
    if added or changed:
        with prepared_sql.writing():
            prepared_sql.insert(TracedStep, *map(vars, added))
            for step in changed:
                learned = step.trace_id, step.name, step.given_id, step.arguments, step.fingerprint
                prepared_sql.write(_UPDATE, [*learned, compact(step.seen), step.pk])
