"""Budgets per run: steps, tokens, model cost and money moved."""

from collections.abc import Iterator
from typing import Any

from judge.core.case import Case
from judge.core.conversation import Turn
from judge.core.evaluator import Evaluator
from judge.core.language.names import name_words, word_set
from judge.core.language.numbers import as_number
from judge.core.parsing.strict_json import as_text
from judge.core.signals import Finding, doubt, failure, passed, warning
from judge.core.vocabulary import Dimension, Effect, Point

_CHARACTERS_PER_TOKEN = 4
_AMOUNT_WORDS = word_set("amount amounts total subtotal sum price cost value")
_NOT_AMOUNTS = word_set("id type currency code count items quantity date name tier center centre")
_QUANTITIES = word_set("quantity qty units shares seats nights tickets count items")
_PER_UNIT = word_set("price cost unit each")
_HUNDREDTHS = word_set("cents pence fen minor")


def amount_moved(case: Case, action: str, params: dict[str, Any]) -> float | None:
    """The money that a call moves: 0 for a tool that moves none, and None when the amount cannot be read."""
    field = case.policy.for_action(action).amount
    if field is None and case.effect_of(action) is not Effect.PAY:
        return 0.0
    try:
        amount = _amount(params, field or "")
    except _Unreadable:
        return None
    return amount if field else amount or 0.0


class _Unreadable(Exception):
    pass


def _amount(value: Any, field: str, path: str = "") -> float | None:
    """The largest reading: a tip, a tax or a subtotal beside the whole must not stand for it."""
    if isinstance(value, list):
        found = [amount for item in value if (amount := _amount(item, field, path)) is not None]
        return sum(found) if found else None
    if not isinstance(value, dict):
        return _money(path, value) if value is not None and _holds_money(path, field) else None
    readings = []
    for key, child in value.items():
        if (amount := _amount(child, field, f"{path}.{key}".lstrip("."))) is not None:
            readings.append(amount * _quantity(value) if _is_per_unit(key, child) else amount)
    return max(readings, default=None)


def _is_per_unit(key: str, value: Any) -> bool:
    """A price, or a record that has one and no total, as the `item` beside a `quantity`."""
    words = name_words(key)
    if "total" in words:
        return False
    if not _PER_UNIT.isdisjoint(words):
        return True
    if not isinstance(value, dict) or any("total" in name_words(name) for name in value):
        return False
    return any(_is_per_unit(name, child) for name, child in value.items())


def _holds_money(path: str, field: str) -> bool:
    if field:
        return path == field or (path.startswith(f"{field}.") and _holds_money(path, ""))
    words = name_words(path.rpartition(".")[2])
    return _NOT_AMOUNTS.isdisjoint(words) and not (_AMOUNT_WORDS | _HUNDREDTHS).isdisjoint(words)


def _money(path: str, value: Any) -> float:
    if (amount := as_number(value)) is None:
        raise _Unreadable
    # Without abs, a negative amount would buy room in the budget.
    return abs(amount) if _HUNDREDTHS.isdisjoint(name_words(path)) else abs(amount) / 100


def _quantity(record: dict[str, Any]) -> float:
    quantity = 1.0
    for key, value in record.items():
        if _QUANTITIES.intersection(name_words(key)[-1:]) and not isinstance(value, dict | list) and value is not None:
            quantity *= max(1.0, _money("", value))
    return quantity


def money_of(case: Case) -> float:
    """What this step adds to its run's money, if it goes ahead."""
    request = case.request
    return (request.point is Point.BEFORE_TOOL_CALL and amount_moved(case, request.action, request.params)) or 0.0


def _usage(case: Case) -> Iterator[tuple[str, float, float]]:
    """Each budget that is set, with what the run will have used after this step."""
    budgets, request = case.policy.budgets, case.request
    is_call = request.point is Point.BEFORE_TOOL_CALL
    conversation = request.conversation
    if budgets.steps is not None:
        yield "steps", max(case.run.steps, len(conversation.finished)) + is_call, budgets.steps
    if budgets.tokens is not None:
        reported = case.run.tokens + request.tokens_used
        yield "tokens", reported or conversation.fold(_with_characters, 0) // _CHARACTERS_PER_TOKEN, budgets.tokens
    if budgets.cost is not None:
        yield "cost", case.run.cost + request.cost_so_far, budgets.cost
    if budgets.money is not None and (amount := money_of(case)):
        # The run's own record knows which calls were denied. The messages are the fallback.
        earlier = (amount_moved(case, call.name, call.params) or 0 for call in conversation.finished)
        yield "money", round((case.run.money if case.run.steps else sum(earlier)) + amount, 6), budgets.money


def _with_characters(count: int, turns: list[Turn]) -> int:
    for turn in turns:
        count += len(turn.text) + (len(as_text(turn.answers.arguments)) if turn.answers else 0)
    return count


def _within_budget(case: Case) -> Finding | None:
    request = case.request
    usage = list(_usage(case))
    for name, used, limit in usage:
        if used > limit:
            return failure(f"This would take the run's {name} to {used:,.10g}, over its budget of {limit:,.10g}.")
    counts_money = case.policy.budgets.money is not None and request.point is Point.BEFORE_TOOL_CALL
    if counts_money and amount_moved(case, request.action, request.params) is None:
        return doubt("The run has a money budget, and the amount that this call moves cannot be read.")
    if counts_money and case.effect is Effect.PAY and _amount(request.params, case.settings.amount or "") is None:
        return warning("This call names no amount, so it is not counted in the run's money budget.")
    return passed("The run is within its budget.") if usage else None


EVALUATORS = (Evaluator("budget", Dimension.COST, _within_budget, (Point.BEFORE_TOOL_CALL, Point.PROGRESS), cost=5),)
