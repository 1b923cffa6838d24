"""The quotas of one side of a replay, charged from nothing as the steps go by."""

from datetime import datetime

from django.db.models import Sum

from judge.core.case import Case
from judge.core.policy.quotas import charges_of
from judge.gateway.intake.ledger import hashed
from reviews.models.replays import ReplayUse


class ReplayedCharges:
    def __init__(self, replay_id: int, *, in_draft: bool) -> None:
        self._side = {"replay_id": replay_id, "in_draft": in_draft}
        # Those of the slice in hand, to be stored with it.
        self.unsaved: list[ReplayUse] = []

    def used(self, account: str, since: datetime) -> float:
        account = hashed(account)
        stored = ReplayUse.objects.filter(**self._side, account=account, at__gt=since).aggregate(total=Sum("amount"))
        recent = sum(use.amount for use in self.unsaved if use.account == account and use.at > since)
        return float(stored["total"] or 0) + recent

    def add(self, case: Case) -> None:
        for charge in charges_of(case):
            use = ReplayUse(**self._side, account=hashed(charge.account), at=case.now, amount=charge.amount)
            self.unsaved.append(use)
