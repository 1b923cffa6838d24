"""Opening a case claims it for a while, so that two reviewers do not read the same one."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from judge.gateway.models import Review
from judge.gateway.models.inbox import Claim


def live_claims() -> QuerySet[Claim]:
    return Claim.objects.filter(until__gt=timezone.now())


def claim(review: Review, holder: str, *, seconds: float) -> None:
    """Give up the holder's other claim, and take this one unless someone else has it."""
    now = timezone.now()
    with transaction.atomic():
        Claim.objects.filter(Q(holder=holder) | Q(until__lte=now)).delete()
        mine = Claim(review=review, holder=holder, until=now + timedelta(seconds=seconds))
        Claim.objects.bulk_create([mine], ignore_conflicts=True)


def release_claims(holder: str) -> None:
    Claim.objects.filter(holder=holder).delete()
