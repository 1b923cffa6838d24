"""What people decided about calls like this one."""

from dataclasses import dataclass
from functools import reduce
from itertools import product
from operator import or_
from typing import Any

from django.db.models import Q

from judge.core.vocabulary import Outcome, Tier, Verdict
from judge.gateway.inbox.labels import LABELS
from judge.gateway.models import Review, TierVerdict
from judge.gateway.storage.payloads import sent_step

_HELD = (Outcome.REQUIRED, Outcome.ESCALATED, Outcome.FAILED)
_LATEST_OF_A_KIND = 12
_SHOWN = 3


@dataclass(frozen=True)
class Precedents:
    closest: list[TierVerdict]
    latest: list[TierVerdict]

    @property
    def approved(self) -> int:
        return sum(each.verdict != Verdict.DENY for each in self.latest)

    @property
    def ids(self) -> str:
        return ",".join(str(each.review_id) for each in self.latest)


def precedents(review: Review) -> Precedents:
    """The closest among the latest decisions on the same action."""
    # Each kind is one range of the index action_misfires, so the work does not grow with the table.
    kinds = (
        Review.objects.filter(name=review.name, outcome=outcome, label=label, risk_class=review.risk_class)
        for outcome, label in product(_HELD, LABELS)
    )
    latest = reduce(or_, (Q(pk__in=kind.order_by("-pk").values("pk")[:_LATEST_OF_A_KIND]) for kind in kinds))
    ids = [pk for pk in Review.objects.filter(latest).values_list("pk", flat=True) if pk != review.pk]
    decided = TierVerdict.objects.filter(review__in=ids, tier=Tier.HUMAN).select_related("review__payload")
    # Only the latest few overall are a fair count: each kind was cut off at its own point in time.
    decisions = list(decided.order_by("-review_id"))
    counted = decisions[:_LATEST_OF_A_KIND]
    params = sent_step(review).params
    decisions.sort(key=lambda decision: _likeness(review, params, decision.review), reverse=True)
    return Precedents(decisions[:_SHOWN], counted)


def _likeness(review: Review, params: dict[str, Any], other: Review) -> float:
    theirs = sent_step(other).params
    arguments = sum(_closeness(value, theirs.get(name)) for name, value in params.items()) / max(1, len(params))
    return float(2 * arguments + 0.5 * (review.grounds == other.grounds) + 0.25 * (review.agent == other.agent))


def _closeness(one: Any, other: Any) -> float:
    if one == other:
        return 1.0
    if all(isinstance(value, int | float) and 0 < value < 1e300 for value in (one, other)):
        return float(min(one, other) / max(one, other))
    return 0.0
