"""A stored review, arranged for a person to read."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from judge.core.case import Case
from judge.core.parsing.merge_patch import apply_patch
from judge.core.parsing.strict_json import as_text, unwrap
from judge.core.parsing.text import clip
from judge.core.request import Request
from judge.core.signals import Kind
from judge.core.vocabulary import Mode, Outcome, Point, Tier, Verdict
from judge.gateway.inbox.approvers import approvers_needed
from judge.gateway.inbox.capacity import was_turned_away
from judge.gateway.intake.cases import policy_of, stored_case
from judge.gateway.intake.records import as_signal
from judge.gateway.models import Review, Signal, TierVerdict
from judge.gateway.models.inbox import Approval, Vote
from judge.gateway.storage.payloads import is_erased, sent_request, sent_step
from reviews.case.arguments import Argument, arguments_of, pretty
from reviews.case.origins import Badge, Line, Tracing
from reviews.case.passages import BothEnds
from reviews.case.precedents import Precedents, precedents
from reviews.case.quotas import QuotaStanding, standings

VOTED = {Verdict.ALLOW: "Approved", Verdict.EDIT: "Approved with edits", Verdict.DENY: "Denied"}
_WOULD = {
    Outcome.ALLOWED: ("Allowed", "good"),
    Outcome.REJECTED: ("Would deny", "bad"),
    Outcome.UNDECIDED: ("A model is looking", "plain"),
}
_ENDED = {
    (Verdict.ALLOW, True): ("Approved", "good"),
    (Verdict.EDIT, True): ("Approved with edits", "good"),
    (Verdict.DENY, True): ("Denied by a person", "bad"),
    (Verdict.ALLOW, False): ("Allowed", "good"),
    (Verdict.DENY, False): ("Denied", "bad"),
}
# When a judge failed and the fallback settled the step: in enforce mode, and in shadow.
_OUTSIDE_THE_INBOX = {"asked": "Asked at the keyboard", "ran": "Approved at the keyboard"}
_UNJUDGED: dict[str, tuple[str, str]] = {
    Verdict.ALLOW: ("Allowed unjudged", "Allowed unjudged"),
    Verdict.DENY: ("Denied unjudged", "Would deny unjudged"),
}
_HEADINGS = {
    Point.BEFORE_TOOL_CALL: "The agent wants to call",
    Point.AFTER_TOOL_CALL: "The agent called",
    Point.HANDOFF: "The agent is handing off from",
    Point.BEFORE_FINAL_ANSWER: "The agent wants to answer",
    Point.PROGRESS: "The agent asks whether it is making progress",
}


@dataclass(frozen=True)
class Change:
    """One argument that a reviewer changed. None stands for an argument that is absent."""

    name: str
    before: str | None
    after: str | None


def _as_it_ran(name: str, sent: dict[str, Any], edited: dict[str, Any]) -> str:
    if name not in edited:
        return f"{name} removed"
    was = "" if sent.get(name) == edited[name] else f" (edited from {clip(as_text(sent.get(name)), 40)})"
    return f"{name}: {as_text(edited[name])}{was}"


class CaseView:
    def __init__(self, review: Review) -> None:
        self.review = review

    @cached_property
    def step(self) -> Request:
        """The request without its conversation, which lists can do without."""
        return sent_step(self.review)

    @cached_property
    def request(self) -> Request:
        sent = sent_request(self.review)
        is_complete = (sent.conversation.turns or not self.review.run_key) and not sent.parent
        return sent if is_complete else self._case.request

    @cached_property
    def _case(self) -> Case:
        return stored_case(self.review)

    @cached_property
    def _tracing(self) -> Tracing:
        return Tracing(self._case)

    @property
    def erased(self) -> bool:
        return is_erased(self.review)

    @property
    def heading(self) -> str:
        return _HEADINGS[self.step.point]

    @property
    def latest_request(self) -> str:
        return next(reversed(self.request.user_texts), "")

    @property
    def first_request(self) -> str:
        """How the conversation began, when the latest message may be only a "yes"."""
        texts = self.request.user_texts
        return texts[0] if len(texts) > 1 else ""

    @property
    def asked(self) -> list[BothEnds]:
        return [BothEnds(text) for text in (self.first_request, self.latest_request) if text]

    @property
    def question(self) -> str:
        return self.request.question

    @property
    def asked_between(self) -> int:
        return max(0, len(self.request.user_texts) - 2)

    @property
    def state(self) -> Badge:
        review = self.review
        if review.withdrawn_at or review.keyboard:
            return Badge(_OUTSIDE_THE_INBOX.get(review.keyboard, "Withdrawn"), "plain")
        if review.decides_at:
            return Badge("Being decided", "plain")
        if review.approval == "expired":
            return Badge("Approved, but never used", "warn")
        if was_turned_away(review):
            return Badge("Turned away", "bad")
        if review.outcome == Outcome.FAILED and review.would_verdict in _UNJUDGED and review.tier != Tier.HUMAN:
            return Badge(_UNJUDGED[review.would_verdict][review.mode == Mode.SHADOW], "warn")
        if review.mode == Mode.SHADOW:
            return Badge(*_WOULD.get(Outcome(review.outcome), ("Would hold", "warn")))
        if review.pending:
            return Badge("Waiting for a person" if review.tier == Tier.HUMAN else "A model is looking", "warn")
        if review.tier == Tier.TIMEOUT:
            return Badge("Timed out", "bad")
        return Badge(*_ENDED[Verdict(review.verdict), review.tier == Tier.HUMAN])

    @property
    def why(self) -> str:
        outcome, shadow = self.review.outcome, self.review.mode == Mode.SHADOW
        by_fallback = self.review.would_verdict if outcome == Outcome.FAILED else None
        if outcome == Outcome.ALLOWED or by_fallback == Verdict.ALLOW:
            return "Why it was allowed"
        tense = "would be" if shadow else "is" if self.review.pending else "was"
        return f"Why it {tense} {'denied' if outcome == Outcome.REJECTED or by_fallback == Verdict.DENY else 'held'}"

    @property
    def call_line(self) -> str:
        if self.erased:
            return "(erased)"
        request = self.step
        if request.point is Point.BEFORE_FINAL_ANSWER:
            return request.answer
        if request.arguments.error:
            return as_text(request.arguments.sent)
        edited = apply_patch(request.params, self.review.edits or {})
        arguments = ", ".join(_as_it_ran(name, request.params, edited) for name in {**request.params, **edited})
        return f"{clip(arguments)} → {as_text(request.result)}".strip() if self.has_result else arguments

    @cached_property
    def arguments(self) -> list[Argument]:
        reasons = (row.reason for row, level in self.signals if level != "pass")
        return arguments_of(self._case, self._tracing, reasons)

    @property
    def metadata(self) -> list[tuple[str, str]]:
        """As pairs, since a template would take a key named "items" for the method."""
        return list(self.step.metadata.items())

    @property
    def editable(self) -> bool:
        return self.step.point is Point.BEFORE_TOOL_CALL and not self.erased

    @cached_property
    def approvals(self) -> list[Approval]:
        return list(self.review.approvals.all())

    @cached_property
    def votes(self) -> list[tuple[Vote, str]]:
        """Each with its edits in words."""
        return [(vote, as_text(vote.edits) if vote.edits else "") for vote in self.review.votes.all()]

    @property
    def needs_two(self) -> bool:
        raised = {row.evaluator for row, _ in self.signals if not row.shadowed and row.kind != Kind.PASS}
        return bool(self.approvals) or approvers_needed(policy_of(self.review), self.review.name, raised) > 1

    @property
    def proposal(self) -> Approval | None:
        """An edit that one person has approved, and that waits for a second."""
        return next((approval for approval in self.approvals if approval.edits), None)

    @cached_property
    def _params_now(self) -> dict[str, Any]:
        edits = self.proposal.edits if self.proposal else self.review.edits
        params: dict[str, Any] = apply_patch(self.step.params, edits or {})
        return params

    @property
    def params_json(self) -> str:
        return pretty(self._params_now)

    @property
    def changes(self) -> list[Change]:
        before, after = (
            {name: json.dumps(value, ensure_ascii=False) for name, value in params.items()}
            for params in (self.step.params, self._params_now)
        )
        changes = (Change(name, before.get(name), after.get(name)) for name in {**before, **after})
        return [change for change in changes if change.before != change.after]

    @property
    def has_result(self) -> bool:
        return self.step.point in (Point.AFTER_TOOL_CALL, Point.HANDOFF) and not self.erased

    @property
    def result(self) -> str | None:
        return pretty(unwrap(self.step.result)) if self.has_result else None

    @property
    def transcript(self) -> list[Line]:
        return self._tracing.lines

    @cached_property
    def signals(self) -> list[tuple[Signal, str]]:
        return [(row, as_signal(row).kind.level) for row in self.review.signals.all()]

    @cached_property
    def quotas(self) -> list[QuotaStanding]:
        return standings(self.review, [row for row, _ in self.signals])

    @property
    def deep_signal(self) -> Signal | None:
        return next((row for row, _ in self.signals if row.tier == Tier.DEEP), None)

    @property
    def failures(self) -> list[Signal]:
        """Those of judges that failed and said why, which the agent is never told."""
        return [row for row, _ in self.signals if row.kind == Kind.ERROR and row.meta.get("detail")]

    @cached_property
    def verdicts(self) -> list[TierVerdict]:
        return list(self.review.verdicts.all())

    @property
    def person(self) -> TierVerdict | None:
        return next((verdict for verdict in self.verdicts if verdict.tier == Tier.HUMAN), None)

    @property
    def deciders(self) -> str:
        if self.review.verdict != Verdict.DENY and self.approvals:
            return " and ".join(approval.author for approval in self.approvals)
        return self.person.author if self.person else ""

    @cached_property
    def precedents(self) -> Precedents:
        return precedents(self.review)

    @property
    def similar(self) -> list[tuple["CaseView", TierVerdict]]:
        return [(CaseView(decision.review), decision) for decision in self.precedents.closest]
