"""One span, reduced to what holdshort needs of it."""

from dataclasses import dataclass, field

from judge.core.parsing.fields import MAX_NAME
from judge.core.parsing.spans import genai, openinference
from judge.core.parsing.spans.content import Attributes, Content, Kind
from judge.core.parsing.strict_json import unwrap

_SESSIONS = ("gen_ai.conversation.id", "session.id")
_USERS = ("user.id", "enduser.id")
# Frameworks keep notes of their own among a caller's metadata.
_NOT_METADATA = ("langgraph_", "ls_", "lc_", "checkpoint_", "answered_at")
_MOST_METADATA = 20
_HIDDEN = "__REDACTED__"


@dataclass
class Span:
    trace_id: str
    span_id: str
    # Empty if no parent will come from this sender.
    parent_id: str
    # In nanoseconds.
    started: int
    session: str = ""
    metadata: dict[str, str] = field(default_factory=dict)
    content: Content | None = None
    # A model's or a tool's span that was sent with its content switched off.
    lacks_content: bool = False

    @property
    def matters(self) -> bool:
        return bool(self.content or self.lacks_content or self.session or self.metadata)

    def read(self, attributes: Attributes, name: str, error: str) -> None:
        """A span may follow both conventions, and have its content in either."""
        attributes = {key: value for key, value in attributes.items() if value != _HIDDEN}
        self.session = _first(attributes, _SESSIONS)
        own = unwrap(attributes.get("metadata"))
        pairs = [("session_id", self.session), ("user_id", _first(attributes, _USERS))]
        for key, value in own.items() if isinstance(own, dict) else ():
            if isinstance(value, str | int | float) and not key.startswith(_NOT_METADATA):
                pairs.append((key[:MAX_NAME], str(value)))
        self.metadata = {key: value[:MAX_NAME] for key, value in pairs[:_MOST_METADATA] if value}
        if first := genai.kind_of(attributes):
            self.content = genai.content_of(first, attributes, name, error)
        if second := openinference.kind_of(attributes, is_root=not self.parent_id):
            self.content = self.content or openinference.content_of(second, attributes, name, error)
        self.lacks_content = not self.content and (second or first) in (Kind.MODEL, Kind.TOOL)


def is_of_interest(attribute: str) -> bool:
    """A span that has no such attribute need not be read."""
    return attribute.startswith(("gen_ai.", "openinference.", *_SESSIONS, *_USERS))


def _first(attributes: Attributes, keys: tuple[str, ...]) -> str:
    return next((str(attributes[key]) for key in keys if attributes.get(key)), "")
