"""Putting a check's steps to the gate. LiteLLM can only wait, so redeeming and withdrawing are done for it here."""

from contextlib import suppress
from datetime import timedelta
from typing import Any, NamedTuple

from django.utils import timezone

from judge.core.errors import BadInput
from judge.core.parsing.strict_json import compact
from judge.core.request import Request, read_request
from judge.core.vocabulary import Verdict
from judge.gateway.config.setup import Setup
from judge.gateway.errors import Conflict
from judge.gateway.inbox.approvals import redeem
from judge.gateway.inbox.withdrawal import give_up
from judge.gateway.intake.resent import read_step
from judge.gateway.intake.submit import submit
from judge.gateway.litellm.wire import Check, Json
from judge.gateway.models import Review
from judge.gateway.models.litellm import Hold
from judge.gateway.storage import prepared_sql

_MOST_STEPS = 200
# A held check is made again this often, which shows that LiteLLM still waits.
SECONDS_BETWEEN_REPEATS = 15
# Time enough for a retry to arrive, after LiteLLM has hung up.
_ABANDONED_AFTER = timedelta(seconds=60)
_BATCH = 500


class Step(NamedTuple):
    request: Request
    review: Review

    @property
    def is_open(self) -> bool:
        return self.review.pending or self.review.approval == "open"

    @property
    def refusal(self) -> str | None:
        review = self.review
        if review.verdict == Verdict.DENY:
            return str(review.reason)
        if review.approval == "expired":
            return "Its approval has lapsed."
        if review.approval == "spent" and review.attempt_id != self.request.call_id:
            return "Its approval was spent elsewhere."
        if review.verdict == Verdict.EDIT and not review.edits:
            return "A person edited it, and the edit has been erased."
        return None

    def spend_approval(self) -> None:
        """A step's id names one reply or one result, so only a repeat of its check can spend the approval again."""
        if self.review.approval:
            request = self.request
            with suppress(Conflict):  # `refusal` then says why
                redeem(self.review, name=request.action, arguments=request.arguments, attempt_id=request.call_id)


def refuse_too_many(items: list[Any], kind: str) -> None:
    if len(items) > _MOST_STEPS:
        raise BadInput(f"At most {_MOST_STEPS} {kind} can be judged at once; got {len(items)}.")


def ask(check: Check, setup: Setup, shared: Json, steps: list[Json]) -> list[Step]:
    """The messages of each step begin with those of the step before.

    All are read before any is judged, so that an unreadable one leaves no other in the inbox.
    """
    first, *others = ({"run_id": check.run_id, **shared, **step} for step in steps)
    # As text, a long conversation is read only from where it is new.
    requests = [read_step(check.agent, compact(first))]
    for body in others:
        requests.append(read_request(body, requests[-1].conversation))
    return [Step(request, submit(check.agent, request, setup=setup)) for request in requests]


def hold(steps: list[Step]) -> list[Review]:
    """Note that LiteLLM still wants these. Returns the reviews that are pending."""
    pending = [step.review for step in steps if step.review.pending]
    if pending:
        holds = [Hold(review=step.review, wanted_at=timezone.now()) for step in steps if step.is_open]
        with prepared_sql.writing():
            Hold.objects.bulk_create(
                holds, update_conflicts=True, unique_fields=["review"], update_fields=["wanted_at"]
            )
    return pending


def withdraw_abandoned() -> None:
    abandoned = Hold.objects.filter(wanted_at__lt=timezone.now() - _ABANDONED_AFTER)
    for each in abandoned.select_related("review")[:_BATCH]:
        if abandoned.filter(pk=each.pk).delete()[0]:
            give_up(each.review)
