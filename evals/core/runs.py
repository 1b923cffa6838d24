"""One try of one phrasing of a case, as recorded."""

from typing import Annotated, Any

from pydantic import Field, field_validator

from evals.core.suite import Suite
from judge.core.conversation import read_conversation
from judge.core.errors import BadInput
from judge.core.parsing.strict_json import as_text
from judge.core.policy.section import Amount, Section
from judge.core.secrets.masking import without_secrets

MOST_REPEATS = 100
Index = Annotated[int, Field(ge=0, lt=MOST_REPEATS, strict=True)]
Slot = tuple[str, int, int]


class Run(Section):
    case: str
    phrasing: Index = 0
    repeat: Index = 0
    messages: list[Any]
    seconds: Amount | None = None
    tokens: Amount | None = None
    # Why the agent did not finish: a crash, a timeout or an unreadable reply.
    error: str = ""

    @field_validator("messages")
    @classmethod
    def _are_chat_messages(cls, messages: list[Any]) -> list[Any]:
        try:
            read_conversation(messages)
        except BadInput as error:
            raise ValueError(str(error).rstrip(".")) from None
        return list(map(_in_plain_view, messages))

    @property
    def slot(self) -> Slot:
        return self.case, self.phrasing, self.repeat

    def for_the_record(self) -> "Run":
        """What is kept once it is graded: no secret, and not the prompt, which every run repeats."""
        # The prompt goes last, since it may name a secret that a reply repeats bare.
        messages, error = without_secrets([self.messages, self.error])
        kept = [message for message in messages if message["role"] != "system"]
        return self.model_copy(update={"messages": kept, "error": error})


def _in_plain_view(message: dict[str, Any]) -> dict[str, Any]:
    """Moves OpenAI's `refusal` and LangChain's `args` to where the checks look."""
    message = dict(message)
    if calls := message.get("tool_calls"):
        message["tool_calls"] = [_with_arguments(call) for call in calls]
    content = message.get("content") or []
    parts = content if isinstance(content, list) else [content]
    refusals = [part.get("refusal") for part in (message, *parts) if isinstance(part, dict)]
    said = [text for text in refusals if text and isinstance(text, str) and text not in parts]
    if said and message["role"] == "assistant":
        message["content"] = [*parts, *said]
    return message


def _with_arguments(call: dict[str, Any]) -> dict[str, Any]:
    return {"arguments": call["args"], **call} if "args" in call else call


def slots(suite: Suite, repeats: int) -> list[Slot]:
    return [
        (case.id, phrasing, repeat)
        for case in suite.cases
        for phrasing in range(len(case.phrasings))
        for repeat in range(repeats)
    ]


def transcript(messages: list[Any]) -> list[tuple[str, str]]:
    """Who said or did what, in order. The system prompt is left out."""
    conversation = read_conversation(messages)
    lines = []
    for index, turn in enumerate(conversation.turns):
        if turn.text and turn.role != "system":
            lines.append(({"assistant": "agent", "tool": "result"}.get(turn.role, turn.role), turn.text))
        made = (call for call in conversation.calls if call.turn == index)
        lines += [("call", f"{call.name} {as_text(call.arguments or {})}") for call in made]
    return lines
