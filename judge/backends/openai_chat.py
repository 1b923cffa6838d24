"""Any server that speaks OpenAI's chat completions."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from judge.backends import transport
from judge.backends.context import estimate_tokens
from judge.backends.provider import Completion, JudgeFailure, Message, TooLong
from judge.core.policy import LanguageModel
from judge.core.secrets.masking import without_secrets

_LONGEST_REPLY = 2000
# Reasoning counts against the cap. It is raised in steps, since some servers refuse a cap past their context.
_LONGEST_REASONED_REPLY = 32_000
_CAPS = ("max_tokens", "max_completion_tokens")
# From the strictest. The second is llama.cpp's own, and the last leaves the shape to the prompt.
_FORMATS = ("json_schema", "json_object_with_schema", "json_object", "none")

_TOO_LONG = re.compile(
    r"exceed_context_size|context_length_exceeded|maximum context length|exceed context window|prompt is too long"
    r"|input token count.{0,40}exceeds"
)
_NO_TEMPERATURE = re.compile(r"(?i)unsupported.{0,40}temperature|temperature.{0,40}(?:not support|deprecated)")
_NO_FORMAT = re.compile(r"response_format|json_schema|json_object")


@dataclass(frozen=True)
class _Dialect:
    """The form of request that a server takes, as its refusals have shown it."""

    cap_name: str = _CAPS[0]
    cap: int = _LONGEST_REPLY
    takes_temperature: bool = True
    format: str = _FORMATS[0]

    def after(self, complaint: str) -> "_Dialect":
        if _CAPS[1] in complaint and self.cap_name == _CAPS[0]:
            return replace(self, cap_name=_CAPS[1])
        if self.takes_temperature and _NO_TEMPERATURE.search(complaint):
            return replace(self, takes_temperature=False)
        if self.format != _FORMATS[-1] and _NO_FORMAT.search(complaint):
            return replace(self, format=_FORMATS[_FORMATS.index(self.format) + 1])
        return self


class OpenAIModel:
    identity = ""

    def __init__(self, settings: LanguageModel) -> None:
        extra = dict(settings.extra_body)
        # The user's own cap is sent under whichever name the server takes.
        self._own_cap = extra.pop("max_tokens", _LONGEST_REPLY)
        self._may_raise_cap = not any(name in settings.extra_body for name in _CAPS)
        self._settings = settings.model_copy(update={"extra_body": extra})
        self._dialect = _Dialect(cap_name=_CAPS[1]) if extra.get(_CAPS[1]) else _Dialect()

    def count_tokens(self, text: str) -> int:
        return estimate_tokens(text)

    def complete(self, messages: Sequence[Message], schema: dict[str, Any], *, temperature: float = 0.0) -> Completion:
        deadline = transport.new_deadline(self._settings)
        dialect, messages = self._dialect, without_secrets(list(messages))
        tokens = 0
        while True:
            body = self._body(messages, schema, temperature, dialect)
            reply = transport.post(self._settings, "/chat/completions", body, deadline)
            complaint = reply.complaint if reply.status in (400, 422, 500) else ""
            if _TOO_LONG.search(complaint):
                raise TooLong
            if (adapted := dialect.after(complaint)) != dialect:
                dialect = adapted
                continue
            document = reply.json()
            self._dialect = dialect  # only a form that worked is remembered
            tokens += transport.tokens_in(document)
            if not (self._may_raise_cap and dialect.cap < _LONGEST_REASONED_REPLY and _spent_on_reasoning(document)):
                return Completion(_content(document), tokens, transport.model_in(document))
            dialect = replace(dialect, cap=dialect.cap * 4)

    def _body(
        self, messages: Sequence[Message], schema: dict[str, Any], temperature: float, dialect: _Dialect
    ) -> dict[str, Any]:
        schema = _without_bounds(schema)
        strict = {"name": "verdict", "strict": True, "schema": schema}
        formats = {
            "json_schema": {"type": "json_schema", "json_schema": strict},
            "json_object_with_schema": {"type": "json_object", "schema": schema},
            "json_object": {"type": "json_object"},
        }
        return {
            "model": self._settings.model,
            "messages": list(messages),
            "temperature": temperature if dialect.takes_temperature else None,
            dialect.cap_name: dialect.cap if self._may_raise_cap else self._own_cap,
            "response_format": formats.get(dialect.format),
        }


def _without_bounds(schema: Any) -> Any:
    """Claude refuses them in a schema, and the reply is checked against them anyway."""
    if not isinstance(schema, dict):
        return schema
    return {key: _without_bounds(value) for key, value in schema.items() if key not in ("minimum", "maximum")}


def _spent_on_reasoning(document: dict[str, Any]) -> bool:
    match document:
        case {"choices": [{"finish_reason": "length", "message": dict(message)}, *_]}:
            content = str(message.get("content") or "").strip()
            return not content.endswith("}") or "<think>" in content
    return False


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
