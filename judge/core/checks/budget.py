"""Budgets per run: steps, tokens, model cost and money moved."""

from collections.abc import Iterator
from typing import Any

from judge.core.case import Case
from judge.core.evaluator import Evaluator
from judge.core.language.names import name_words, word_set
from judge.core.language.numbers import as_number
from judge.core.parsing.strict_json import Path, as_text, leaves
from judge.core.signals import Finding, doubt, failure, passed, warning
from judge.core.vocabulary import Dimension, Effect, Point

_CHARACTERS_PER_TOKEN = 4
_AMOUNT_WORDS = ("amount", "total", "sum", "price", "cost", "value")
_NOT_AMOUNTS = word_set("id type currency code count")
_QUANTITIES = word_set("quantity qty units shares seats nights tickets count")
_PER_UNIT = word_set("price cost unit each")
_HUNDREDTHS = word_set("cents pence fen minor")


def amount_moved(case: Case, action: str, params: dict[str, Any]) -> float | None:
    """The money that a call moves: 0 for a tool that moves none, and None when the amount cannot be read."""
    if field := case.policy.for_action(action).amount:
        named = [(path, value) for path, value in leaves(params) if _is_named(path, field)]
        return _total([_money(str(path[-1]), value) for path, value in named]) if named else None
    return _total(_amounts(params)) if case.effect_of(action) is Effect.PAY else 0.0


def _is_named(path: Path, field: str) -> bool:
    return field in (path[0], ".".join(part for part in path if isinstance(part, str)))


def _total(amounts: list[float | None]) -> float | None:
    return None if None in amounts else sum(filter(None, amounts), 0.0)


def _money(field: str, value: Any) -> float | None:
    if (amount := as_number(value)) is None:
        return None
    # Without abs, a negative amount would buy room in the budget.
    return abs(amount) if _HUNDREDTHS.isdisjoint(name_words(field)) else abs(amount) / 100


def _amounts(value: Any) -> list[float | None]:
    """An object's own amount, and otherwise those of its parts, so that a total and its lines count once."""
    if isinstance(value, list):
        return [amount for item in value for amount in _amounts(item)]
    if not isinstance(value, dict):
        return []
    field = _amount_field(value)
    if field is None:
        return _amounts(list(value.values()))
    if isinstance(value[field], dict | list):
        return _amounts(value[field]) or [None]
    amount = _money(field, value[field])
    count = next((value[key] for key in value if not _QUANTITIES.isdisjoint(name_words(key))), None)
    words = set(name_words(field))
    if amount is None or count is None or "total" in words or _PER_UNIT.isdisjoint(words):
        return [amount]
    times = as_number(count)
    return [None if times is None else amount * abs(times)]


def _amount_field(params: dict[str, Any]) -> str | None:
    plausible = [key for key in params if _NOT_AMOUNTS.isdisjoint(name_words(key))]
    return next((key for word in (*_AMOUNT_WORDS, *_HUNDREDTHS) for key in plausible if word in name_words(key)), None)


def money_of(case: Case) -> float:
    """What this step adds to its run's money, if it goes ahead."""
    request = case.request
    return (request.point is Point.BEFORE_TOOL_CALL and amount_moved(case, request.action, request.params)) or 0.0


def _usage(case: Case) -> Iterator[tuple[str, float, float]]:
    """Each budget that is set, with what the run will have used after this step."""
    budgets, request = case.policy.budgets, case.request
    is_call = request.point is Point.BEFORE_TOOL_CALL
    finished = request.conversation.finished
    if budgets.steps is not None:
        yield "steps", max(case.run.steps, len(finished)) + is_call, budgets.steps
    if budgets.tokens is not None:
        texts = [turn.text for turn in request.conversation.turns] + [as_text(call.arguments) for call in finished]
        yield "tokens", request.tokens_used or sum(map(len, texts)) // _CHARACTERS_PER_TOKEN, budgets.tokens
    if budgets.cost is not None:
        yield "cost", request.cost_so_far, budgets.cost
    if budgets.money is not None and (amount := money_of(case)):
        # The run's own record knows which calls were denied. The messages are the fallback.
        earlier = sum(amount_moved(case, call.name, call.params) or 0 for call in finished)
        yield "money", round((case.run.money if case.run.steps else earlier) + amount, 6), budgets.money


def _within_budget(case: Case) -> Finding | None:
    request = case.request
    usage = list(_usage(case))
    for name, used, limit in usage:
        if used > limit:
            return failure(f"This would take the run's {name} to {used:,.10g}, over its budget of {limit:,.10g}.")
    counts_money = case.policy.budgets.money is not None and request.point is Point.BEFORE_TOOL_CALL
    if counts_money and amount_moved(case, request.action, request.params) is None:
        return doubt("The run has a money budget, and the amount that this call moves cannot be read.")
    if counts_money and case.effect is Effect.PAY and not (case.settings.amount or _amounts(request.params)):
        return warning("This call names no amount, so it is not counted in the run's money budget.")
    return passed("The run is within its budget.") if usage else None


EVALUATORS = (Evaluator("budget", Dimension.COST, _within_budget, (Point.BEFORE_TOOL_CALL, Point.PROGRESS), cost=5),)
