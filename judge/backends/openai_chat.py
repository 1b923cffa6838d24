"""Any server that speaks OpenAI's chat completions."""

import re
from collections.abc import Sequence
from typing import Any

from judge.backends import transport
from judge.backends.context import estimate_tokens
from judge.backends.provider import Completion, JudgeFailure, Message, TooLong
from judge.core.policy import LanguageModel
from judge.core.secrets.masking import without_secrets

_LONGEST_REPLY = 2000
_TOO_LONG = re.compile(r"exceed_context_size|context_length_exceeded|maximum context length|exceed context window")
# A field that some servers refuse, and what their refusal says.
_QUIRKS = {
    "max_tokens": re.compile(r"max_completion_tokens"),
    "temperature": re.compile(r"(?i)unsupported.{0,40}temperature|temperature.{0,40}not support"),
    "response_format": re.compile(r"response_format"),
}


class OpenAIModel:
    identity = ""

    def __init__(self, settings: LanguageModel) -> None:
        self._settings = settings
        self._refused: frozenset[str] = frozenset()

    def count_tokens(self, text: str) -> int:
        return estimate_tokens(text)

    def complete(self, messages: Sequence[Message], schema: dict[str, Any], *, temperature: float = 0.0) -> Completion:
        deadline = transport.new_deadline(self._settings)
        refused, messages = self._refused, without_secrets(list(messages))
        while True:
            body = self._body(messages, schema, temperature, refused)
            reply = transport.post(self._settings, "/chat/completions", body, deadline)
            complaint = reply.complaint if reply.status in (400, 422, 500) else ""
            if _TOO_LONG.search(complaint):
                raise TooLong
            quirk = next((name for name, said in _QUIRKS.items() if name not in refused and said.search(complaint)), "")
            if not quirk:
                break
            refused |= {quirk}
        document = reply.json()
        self._refused = refused  # only a form that worked is remembered
        return Completion(_content(document), transport.tokens_in(document), transport.model_in(document))

    def _body(
        self, messages: Sequence[Message], schema: dict[str, Any], temperature: float, refused: frozenset[str]
    ) -> dict[str, Any]:
        strict = {"type": "json_schema", "json_schema": {"name": "verdict", "strict": True, "schema": schema}}
        return {
            "model": self._settings.model,
            "messages": list(messages),
            "temperature": None if "temperature" in refused else temperature,
            "max_completion_tokens" if "max_tokens" in refused else "max_tokens": _LONGEST_REPLY,
            "response_format": {"type": "json_object", "schema": schema} if "response_format" in refused else strict,
        }


def _content(document: dict[str, Any]) -> str:
    try:
        choice = document["choices"][0]
        message, ending = choice["message"], choice.get("finish_reason")
        content, refusal = message.get("content"), message.get("refusal")
    except (LookupError, TypeError, AttributeError):
        raise JudgeFailure("its answer is not a chat completion") from None
    if refusal or ending == "content_filter":
        raise JudgeFailure("it refused to judge this step")
    if ending == "length":
        raise JudgeFailure("its reply was cut short")
    if not isinstance(content, str) or not content.strip():
        raise JudgeFailure("its reply is empty")
    return content
