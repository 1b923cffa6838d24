"""The policy's quotas: what a call is charged, and whether that is more than is left."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any

from judge.core.cascade.run_check import observe
from judge.core.case import Case
from judge.core.parsing.strict_json import canonical
from judge.core.policy import Quota
from judge.core.policy.cel import Unevaluable
from judge.core.policy.coercion import as_amount, as_key
from judge.core.policy.variables import Actor, actors, holds, value_of
from judge.core.signals import Finding, Kind, Signal, doubt
from judge.core.vocabulary import Dimension, Point

# Above any quota's `max`, and small enough that no sum overflows.
_LARGEST_AMOUNT = 1e15


@dataclass(frozen=True)
class Charge:
    quota: Quota
    # Names the quota and the key. The key is a customer's, so only a keyed hash of this may be stored.
    account: str
    amount: float

    def exceeds(self, used: float) -> bool:
        return round(used + self.amount, 6) > self.quota.max


@dataclass(frozen=True)
class _Bill:
    charges: list[Charge]
    problem: Unevaluable | None


class Tally:
    """Charges kept in memory, for a dry run or a backtest. Add them in order of time."""

    def __init__(self) -> None:
        self._charged: defaultdict[str, list[tuple[datetime, float]]] = defaultdict(list)

    def used(self, account: str, since: datetime) -> float:
        return sum(amount for at, amount in self._charged[account] if at > since)

    def add(self, case: Case) -> None:
        for charge in charges_of(case):
            self._charged[charge.account].append((case.now, charge.amount))


def quota_signals(case: Case) -> list[Signal]:
    """One signal for each quota that counts the call, or cannot be evaluated."""
    quotas = case.policy.quotas if case.request.point is Point.BEFORE_TOOL_CALL else []
    signals = (observe(quota.signal, Dimension.COST, partial(_apply, quota), case) for quota in quotas)
    return [signal for signal in signals if signal]


def charges_of(case: Case) -> list[Charge]:
    """Call it after `quota_signals`. A quota whose evaluation crashed has charged nothing."""
    return [charge for bill in case.once(_bills).values() for charge in bill.charges]


def used_before(charge: Charge, case: Case) -> float:
    return case.memory.used(charge.account, case.now - charge.quota.span)


def in_figures(amount: float) -> str:
    return f"{amount:,.6f}".rstrip("0").rstrip(".")


def _bills(case: Case) -> dict[str, _Bill]:
    return {}


def _apply(quota: Quota, case: Case) -> Finding | None:
    bill = case.once(_bills)[quota.name] = _bill(quota, case)
    standings = [(used_before(charge, case), charge) for charge in bill.charges]
    used, charge = max(standings, key=lambda standing: standing[0] + standing[1].amount, default=(0.0, None))
    is_over = charge is not None and charge.exceeds(used)
    if bill.problem and not is_over:
        return doubt(f"The quota {quota.name} could not be evaluated: {bill.problem}.")
    if charge is None:
        return None
    meta = {"used": round(used, 6), "amount": charge.amount, "max": quota.max, "window": quota.window}
    state = f"{in_figures(used)} of {in_figures(quota.max)} used in {quota.window}"
    if not is_over:
        return Finding(Kind.PASS, f"The quota {quota.name} has room for this: {state}.", 0.0, meta)
    kind, risk = (Kind.RULE_DENY, 1.0) if quota.verdict == "deny" else (Kind.RULE_REVIEW, 0.5)
    reason = f"This would go over the quota {quota.name}: {state}, and this call adds {in_figures(charge.amount)}."
    return Finding(kind, f"{reason} {quota.reason}".strip(), risk, meta)


def _bill(quota: Quota, case: Case) -> _Bill:
    charges, problem = {}, None
    for actor in actors(case):
        try:
            if holds(quota.when, case, actor):
                account = _account(quota, case, actor)
                charges[account] = Charge(quota, account, _amount(quota, case, actor))
        except Unevaluable as error:
            problem = error
    return _Bill(list(charges.values()), problem)


def _account(quota: Quota, case: Case, actor: Actor) -> str:
    key: Any = value_of(quota.per, case, actor) if quota.per else "everyone"
    parts = [as_key(part) for part in (key if isinstance(key, list) else [key])]
    if not (parts and all(parts)):
        raise Unevaluable(f"{quota.per} names nobody")
    # A model may write one address in any letter case.
    return canonical([quota.name, bool(quota.sum), *(str(part).casefold() for part in parts)])


def _amount(quota: Quota, case: Case, actor: Actor) -> float:
    amount = as_amount(value_of(quota.sum, case, actor)) if quota.sum else 1.0
    if amount is None:
        raise Unevaluable(f"{quota.sum} is not a plain number")
    return min(max(amount, 0.0), _LARGEST_AMOUNT)
