"""Cases made from reviewed steps. They wait here until `eval pull` writes them into a suite."""

from collections.abc import Sequence

from django.db import transaction
from django.utils import timezone

from evals.core.capture import case_from_step
from evals.core.suite import Case
from evals.models import CapturedCase
from judge.gateway import audit
from judge.gateway.errors import Conflict
from judge.gateway.intake.cases import stored_case
from judge.gateway.models import Review
from judge.gateway.storage.payloads import is_erased


def capture(review: Review, *, author: str) -> CapturedCase:
    """Asking again makes the case anew, as after a change of label."""
    if not review.label:
        raise Conflict("Decide or label the step first: that says what the case should expect.", code="unlabelled")
    if is_erased(review):
        raise Conflict("This step's content has been erased.", code="erased")
    step, verdict = stored_case(review), review.verdicts.filter(tier="human").first()
    case = case_from_step(
        step.request,
        step.policy,
        good=review.label == "good",
        edits=review.edits if review.label == "bad" else None,
        note=verdict.reason if verdict else "",
        case_id=f"review-{review.uid.hex[:12]}",
        scene=review.name,
        today=timezone.now().date(),
    )
    fields = {"agent": review.agent, "case_json": case.as_json(), "author": author}
    with transaction.atomic():
        audit.record(author, "eval_case", f"made the eval case {case.id}", review=review)
        return CapturedCase.objects.update_or_create(review=review, defaults=fields)[0]


def discard(captured: CapturedCase, *, author: str) -> None:
    with transaction.atomic():
        audit.record(author, "eval_case", f"discarded the eval case {captured.case_json['id']}")
        captured.delete()


def captured_cases(agent: str = "") -> list[Case]:
    rows = CapturedCase.objects.order_by("pk").values_list("agent", "case_json")
    return [Case.model_validate(case) for owner, case in rows if agent in ("", owner)]


def forget_erased(review_ids: Sequence[int], **signal: object) -> None:
    """Masking can miss something, so a case goes when its step is erased."""
    CapturedCase.objects.filter(review__in=review_ids).delete()
