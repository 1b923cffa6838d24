"""A state that the rest of its record speaks against."""

from collections.abc import Iterator
from typing import Any

from judge.core.checks.results.lifecycle import (
    BACKING,
    EARLIER,
    ENDED,
    FAILED,
    LIVE,
    NOT_YET,
    RULED_OUT,
    SUCCEEDED,
    TAKEN,
    in_english,
)
from judge.core.checks.results.records import Record
from judge.core.checks.results.states import Field, State, read_fields, read_states
from judge.core.language.names import key_words, word_set
from judge.core.parsing.strict_json import as_text
from judge.core.parsing.text import clip

_PLAN_WORDS = word_set("subscription subscriber subscribed plan membership billing")
_THE_RECORD = frozenset(["", "account", "employment", "record"])
_UNBILLED = ("free", "trial", "complimentary", "sponsored", "gift", "免费", "试用")
# What lets a thing be live although it was once ended, or is about to be.
_REPRIEVES = word_set("period until reopened reactivated resumed restored reinstated renewed effective")


def status_conflicts(record: Record, action: str) -> Iterator[str]:
    for key in record:
        if key.startswith("has_") and record[key] is True and record.get(key[4:]) == []:
            yield f"{clip(key)} is true, but {clip(key[4:])} is []"
    states = read_states(record)
    fields = read_fields(record) if states else []
    for state in states:
        others = [field for field in fields if field.key != state.key]
        against = [*_denials(state, others), *_opposites(state, states, others, record)]
        if state.word in LIVE and not state.is_negated and _is_paid_plan(state, states, record, action):
            against += _missing(BACKING["subscribed"], others)
        for key in against[:1]:
            shown = (clip(as_text(record[name]), 40) for name in (state.key, key))
            yield f"{clip(state.key)} is {next(shown)}, but {clip(key)} is {next(shown)}"


def _denials(state: State, fields: list[Field]) -> Iterator[str]:
    """Fields that say the state was never reached, or that lack what it would have left behind."""
    if state.is_negated:
        left_behind = BACKING.get(state.word, ()) if state.is_never else ()
        yield from (one.key for one in fields if one.is_set and one.topic in left_behind)
        yield from (one.key for one in fields if one.is_set and one.event == state.word and not state.subject)
        return
    reached = (state.word, *EARLIER.get(state.word, ()))
    is_event = state.word not in LIVE and not state.word.endswith("ing")
    # `active: false` may be about something else than `membership: active`, but nothing else is "delivered".
    is_same_thing = not state.subject or (is_event and state.word not in ENDED)
    for field in fields:
        if field.is_set:
            is_against = field.topic in RULED_OUT.get(state.word, ())
        else:
            is_against = is_same_thing and field.event in reached and (field.is_flag or is_event)
        if is_against:
            yield field.key
    yield from _missing(BACKING.get(state.word, frozenset()), fields)


def _missing(topics: frozenset[str], fields: list[Field]) -> list[str]:
    """A field that the record does not have proves nothing, and one that is filled is enough."""
    backing = [field for field in fields if field.topic in topics]
    return [] if any(field.is_set for field in backing) else [field.key for field in backing if field.is_amount]


def _opposites(state: State, states: list[State], fields: list[Field], record: Record) -> Iterator[str]:
    if state.is_negated:
        return
    if state.word in NOT_YET and state.subject in ("", "order", "delivery", "shipping"):
        yield from (one.key for one in fields if one.is_set and one.event in ("delivered", "completed"))
    if state.word in SUCCEEDED and not state.subject:
        yield from (one.key for one in fields if one.is_flag and one.is_set and one.event in FAILED)
    if record[state.key] is True and not state.subject:
        # verified: true against verification_status: failed.
        about_it = (one for one in states if one.subject[:5] == state.word[:5] and not one.is_negated)
        yield from (one.key for one in about_it if one.word in FAILED)
    if state.word in TAKEN and not state.subject:
        yield from (one.key for one in fields if one.is_flag and one.is_set and one.event in ("available", "instock"))
    if state.word not in LIVE or any(_REPRIEVES.intersection(key_words(key)) for key in record if record[key]):
        return
    for other in states:
        if other.word in ENDED and not other.is_negated and _is_same_subject(state, other):
            yield other.key
    is_own = not state.subject or state.subject in _PLAN_WORDS or state.subject == state.key
    # An expiry date may lie ahead.
    yield from (one.key for one in fields if is_own and one.is_set and one.event in ENDED - {"expired", "ended"})


def _is_same_subject(state: State, other: State) -> bool:
    # A shop that is closed for the night is still an active one.
    if other.word == "closed" and not other.subject and state.word != "open":
        return False
    return state.subject == other.subject or {state.subject, other.subject} <= _THE_RECORD


def _is_paid_plan(state: State, states: list[State], record: Record, action: str) -> bool:
    """Only for a paid plan does "active" promise billing."""
    if state.subject not in _PLAN_WORDS and any(other.subject in _PLAN_WORDS for other in states):
        return False
    if any(
        value and {"payment", "paid", "invoice"} & set(key_words(key)) and "last" in key.lower()
        for key, value in record.items()
    ):
        return False
    if all(_PLAN_WORDS.isdisjoint(in_english(name)) for name in (action, *record)):
        return False
    told = " ".join(f"{key} {as_text(value)[:200]}" for key, value in record.items() if value).lower()
    return not any(word in told for word in _UNBILLED) and not any(map(_costs_nothing, record.items()))


def _costs_nothing(field: tuple[str, Any]) -> bool:
    return field[1] == 0 and not {"price", "fee"}.isdisjoint(key_words(field[0]))
