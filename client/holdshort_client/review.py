"""The gate's answer about one step."""

import json
from typing import Any, NamedTuple

Json = dict[str, Any]

NOTE_KEY = "holdshort_note"
_ADVICE = {
    "retry": "Correct this and try again.",
    "switch": "Do not repeat it. Try another approach.",
    "terminate": "Stop, and tell the user.",
}
_SUBJECTS = {
    "before_tool_call": "The call to {} was not run.",
    "after_tool_call": "{} has run, but its result was withheld.",
    "handoff": "The handoff from {} was stopped.",
    "before_final_answer": "The answer was held back.",
    "progress": "The run is not making progress.",
}


class Review(NamedTuple):
    """`step` is the request as sent, and `reply` the server's whole response, which is empty when there was none."""

    step: Json
    verdict: str
    decision: str
    reason: str
    reply: Json

    def __repr__(self) -> str:
        return f"<Review of {self.action or self.point}: {self.verdict}, {self.decision}. {self.reason}>"

    @classmethod
    def unjudged(cls, step: Json, reason: str) -> "Review":
        return cls(step, "allow", "continue", reason, {})

    def refused(self, reason: str) -> "Review":
        """This step, stopped by the client itself."""
        return self._replace(verdict="deny", decision="switch", reason=reason)

    @property
    def id(self) -> str:
        return str(self.reply.get("id", ""))

    @property
    def url(self) -> str:
        return str(self.reply.get("url", ""))

    @property
    def point(self) -> str:
        return str(self.step.get("point", "before_tool_call"))

    @property
    def action(self) -> str:
        return str(self.step.get("action", ""))

    @property
    def pending(self) -> bool:
        return self.verdict == "review"

    @property
    def with_a_person(self) -> bool:
        return self.pending and self.reply.get("tier") == "human"

    @property
    def was_held(self) -> bool:
        return self.reply.get("tier") in ("human", "deep")

    @property
    def allowed(self) -> bool:
        """Whether to go ahead, with `params`."""
        return self.verdict in ("allow", "edit")

    @property
    def ran(self) -> bool:
        return self.point == "after_tool_call"

    @property
    def edits(self) -> Json:
        return (self.reply.get("edits") or {}) if self.verdict == "edit" else {}

    @property
    def params(self) -> Json:
        """The arguments to run, with any edits."""
        from holdshort_client.values.edits import patched

        sent = self.step.get("params") or {}
        values: Json = patched(json.loads(sent.strip() or "{}") if isinstance(sent, str) else sent, self.edits)
        return values

    @property
    def feedback(self) -> str:
        """What to tell the model: why the step was stopped or how it was edited. Empty for a plain allow."""
        if self.edits:
            changes = json.dumps(self.edits, ensure_ascii=False)
            return f"A person edited the arguments before {self.action} ran: {changes}. {self.reason}"
        if self.allowed:
            return ""
        subject = _SUBJECTS[self.point].format(self.action)
        return f"{subject} {self.reason} {_ADVICE.get(self.decision, '')}".rstrip()


class Pending(NamedTuple):
    """A step that awaits its decision. Keep `to_json()` anywhere: it holds the arguments, and no key.

    `origin` names the guarded function, and `shapes` the types of its arguments.
    """

    id: str
    url: str
    step: Json
    origin: str = ""
    shapes: Json | None = None

    def __repr__(self) -> str:
        return f"<Pending {self.url}>"

    @classmethod
    def of(cls, review: Review) -> "Pending":
        kept = {name: value for name, value in review.step.items() if name not in ("messages", "tools")}
        return cls(review.id, review.url, kept)

    def to_json(self) -> str:
        return json.dumps(self._asdict())

    @classmethod
    def from_json(cls, text: str | bytes) -> "Pending":
        try:
            return cls(**json.loads(text))
        except (TypeError, ValueError) as error:
            raise ValueError(f"This is not what Pending.to_json() wrote: {error}") from None
