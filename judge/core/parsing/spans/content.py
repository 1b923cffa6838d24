"""What a span says of an agent's work, whichever convention it was written in."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from judge.core.conversation import read_conversation
from judge.core.errors import BadInput
from judge.core.parsing import fields
from judge.core.parsing.strict_json import MAX_BYTES, as_text, compact, unwrap
from judge.core.parsing.transcripts import parts
from judge.core.parsing.transcripts.messages import Transcript
from judge.core.parsing.transcripts.records import tools_in
from judge.core.request import read_request
from judge.core.shortening import short_result

Attributes = dict[str, Any]


class Kind(StrEnum):
    MODEL = "model"
    TOOL = "tool"
    AGENT = "agent"
    # A model's span that shows no reply.
    PROMPT = "prompt"


@dataclass
class Content:
    """Chat messages, one part in each. Those of a tool span are its call and, if it has one, its result."""

    kind: Kind
    messages: list[parts.Message]
    tools: list[Any] = field(default_factory=list)
    # The messages before this place were the span's input.
    reply_start: int = 0
    # False for a tool span that left its arguments out, or gave them without their names.
    knows_arguments: bool = True
    unknown_parts: list[str] = field(default_factory=list)

    @property
    def inputs(self) -> list[parts.Message]:
        return self.messages[: self.reply_start]

    @property
    def request(self) -> str:
        """All that the user said."""
        return "\n".join(each["content"] for each in self.messages if each["role"] == "user")

    def after(self, asking: "Content") -> "Content":
        """A tool's span, as the reply to what another span was asked."""
        messages = [*asking.inputs, *self.messages]
        return replace(self, messages=messages, tools=asking.tools, reply_start=asking.reply_start)


def of_conversation(kind: Kind, inputs: list[Any], outputs: list[Any], tools: list[Any]) -> Content | None:
    """None if the messages are only outlines, as some instrumentations send when content is switched off."""
    transcript = Transcript(0)
    for message in inputs:
        transcript.add(message, "an input message")
    reply_start = len(transcript.messages)
    for message in outputs:
        transcript.add(message, "an output message")
    if not any(map(_says_something, transcript.messages)):
        return None
    if kind is Kind.MODEL and reply_start == len(transcript.messages):
        kind = Kind.PROMPT
    return _checked(Content(kind, transcript.messages, tools, reply_start, unknown_parts=[*transcript.skipped]))


def offered(definitions: list[Any]) -> list[Any] | None:
    """None if they cannot be read. A span is still judged without them."""
    try:
        tools = tools_in({"tools": definitions})
        read_request({"point": "progress", "tools": tools})
    except BadInput:
        return None
    return tools


def of_tool(name: Any, call_id: Any, arguments: Any, result: Any, error: str) -> Content | None:
    if arguments is None and result is None:
        return None
    are_named = isinstance(unwrap(arguments), dict)
    if not are_named:
        arguments = {"input": arguments} if arguments else {}
    messages = [parts.call({"id": call_id, "name": name, "arguments": arguments}, "tool")]
    if result is not None or error:
        messages.append(parts.result({"id": call_id, "result": result, "error": error}))
    return _checked(Content(Kind.TOOL, messages, knows_arguments=are_named))


def _says_something(message: parts.Message) -> bool:
    if calls := message.get("tool_calls"):
        return bool(calls[0]["function"]["arguments"])
    return message["role"] != "system" and bool(message["content"])


def _checked(content: Content) -> Content:
    """What could not be judged is refused now, while its sender can be told."""
    for call in read_conversation(content.messages).calls:
        if not fields.name({"A tool's name": call.name.strip()}, "A tool's name"):
            raise BadInput("A tool's name is empty.")
    if _is_too_large(content):
        for message in content.messages:
            if message["role"] == "tool":
                message["content"] = short_result(as_text(message["content"]), "")
        if _is_too_large(content):
            raise BadInput("Its content is larger than 4 MB, even without its long results.")
    return content


def _is_too_large(content: Content) -> bool:
    return len(compact([content.messages, content.tools])) > MAX_BYTES
