"""How much of each quota was used when a call came, and by which calls."""

from dataclasses import dataclass

from django.db.models import Count, Sum
from django.utils import timezone

from judge.core.policy.quotas import Charge, charges_of, in_figures, quota_signals
from judge.gateway.intake import ledger
from judge.gateway.intake.cases import stored_case
from judge.gateway.models import Review, Signal
from judge.gateway.models.quotas import QuotaUse

_MOST_LISTED = 10


@dataclass(frozen=True)
class QuotaStanding:
    name: str
    window: str
    used: str
    most: str
    adds: str
    calls: list[tuple[Review, str]]
    not_listed: int


def standings(review: Review, signals: list[Signal]) -> list[QuotaStanding]:
    """For a held call the figures are those of now, since others may have been decided while it waited."""
    told = {
        row.evaluator: row.meta["used"] for row in signals if row.evaluator.startswith("quota:") and "used" in row.meta
    }
    if not told:
        return []
    case = stored_case(review)
    quota_signals(case)
    charges = [charge for charge in charges_of(case) if charge.quota.signal in told]
    is_alone = len(charges) == len(told)
    return [_standing(review, charge, told[charge.quota.signal] if is_alone else None) for charge in charges]


def _standing(review: Review, charge: Charge, told: float | None) -> QuotaStanding:
    quota, until = charge.quota, timezone.now() if review.pending else review.created_at
    others = ledger.uses_between(charge.account, until - quota.span, until).exclude(review=review)
    totals = others.aggregate(calls=Count("pk"), amount=Sum("amount"))
    used = totals["amount"] or 0 if review.pending or told is None else told
    latest: list[QuotaUse] = list(others.select_related("review__payload").order_by("-at")[:_MOST_LISTED])
    calls = [(use.review, in_figures(use.amount)) for use in latest]
    most, adds = in_figures(quota.max), in_figures(charge.amount)
    return QuotaStanding(quota.name, quota.window, in_figures(used), most, adds, calls, totals["calls"] - len(calls))
