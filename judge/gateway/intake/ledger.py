"""The quotas' ledger. A running total for each account keeps a call's cost the same however many came before it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac

from judge.core.policy import Policy
from judge.core.policy.quotas import Charge
from judge.core.vocabulary import Verdict
from judge.gateway.models import Review
from judge.gateway.models.quotas import QuotaTotal, QuotaUse
from judge.gateway.storage.prepared_sql import fetch, insert, moment, write

_KEPT_AT_LEAST = timedelta(days=31)
_BATCH = 5000
# A redemption that beat its deadline may be committed a moment after it.
_GRACE = timedelta(minutes=1)

_LOCK = """
    INSERT INTO gateway_quotatotal (account, amount) VALUES (%s, 0)
    ON CONFLICT (account) DO UPDATE SET amount = gateway_quotatotal.amount
"""
_SAVE = "UPDATE gateway_quotatotal SET amount = %s, since = %s WHERE account = %s"
# One statement, so that the total and the uses are seen at one moment.
_STANDING = """
    SELECT total.amount, total.since,
        (SELECT SUM(amount) FROM gateway_quotause
            WHERE account = total.account AND is_open = FALSE AND at > total.since AND at <= %s),
        (SELECT 1 FROM gateway_quotause WHERE account = total.account AND is_open = TRUE LIMIT 1)
    FROM gateway_quotatotal total WHERE account = %s
"""
_SETTLED = "SELECT SUM(amount) FROM gateway_quotause WHERE account = %s AND is_open = FALSE AND at > %s"
_OPEN = """
    SELECT used.id, used.action_id, used.amount, used.at,
        step.redeemed_at IS NOT NULL OR (step.verdict = 'allow' AND step.redeem_by IS NULL),
        step.verdict = 'deny' OR step.redeem_by < %s,
        step.withdrawn_at IS NULL AND (step.redeem_by > %s OR step.decides_at IS NOT NULL
            OR (step.verdict = 'review' AND step.deadline > %s))
    FROM gateway_quotause used JOIN gateway_action step ON step.id = used.action_id
    WHERE used.account = %s AND used.is_open = TRUE
"""


@dataclass
class _Standing:
    settled: float
    held: float
    # The open uses whose calls have since gone ahead, which `settled` includes, and those that never will.
    went_ahead: list[int]
    ended: list[int]


@lru_cache(maxsize=1024)
def hashed(account: str) -> str:
    return salted_hmac("holdshort.quota", account, algorithm="sha256").hexdigest()[:32]


def used(account: str, since: datetime, but_for: int | None = None) -> float:
    """`but_for` is the id of a held review whose own charge is left out."""
    standing = _standing(hashed(account), since.timestamp(), but_for)
    return standing.settled + standing.held


def charge(review: Review, charges: Sequence[Charge], at: datetime, agrees: Callable[[Charge, float], None]) -> None:
    """Call it in the transaction that stores the review. `agrees` sees what is truly used, and may raise."""
    is_open = review.pending
    for each in sorted(charges, key=lambda each: each.account):  # one order, so that no two wait for each other
        account, since = hashed(each.account), (at - each.quota.span).timestamp()
        write(_LOCK, [account])
        standing = _standing(account, since, review.pk)
        agrees(each, standing.settled + standing.held)
        if standing.went_ahead:
            QuotaUse.objects.filter(pk__in=standing.went_ahead).update(is_open=False)
        if standing.ended:
            QuotaUse.objects.filter(pk__in=standing.ended).delete()
        use = {"review_id": review.pk, "quota": each.quota.name, "account": account, "amount": each.amount}
        insert(QuotaUse, {**use, "at": at.timestamp(), "is_open": is_open})
        write(_SAVE, [round(standing.settled + (0 if is_open else each.amount), 6), since, account])


def _standing(account: str, since: float, but_for: int | None) -> _Standing:
    total, summed_since, aged, has_open = next(iter(fetch(_STANDING, [since, account])), (0.0, None, None, True))
    settled = total - (aged or 0)
    if summed_since is not None and since < summed_since:  # the window has grown, or a later call got here first
        settled += fetch(f"{_SETTLED} AND at <= %s", [account, since, summed_since])[0][0] or 0
    # Taking much from a float leaves its rounding errors behind, so then it is added up anew.
    if summed_since is None or (aged or 0) > settled:
        settled = fetch(_SETTLED, [account, since])[0][0] or 0
    standing = _Standing(settled, 0.0, [], [])
    now = timezone.now()
    open_uses = fetch(_OPEN, [moment(now - _GRACE), moment(now), moment(now), account]) if has_open else []
    for use_id, review_id, amount, at, went_ahead, has_ended, may_go_ahead in open_uses:
        if went_ahead:
            standing.went_ahead.append(use_id)
            standing.settled += amount if at > since else 0
        elif has_ended:
            standing.ended.append(use_id)
        elif may_go_ahead and review_id != but_for:
            standing.held += amount
    return standing


def uses_between(account: str, since: datetime, until: datetime) -> QuerySet[QuotaUse]:
    """The uses behind a figure, for people to read."""
    now = timezone.now()
    is_held = Q(review__verdict=Verdict.REVIEW, review__deadline__gt=now)
    is_approved = Q(review__redeem_by__gt=now) | Q(review__redeemed_at__isnull=False)
    is_allowed = Q(review__verdict=Verdict.ALLOW, review__redeem_by=None)
    in_window = QuotaUse.objects.filter(account=hashed(account), at__gt=since.timestamp(), at__lte=until.timestamp())
    return in_window.filter(Q(is_open=False) | is_held | is_approved | is_allowed)


def forget_old(policy: Policy) -> None:
    """Uses outlive their window, so that it can be lengthened, and a case can show the calls behind its figure."""
    horizon = (timezone.now() - max([_KEPT_AT_LEAST, *(quota.span for quota in policy.quotas)])).timestamp()
    oldest = QuotaUse.objects.order_by("pk").values_list("pk", "at", "account")[:_BATCH]
    old = [(pk, account) for pk, at, account in oldest if at < horizon]
    with transaction.atomic():
        # A total that still holds one of them could never take it off again.
        QuotaTotal.objects.filter(account__in={account for _, account in old}, since__lt=horizon).delete()
        QuotaUse.objects.filter(pk__in=[pk for pk, _ in old]).delete()
