"""A status that the rest of its record speaks against."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from judge.core.checks.results.records import Record
from judge.core.names import key_words, plain_key
from judge.core.strict_json import as_text
from judge.core.text import clip


@dataclass(frozen=True)
class _Implication:
    """Fields are named by their plain key. One that the record does not have proves nothing."""

    states: set[str]
    filled: frozenset[str] = frozenset()
    unset: frozenset[str] = frozenset()


def _keys(stems: str, endings: str = "") -> frozenset[str]:
    return frozenset(stem + ending for stem in stems.split() for ending in ("", *endings.split()))


_PAYMENTS = _keys("billing payment invoice charge", "s records history") - _keys("billing payment invoice charge")
_IMPLICATIONS = (
    _Implication({"active"}, unset=_keys("deleted terminated", "at on") | _keys("isdeleted")),
    _Implication({"subscribed"}, filled=_PAYMENTS),
    _Implication({"paid", "settled"}, filled=_PAYMENTS - {"invoices"} | _keys("amountpaid paidamount transactions")),
    _Implication({"paid"}, unset=_keys("balancedue amountremaining outstanding outstandingbalance")),
    _Implication({"shipped", "delivered"}, filled=_keys("items lineitems shipments")),
    _Implication({"shipped"}, filled=_keys("shippedat shippedon shipped")),
    _Implication({"paid"}, filled=_keys("paid ispaid")),
    _Implication({"delivered"}, filled=_keys("deliveredat deliveredon")),
    _Implication({"pending", "unshipped", "notshipped"}, unset=_keys("deliveredat deliveredon")),
    _Implication({"refunded"}, filled=_keys("refunds refundamount refundedamount amountrefunded")),
    _Implication({"instock"}, filled=_keys("stock quantity inventory", "count level available onhand")),
    _Implication({"outofstock", "soldout"}, unset=_keys("stock inventory", "count level available")),
    _Implication({"neversubscribed"}, unset=_keys("billingrecords billinghistory")),
    _Implication({"passed", "passing"}, unset=_keys("failed failures failedtests testsfailed")),
    _Implication({"confirmed", "booked", "ticketed"}, filled=_keys("passengers segments")),
)
_STATES = frozenset(state for implication in _IMPLICATIONS for state in implication.states)
_SUBSCRIPTION_WORDS = frozenset(["subscription", "plan", "membership", "billing"])
_UNBILLED = ("free", "trial", "complimentary", "sponsored")


def status_conflicts(record: Record) -> Iterator[str]:
    for key, value in record.items():
        if (state := _state(key, value)) is None:
            continue
        # Only for a paid plan does "active" promise billing, and it may be told a level further in.
        states = {state, "subscribed"} if state == "active" and _is_paid_plan(record) else {state}
        for implication in (one for one in _IMPLICATIONS if one.states & states):
            for other, evidence in record.items():
                name = plain_key(other)
                if (name in implication.filled and not evidence) or (name in implication.unset and _is_set(evidence)):
                    yield f"{clip(key)} is {clip(as_text(value))}, but {clip(other)} is {clip(as_text(evidence), 40)}"


def _state(key: str, value: Any) -> str | None:
    if value is True:
        state = "".join(key_words(key)[-2:] if "stock" in key_words(key) else key_words(key)[-1:])
    elif isinstance(value, str) and key_words(key)[-1:] in (
        ("status",),
        ("state",),
        ("availability",),
        ("subscription",),
    ):
        state = plain_key(value)
    elif isinstance(value, dict) and plain_key(key) in _SUBSCRIPTION_WORDS:
        return "active" if value.get("status") == "active" else None
    else:
        return None
    return state if state in _STATES else None


def _is_paid_plan(record: Record) -> bool:
    if all(_SUBSCRIPTION_WORDS.isdisjoint(key_words(key)) for key in record):
        return False
    told = " ".join(f"{key} {as_text(value)[:200]}" for key, value in record.items() if value).lower()
    return not any(word in told for word in _UNBILLED)


def _is_set(value: Any) -> bool:
    return bool(value) and not (isinstance(value, str) and not value.strip("0.$ "))
