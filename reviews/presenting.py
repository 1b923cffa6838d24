"""A stored review, arranged for a person to read."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from judge.core.merge_patch import apply_patch
from judge.core.request import Request, read_request
from judge.core.strict_json import as_text, dotted, leaves, unwrap
from judge.core.text import printable
from judge.core.vocabulary import Mode, Outcome, Point, Tier, Verdict
from judge.gateway.cases import stored_case
from judge.gateway.models import Action, Signal, TierVerdict
from judge.gateway.records import as_signal

# The least trustworthy first, since an argument with several values is marked by its worst.
_ORIGINS = {
    "nowhere": ("not in the conversation", "bad"),
    "tool_text": ("from free text in a tool result", "warn"),
    "derived": ("composed by the agent", "plain"),
    "tool_field": ("from a tool result", "plain"),
    "system": ("from the system prompt", "plain"),
    "user": ("from the user", "good"),
}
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
class Badge:
    text: str
    tone: str


@dataclass(frozen=True)
class Argument:
    name: str
    value: str
    is_text: bool
    origin: Badge | None


@dataclass(frozen=True)
class Line:
    role: str
    text: str


def pretty(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, indent=2, ensure_ascii=False)


class CaseView:
    def __init__(self, action: Action) -> None:
        self.action = action

    @cached_property
    def request(self) -> Request:
        sent = read_request(self.action.payload.body)
        return sent if sent.conversation.turns or not self.action.run_key else stored_case(self.action).request

    @property
    def heading(self) -> str:
        return _HEADINGS[self.request.point]

    @property
    def latest_request(self) -> str:
        return next(reversed(self.request.user_texts), "")

    @property
    def first_request(self) -> str:
        """How the conversation began, when the latest message may be only a "yes"."""
        texts = self.request.user_texts
        return texts[0] if len(texts) > 1 else ""

    @property
    def state(self) -> Badge:
        action = self.action
        if action.outcome == Outcome.FAILED and action.would_verdict in _UNJUDGED and action.tier != Tier.HUMAN:
            return Badge(_UNJUDGED[action.would_verdict][action.mode == Mode.SHADOW], "warn")
        if action.mode == Mode.SHADOW:
            return Badge(*_WOULD.get(Outcome(action.outcome), ("Would hold", "warn")))
        if action.pending:
            return Badge("Waiting for a person" if action.tier == Tier.HUMAN else "A model is looking", "warn")
        if action.tier == Tier.TIMEOUT:
            return Badge("Timed out", "bad")
        return Badge(*_ENDED[Verdict(action.verdict), action.tier == Tier.HUMAN])

    @property
    def why(self) -> str:
        outcome, shadow = self.action.outcome, self.action.mode == Mode.SHADOW
        by_fallback = self.action.would_verdict if outcome == Outcome.FAILED else None
        if outcome == Outcome.ALLOWED or by_fallback == Verdict.ALLOW:
            return "Why it was allowed"
        tense = "would be" if shadow else "is" if self.action.pending else "was"
        return f"Why it {tense} {'denied' if outcome == Outcome.REJECTED or by_fallback == Verdict.DENY else 'held'}"

    @property
    def call_line(self) -> str:
        request = self.request
        if request.point is Point.BEFORE_FINAL_ANSWER:
            return request.answer
        if request.arguments.error:
            return as_text(request.arguments.sent)
        return ", ".join(f"{name}: {as_text(value)}" for name, value in request.params.items())

    @cached_property
    def arguments(self) -> list[Argument]:
        light = next((row for row in self.action.signals.all() if row.evaluator == Tier.LIGHT), None)
        origins = light.meta.get("origins", {}) if light else {}
        rows = []
        for name, value in self.request.params.items():
            found = {origins.get(dotted(path)) for path, _ in leaves(value, (name,))} if origins else set()
            origin = next((Badge(*badge) for key, badge in _ORIGINS.items() if key in found), None)
            rows.append(Argument(name, pretty(value), isinstance(value, str), origin))
        return rows

    @property
    def metadata(self) -> list[tuple[str, str]]:
        """As pairs, since a template would take a key named "items" for the method."""
        return list(self.request.metadata.items())

    @property
    def editable(self) -> bool:
        return self.request.point is Point.BEFORE_TOOL_CALL

    @property
    def params_json(self) -> str:
        return printable(pretty(self.request.params))

    @property
    def edited_params(self) -> str:
        return pretty(apply_patch(self.request.params, self.action.edits)) if self.action.edits else ""

    @property
    def result(self) -> str | None:
        has_result = self.request.point in (Point.AFTER_TOOL_CALL, Point.HANDOFF)
        return pretty(unwrap(self.request.result)) if has_result else None

    @cached_property
    def transcript(self) -> list[Line]:
        conversation = self.request.conversation
        lines = [(index, Line(turn.role, turn.text)) for index, turn in enumerate(conversation.turns) if turn.text]
        lines += [(call.turn, Line("call", f"{call.name} {as_text(call.arguments)}")) for call in conversation.calls]
        return [line for _, line in sorted(lines, key=lambda entry: entry[0])]

    @cached_property
    def signals(self) -> list[tuple[Signal, str]]:
        return [(row, as_signal(row).kind.level) for row in self.action.signals.all()]

    @cached_property
    def verdicts(self) -> list[TierVerdict]:
        return list(self.action.verdicts.all())

    @property
    def person(self) -> TierVerdict | None:
        return next((verdict for verdict in self.verdicts if verdict.tier == Tier.HUMAN), None)
