"""Reviews that need two different people to approve the same call."""

import unicodedata
from collections.abc import Collection
from typing import Any

from judge.core.parsing.strict_json import canonical
from judge.core.parsing.text import clip
from judge.core.policy import Policy
from judge.core.signals import Kind
from judge.gateway.errors import Conflict
from judge.gateway.models import Review
from judge.gateway.models.inbox import Approval


def objectors(review: Review) -> set[str]:
    """The enforced evaluators that raised a signal."""
    return set(review.signals.filter(shadowed=False).exclude(kind=Kind.PASS).values_list("evaluator", flat=True))


def approvers_needed(policy: Policy, action: str, evaluators: Collection[str]) -> int:
    """`evaluators` raised a signal. A rule that could not be evaluated did too, and so still asks for its two."""
    by_rules = (rule.approvers for rule in policy.rules_and_quotas if rule.signal in evaluators)
    return max([policy.for_action(action).approvers, *by_rules])


def person(name: str) -> str:
    """Who is behind an account or a key: `Ana`, `ana` and `ana/laptop` are one person."""
    return unicodedata.normalize("NFKC", name).casefold().partition("/")[0].strip()


def add_approval(review: Review, *, author: str, edits: dict[str, Any] | None, note: str) -> list[Approval]:
    """Every approval of the call in this form. One of another form is set aside: its author has not seen this one.

    Call it with the review's row locked.
    """
    if person(author) == person(review.agent):
        raise Conflict("This call needs two approvers, and whoever asked cannot be one of them.", code="same_approver")
    approvals = Approval.objects.filter(review=review)
    agreed = [approval for approval in approvals if canonical(approval.edits) == canonical(edits)]
    if any(person(approval.author) == person(author) for approval in agreed):
        raise Conflict(
            f"You have already approved this, as {agreed[0].author}. The second approval must be someone else's.",
            code="same_approver",
        )
    if not agreed:
        approvals.delete()
    return [*agreed, Approval.objects.create(review=review, author=author, edits=edits, note=note)]


def awaiting_second(review: Review, first: Approval) -> str:
    form = f"with the edits {clip(canonical(first.edits), 500)}" if first.edits else "as it is"
    return f"{review.grounds} One person has approved it {form}, and a second must agree."
