"""The inbox as one reviewer sees it: in what order, and which case comes next."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, zip_longest

from judge.gateway import selectors
from judge.gateway.inbox.approvers import person
from judge.gateway.inbox.claims import live_claims
from judge.gateway.models import Review
from judge.gateway.models.inbox import Approval
from reviews.case.presenting import CaseView

_SHOWN = 25


@dataclass(frozen=True)
class Entry:
    case: CaseView
    remark: str


class Queue:
    """Nothing is read until it is asked for."""

    def __init__(self, reviewer: str) -> None:
        self._reviewer = reviewer
        self.first_agent = ""

    @cached_property
    def _waiting(self) -> list[tuple[int, str]]:
        return list(selectors.inbox().values_list("pk", "agent"))

    @cached_property
    def holders(self) -> dict[int, str]:
        return dict(live_claims().values_list("review_id", "holder"))

    @cached_property
    def _approvers(self) -> dict[int, str]:
        approvals = Approval.objects.filter(review__in=selectors.inbox().order_by().values("pk"))
        return dict(approvals.values_list("review_id", "author"))

    @property
    def length(self) -> int:
        return len(self._waiting)

    @property
    def hidden(self) -> int:
        return max(0, self.length - _SHOWN)

    def next_case(self, *, after_agent: str, skipped: Sequence[int]) -> int | None:
        """The case that the reviewer already has open, or else the next agent's turn. Skipped ones come last."""
        free = [pk for pk in self._in_turns(after_agent, after=True) if self._is_free(pk)]
        lateness = {pk: place for place, pk in enumerate(skipped, 1)}
        return min(free, key=lambda pk: (pk not in self.holders, lateness.get(pk, 0)), default=None)

    @cached_property
    def remarks(self) -> dict[int, str]:
        """The cases listed, in order, each with what is going on around it."""
        return {pk: self._remark(pk) for pk in islice(self._in_turns(self.first_agent, after=False), _SHOWN)}

    @cached_property
    def entries(self) -> list[Entry]:
        reviews = Review.objects.select_related("payload").in_bulk(self.remarks)
        return [Entry(CaseView(reviews[pk]), remark) for pk, remark in self.remarks.items()]

    def _in_turns(self, agent: str, *, after: bool) -> list[int]:
        """Agents take turns, each with its nearest deadline, so that one's flood cannot bury the others."""
        by_agent: defaultdict[str, list[int]] = defaultdict(list)
        for pk, name in self._waiting:
            by_agent[name].append(pk)
        if not agent and by_agent:
            agent, after = next(iter(by_agent)), False
        ring = sorted(by_agent, key=lambda name: (name <= agent if after else name < agent, name))
        return [pk for turn in zip_longest(*(by_agent[name] for name in ring)) for pk in turn if pk]

    def _is_free(self, pk: int) -> bool:
        return self.holders.get(pk, self._reviewer) == self._reviewer and not self._approved_by_reviewer(pk)

    def _approved_by_reviewer(self, pk: int) -> bool:
        return pk in self._approvers and person(self._approvers[pk]) == person(self._reviewer)

    def _remark(self, pk: int) -> str:
        if self.holders.get(pk, self._reviewer) != self._reviewer:
            return f"with {self.holders[pk]}"
        if self._approved_by_reviewer(pk):
            return "you approved"
        return "1 of 2 approvals" if pk in self._approvers else ""
