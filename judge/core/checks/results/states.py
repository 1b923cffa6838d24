"""The states that a record declares, and its other fields as evidence for or against them."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from judge.core.checks.results.lifecycle import BACKING, LIVE, in_english
from judge.core.checks.results.records import Record, bare, is_number
from judge.core.language.names import word_set

_STATE_WORDS = word_set("status state stage phase availability")
_FLAG_WORDS = word_set("is was has")
_TIME_WORDS = word_set("at on date time timestamp")
_COLLECTION_WORDS = word_set("record records history list entries count log past all")
_PLAIN_STATES = frozenset(["active", "有效", *BACKING])
# A state that was, or that is wanted, is not the record's own.
_NOT_NOW = word_set("previous prev old former last from to next target desired expected requested filter default")
_LONGEST_KEY = 60
_LONGEST_STATE = 24
_MOST_STATES = 12


@dataclass(frozen=True)
class State:
    key: str
    word: str
    # "refund" for refund_status. Empty when the state is that of the whole record.
    subject: str
    is_negated: bool = False
    is_never: bool = False


class Field(NamedTuple):
    key: str
    # "shipped" for shipped_at and is_shipped.
    event: str
    # "payment" for payments and payment_history, but not for failed_payments.
    topic: str
    is_set: bool
    is_flag: bool
    # A list or a number, whose being empty says something. A lone `invoice: null` may just not be loaded.
    is_amount: bool


class _Name(NamedTuple):
    words: tuple[str, ...]
    subject: str
    event: str
    topic: str
    is_state: bool
    is_time: bool


@lru_cache(maxsize=4096)
def _name(key: str) -> _Name:
    words = tuple(word for word in in_english(key) if word not in _FLAG_WORDS)
    subject, event, topic = (
        "".join(word for word in words if word not in filler)
        for filler in (_STATE_WORDS, _TIME_WORDS, _COLLECTION_WORDS)
    )
    is_state, is_time = not _STATE_WORDS.isdisjoint(words), not _TIME_WORDS.isdisjoint(words[-1:])
    return _Name(words, subject, event, topic.removesuffix("s"), is_state, is_time)


def read_states(record: Record) -> list[State]:
    found = (_state(key, value) for key, value in record.items() if value is True or isinstance(value, str | dict))
    return [state for state in found if state][:_MOST_STATES]


def _state(key: str, value: Any) -> State | None:
    name = _name(key[:_LONGEST_KEY])
    # Under a name such as `membership`, only a word that is plainly a state is taken for one.
    if isinstance(value, str) and not name.is_state and value[:_LONGEST_STATE].lower() not in _PLAIN_STATES:
        return None
    if not name.words or not _NOT_NOW.isdisjoint(name.words):
        return None
    if value is True:
        *subject, word = ("".join(name.words),) if "stock" in name.words else name.words
        return State(key, word, "".join(subject)) if word in LIVE or word in BACKING or word.endswith("ed") else None
    if isinstance(value, dict):
        is_plan = name.subject in ("subscription", "membership", "plan")
        is_live = is_plan and (value.get("active") is True or bare(value.get("status")) in LIVE)
        return State(key, "active", name.subject) if is_live else None
    said = in_english(value) if len(value) <= _LONGEST_STATE else ()
    is_negated = said[:1] in (("not",), ("never",))
    word = "".join(said[is_negated:])
    if word.startswith("un") and word[2:] in BACKING:
        return State(key, word[2:], name.subject, is_negated=True)
    return State(key, word, name.subject, is_negated, is_never=said[0] == "never") if word else None


def read_fields(record: Record) -> list[Field]:
    return [_field(key, value) for key, value in record.items()]


def _field(key: str, value: Any) -> Field:
    name, is_flag = _name(key[:_LONGEST_KEY]), isinstance(value, bool)
    if isinstance(value, dict) and value and all(child == [] for child in value.values()):
        value = []
    is_amount = isinstance(value, list) or is_number(value) or (value is None and "".join(name.words) != name.topic)
    return Field(key, name.event if is_flag or name.is_time else "", name.topic, _is_set(value), is_flag, is_amount)


def _is_set(value: Any) -> bool:
    if isinstance(value, str):
        return bool(value.strip("0.$ ")) and not value.startswith(("0000-", "0001-01-01", "1970-01-01"))
    return bool(value)
