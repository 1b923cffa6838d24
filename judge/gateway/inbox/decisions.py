"""A person's decision on a held review."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from judge.core.cascade.cascade import rules_report
from judge.core.case import Case
from judge.core.checks.budget import money_of
from judge.core.errors import BadInput
from judge.core.parsing.merge_patch import apply_patch
from judge.core.parsing.strict_json import canonical, dotted, leaves
from judge.core.parsing.text import clip, printable
from judge.core.policy.quotas import Charge, charges_of, quota_signals
from judge.core.request import Arguments
from judge.core.secrets.masking import hides_more_than_credentials
from judge.core.signals import Kind, Signal
from judge.core.vocabulary import Decision, Mode, Point, Tier, Verdict
from judge.gateway import audit
from judge.gateway.errors import Conflict
from judge.gateway.inbox.approvers import add_approval, approvers_needed, awaiting_second, objectors
from judge.gateway.inbox.claims import release_claims
from judge.gateway.inbox.closing import close
from judge.gateway.inbox.expiry import refreshed
from judge.gateway.inbox.labels import set_label
from judge.gateway.intake import ledger
from judge.gateway.intake.cases import policy_of, stored_case
from judge.gateway.models import Review
from judge.gateway.models.inbox import Approval, Vote
from judge.gateway.storage.payloads import is_erased
from judge.gateway.storage.search import index_again

MAX_NOTE = 2000
_MASK = "[secret:"
VERDICTS = {
    Verdict.ALLOW: (Decision.CONTINUE, "A person approved this.", "approved"),
    Verdict.EDIT: (Decision.RETRY, "A person approved this call with changed arguments.", "edited and approved"),
    Verdict.DENY: (Decision.SWITCH, "A person denied this.", "denied"),
}


def decide(
    review: Review, verdict: Verdict, *, author: str, note: str = "", edits: dict[str, Any] | None = None
) -> Review:
    """The review comes back still pending when this was the first of two approvals."""
    if len(note) > MAX_NOTE:
        raise BadInput(f"note: at most {MAX_NOTE} characters, got {len(note)}.")
    if edits and verdict is not Verdict.EDIT:
        raise BadInput(f"edits: only the verdict edit takes edits, and this one is {verdict}.")
    if not refreshed(review).pending:
        raise already_decided(review)
    if verdict is not Verdict.DENY and is_erased(review):
        raise BadInput("verdict: what the agent sent has been erased, so this call can only be denied.")
    changes: dict[str, Any] = {}
    edited = None
    raised = objectors(review)
    if verdict is Verdict.EDIT:
        edited, signals = _passing_edit(review, edits or {})
        changes = {"edits": edits, "money": money_of(edited)}
        # An edit is no way around a second approver, whether it leaves a rule's reach or enters it.
        raised |= {signal.evaluator for signal in signals}
    needed = 1 if verdict is Verdict.DENY else approvers_needed(policy_of(review), review.name, raised)
    with transaction.atomic():
        won = _apply(review, verdict, changes, author=author, note=note, needed=needed)
        if won and edited and Review.objects.filter(pk=review.pk, verdict=Verdict.EDIT).exists():
            _charge_edit(review, edited)
    review.refresh_from_db()
    if not won:
        raise already_decided(refreshed(review))
    return review


def _apply(review: Review, verdict: Verdict, changes: dict[str, Any], *, author: str, note: str, needed: int) -> bool:
    now = timezone.now()
    held = Review.objects.filter(verdict=Verdict.REVIEW, deadline__gt=now, decides_at=None)
    # Approvers of one review take turns, so that two at once are counted as two.
    if not held.select_for_update().filter(pk=review.pk).values_list("pk"):
        return False
    decision, sentence, verb = VERDICTS[verdict]
    summary = f"{verb} {clip(review.name)} for {review.agent}"
    vote = Vote(review=review, author=author, verdict=verdict, edits=changes.get("edits"), note=note)
    if needed > 1:
        agreed = add_approval(review, author=author, edits=changes.get("edits"), note=note)
        if len(agreed) < needed:
            held.filter(pk=review.pk).update(reason=awaiting_second(review, agreed[0]))
            release_claims(author)
            _record(vote, f"{summary}, as the first of two approvers")
            return True
        sentence = sentence.replace("A person", "Two people")
        note = " ".join(approval.note for approval in agreed if approval.note)
        summary += ", as the second of two approvers"
    elif verdict is not Verdict.DENY:
        Approval.objects.filter(review=review).delete()  # of an edit that this decision sets aside
    window = timedelta(seconds=policy_of(review).reviews.timeout)
    changes |= {
        "verdict": verdict,
        "decision": decision,
        "reason": f"{sentence} {printable(note)}".strip(),
        "tier": Tier.HUMAN,
        "redeem_by": None if verdict is Verdict.DENY else now + window,
    }
    close(review, held, tier=Tier.HUMAN, said=verdict, at=now, changes=changes, author=author, note=note)
    set_label(review, "good" if verdict is Verdict.ALLOW else "bad", author=author, explicit=False)
    _record(vote, summary)
    if verdict is Verdict.EDIT:
        index_again(review)
    return True


def _record(vote: Vote, summary: str) -> None:
    vote.event = audit.record(vote.author, "decision", summary, review=vote.review)
    vote.save()


def _charge_edit(review: Review, edited: Case) -> None:
    """The edited call's charges take the place of those of the call as it was sent."""

    def fits(charge: Charge, used: float) -> None:
        quota = charge.quota
        if charge.exceeds(used) and quota.verdict == "deny" and quota.mode is not Mode.SHADOW:
            raise BadInput(f"edits: the edited call would go over the quota {quota.name}.", code="edit_denied")

    with_every_quota = replace(edited, policy=policy_of(review))
    quota_signals(with_every_quota)
    review.quota_uses.all().delete()
    ledger.charge(review, charges_of(with_every_quota), review.created_at, fits)


def already_decided(review: Review) -> Conflict:
    if review.withdrawn_at:
        return Conflict("This review was withdrawn by its agent.", code="withdrawn")
    if review.decides_at and (vote := review.votes.filter(event=None).first()):
        said = f"This review is already decided: {vote.verdict}, by {vote.author}"
        return Conflict(f"{said}, unless that is undone or needs a second person.", code="already_decided")
    person = review.verdicts.filter(tier=Tier.HUMAN).first()
    by = person.author if person else {"timeout": "its deadline"}.get(review.tier, f"the {review.tier} tier")
    by = "shadow mode" if review.mode == Mode.SHADOW else by
    return Conflict(f"This review is already decided: {review.verdict}, by {by}.", code="already_decided")


def _passing_edit(review: Review, edits: dict[str, Any]) -> tuple[Case, Sequence[Signal]]:
    """The edited call and its signals, once the rules tier has found nothing in it to deny."""
    if review.point != Point.BEFORE_TOOL_CALL:
        raise BadInput(f"verdict: only a tool call that has yet to run can be edited, and this is {review.point}.")
    _refuse_masks(edits)
    case = stored_case(review)
    if case.request.truncated:
        raise BadInput("edits: only part of this call was sent. Approve or deny it as it is.", code="edit_masked")
    params = apply_patch(case.request.params, edits)
    if canonical(params) == canonical(case.request.params):
        raise BadInput("edits: nothing is changed. Change an argument, or approve the call as it is.")
    if hides_more_than_credentials([params, case.request.metadata]):
        raise BadInput(
            "edits: part of this call is masked, so the rules cannot check an edit of it. Approve or deny it as it is.",
            code="edit_masked",
        )
    stated = case.policy.rules_and_quotas
    enforced = case.policy.without({rule.signal for rule in stated if rule.mode is Mode.SHADOW})
    edited = replace(case, request=replace(case.request, arguments=Arguments(params, params)), policy=enforced)
    forbidding = {rule.signal for rule in stated if rule.verdict == "deny"}
    signals = [signal for signal in rules_report(edited).signals if signal.kind is not Kind.PASS]
    for signal in signals:
        if signal.kind in (Kind.FAIL, Kind.RULE_DENY):
            raise BadInput(f"edits: the edited call would be denied. {signal.reason}", code="edit_denied")
        # Otherwise "20,000" would get past a cap that 20000 cannot.
        if signal.evaluator in forbidding or signal.kind is Kind.ERROR:
            raise BadInput(f"edits: the edited call cannot be checked. {signal.reason}", code="edit_denied")
    return edited, signals


def _refuse_masks(edits: dict[str, Any]) -> None:
    for path, value in leaves(edits):
        if _MASK in f"{path}{value}":
            raise BadInput(
                f"edits: {clip(dotted(path))} holds a masked secret, and the agent would receive the mask in its "
                "place. Leave that argument as it is, or write it without the secret. A list is replaced as a whole.",
                code="edit_masked",
            )
