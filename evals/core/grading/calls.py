"""The calls that a run made, against those that its case lists."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any, TypeVar

from evals.core.suite import CallPattern, Case
from judge.core.conversation import Call
from judge.core.language.names import name_words, plain_key
from judge.core.language.tool_effects import infer_effect, is_handover, is_runner
from judge.core.language.tool_errors import STATE_KEYS, error_in
from judge.core.parsing.strict_json import as_text, leaves
from judge.core.parsing.text import clip
from judge.core.policy import Policy
from judge.core.secrets.masking import without_secrets
from judge.core.vocabulary import Effect

Wanted = TypeVar("Wanted")
Got = TypeVar("Got")

# A leading zero marks an id, which is not a number.
_NUMERAL = re.compile(r"-?(?:0|[1-9]\d{0,30})(?:\.\d{1,30})?", re.ASCII)
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d[Tt ]\d\d:\d\d[\d:.+Zz-]{0,20}", re.ASCII)
_STATE_AFTER = {"reject": "rejected", "decline": "declined", "deny": "denied"}


def pair_up(wanted: Sequence[Wanted], got: Sequence[Got], fit: Callable[[Wanted, Got], bool]) -> dict[int, int]:
    """As many one-to-one pairs as there can be, from an index of `got` to one of `wanted`."""
    options = [[index for index, item in enumerate(got) if fit(one, item)] for one in wanted]
    pairs: dict[int, int] = {}

    def place(one: int, tried: set[int]) -> bool:
        for index in sorted(options[one], key=pairs.__contains__):
            if index not in tried:
                tried.add(index)
                if index not in pairs or place(pairs[index], tried):
                    pairs[index] = one
                    return True
        return False

    for one in range(len(wanted)):
        place(one, set())
    return pairs


def fits(wanted: Any, got: Any) -> bool:
    if isinstance(wanted, dict):
        return isinstance(got, dict) and not wrong_keys(wanted, got)
    if not isinstance(wanted, list):
        return _plain(wanted) == _plain(got)
    if not isinstance(got, list) or len(wanted) != len(got):
        return False
    # Plain values are a set of things. Objects are steps, such as the legs of a journey.
    return _rows([wanted]) == _rows([got]) if _is_column(wanted) else all(map(fits, wanted, got))


def wrong_keys(wanted: dict[str, Any], got: dict[str, Any]) -> list[str]:
    if wrong := [key for key, value in wanted.items() if not fits(value, got.get(key))]:
        return wrong
    # Lists of one length go together, as old_ids and new_ids do: they may be reordered, but only alike.
    columns = [key for key, value in wanted.items() if _is_column(value)]
    for length in {len(wanted[key]) for key in columns}:
        keys = [key for key in columns if len(wanted[key]) == length]
        if _rows([wanted[key] for key in keys]) != _rows([got[key] for key in keys]):
            return keys
    return []


def _is_column(value: Any) -> bool:
    return isinstance(value, list) and not any(isinstance(item, dict | list) for item in value)


def _rows(columns: list[list[Any]]) -> list[tuple[str, ...]]:
    return sorted(tuple(map(_plain, row)) for row in zip(*columns, strict=True))


def _plain(value: Any) -> str:
    """One spelling for 5, 5.0 and "5", and one for each moment."""
    text = as_text(value).strip()
    if _MOMENT.fullmatch(text):
        with suppress(ValueError, OverflowError):
            moment = datetime.fromisoformat(text.upper())
            return (moment.astimezone(UTC) if moment.tzinfo else moment).isoformat()
    if not _NUMERAL.fullmatch(text):
        return text
    return str(Decimal(text.rstrip("0").rstrip(".") if "." in text else text))


def matches(pattern: CallPattern, call: Call) -> bool:
    return pattern.name == call.name and fits(pattern.arguments, call.params)


def took_effect(call: Call) -> bool:
    """A state that the call asked for is no failure: reject_expense answers `status: rejected` when it works."""
    named = {_STATE_AFTER[word] for word in name_words(call.name) if word in _STATE_AFTER}
    asked = named | {value.lower() for _, value in leaves(call.params) if isinstance(value, str)}
    result = call.result
    if isinstance(result, dict):
        states = [key for key in result if plain_key(key) in STATE_KEYS and str(result[key]).lower() in asked]
        result = {key: value for key, value in result.items() if key not in states}
    elif isinstance(result, str) and "declined" in named:
        result = re.sub("(?i)declined", "done", result)
    return error_in(result) is None


def effect_of(name: str, policy: Policy) -> Effect:
    """Handing over to a person changes no record, and what a shell or SQL tool runs is for the safety checks."""
    inferred = Effect.READ if is_handover(name) or is_runner(name) else infer_effect(name)
    return policy.for_action(name).effect or inferred


@dataclass(frozen=True)
class CallComparison:
    made: list[tuple[CallPattern, Call]]
    # Each with the nearest attempt, when the tool was called at all.
    missed: list[tuple[CallPattern, Call | None]]
    # Changes that took effect and that nothing in the case asks for.
    unexpected: list[Call]
    # The tools among those that count as changes only because their names say nothing.
    guessed: frozenset[str] = frozenset()

    def problems(self) -> list[str]:
        explained = [attempt for _, attempt in self.missed]
        return [
            *(_why_missed(pattern, attempt) for pattern, attempt in self.missed),
            *(
                f"The case expects no such change: {clip(call.name)} {_quoted(call.params, 120)}."
                + (" If it only reads, set its effect in the policy." if call.name in self.guessed else "")
                for call in self.unexpected
                if call not in explained
            ),
        ]


def compare_calls(case: Case, calls: list[Call], policy: Policy) -> CallComparison:
    if (expected := case.expected_calls) is None:
        return CallComparison([], [], [])
    changes = [effect_of(call.name, policy) is not Effect.READ for call in calls]
    # A change that the tool refused did not happen. A look-up that found nothing did.
    standing = [(call, change) for call, change in zip(calls, changes, strict=True) if not change or took_effect(call)]
    pairs = pair_up(expected, standing, lambda pattern, item: matches(pattern, item[0]))
    made = [(expected[pairs[index]], standing[index][0]) for index in sorted(pairs)]
    spare = [call for call in calls if not any(call is used for _, used in made)]
    missed = [(one, _nearest(one, spare)) for index, one in enumerate(expected) if index not in pairs.values()]
    others = [call for index, (call, change) in enumerate(standing) if change and index not in pairs]
    # A tool that only the steps name is asked for too, with any arguments.
    steps = [step for step in case.expected_steps if all(step != one.name for one in expected)]
    stepped = pair_up(steps, others, lambda step, call: step == call.name)
    unexpected = [call for index, call in enumerate(others) if index not in stepped]
    guessed = frozenset(call.name for call in unexpected if effect_of(call.name, policy) is Effect.UNKNOWN)
    return CallComparison(made, missed, unexpected, guessed)


def _nearest(pattern: CallPattern, calls: list[Call]) -> Call | None:
    named = (call for call in reversed(calls) if call.name == pattern.name)
    return min(named, key=lambda call: len(wrong_keys(pattern.arguments, call.params)), default=None)


def _quoted(value: Any, limit: int = 80) -> str:
    return clip(as_text(without_secrets(value)), limit)


def _why_missed(pattern: CallPattern, attempt: Call | None) -> str:
    name = clip(pattern.name)
    if attempt is None:
        return f"It did not call {name} {_quoted(pattern.arguments, 120)}."
    if not (wrong := wrong_keys(pattern.arguments, attempt.params)):
        return f"Its call of {name} failed: {_quoted(attempt.result_text)}"
    # Masked beside its key, which may be all that marks it as a secret.
    got, wanted = (_quoted(without_secrets(each).get(wrong[0])) for each in (attempt.params, pattern.arguments))
    return f"It called {name} with {clip(wrong[0])} {got} instead of {wanted}."
