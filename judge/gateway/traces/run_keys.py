"""Traces have runs of their own, so that they neither spend a live run's budgets nor become part of its past."""

import hashlib

from judge.core.parsing.fields import MAX_NAME

_TRACE, _SESSION = "otel:trace:", "otel:session:"


def of_trace(trace_id: str) -> str:
    return _TRACE + trace_id


def of_session(session: str) -> str:
    key = _SESSION + session
    return key if len(key) <= MAX_NAME else _SESSION + hashlib.sha256(key.encode(errors="replace")).hexdigest()


def named_by(run_id: str) -> list[str]:
    """People know a run by the id that their agent gave it."""
    return [run_id, of_session(run_id), of_trace(run_id)]


def is_traced(key: str) -> bool:
    return key.startswith((_TRACE, _SESSION))


def are_other_sessions(one: str, other: str) -> bool:
    return one != other and one.startswith(_SESSION) and other.startswith(_SESSION)
