"""Replacing secrets with marks such as [secret:ab12cd]. Equal secrets get equal marks, so they can still be traced."""

import hmac
import os
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from judge.core.parsing import strict_json
from judge.core.request import PARAMS_FIELDS
from judge.core.secrets import clues
from judge.core.secrets.secret_places import MARK, is_secret_name, named_parts, places

# These name the step, and idempotency depends on them.
_UNMASKED_FIELDS = ("point", "action", "run_id", "call_id")
_PROSE_NAME = re.compile(r"(?i)^$|text|body|content|message|note|comment|answer|result|summary|subject")
# One token that mixes letters with digits or signs, and is neither an address, a path nor a plain name.
_TRACEABLE = re.compile(r"(?=.*[A-Za-z])(?=.*[^A-Za-z_.-])(?![a-z]+(?:_[a-z]+)+\d?$)[^\s@/]{8,}")
# A secret may hold signs, so a text is read as whole words, and also cut at the signs that stand around a value.
_TOKENS = (re.compile(r"""[^\s"'`]{8,200}"""), re.compile(r"""[^\s"'`=:,;@/&?()<>]{8,200}"""))
_QUOTED_START = 8
_MOST_TRACED = 100
_PASSING_SALT = os.urandom(32)


class Masker:
    """One for each request. It remembers what it has found, since a value that is labelled once may recur bare.

    Whoever writes a tool result can label anything a password. So a recurrence is masked only if it looks like a
    secret, and never where it is the whole of a field such as `to` or `customer`, which people must be able to read.
    """

    def __init__(self, salt: bytes) -> None:
        self._salt = salt
        self._found: dict[str, None] = {}

    @property
    def has_found(self) -> bool:
        return bool(self._found)

    def request(self, body: dict[str, Any]) -> dict[str, Any]:
        """The same object if it holds no secret."""
        fields = {key: _readable(key, value) for key, value in body.items() if key not in _UNMASKED_FIELDS}
        listed = [key for key in ("messages", "tools") if isinstance(fields.get(key), list)]
        self.learn({**fields, **dict.fromkeys(listed)}, *(item for key in listed for item in fields[key]))
        return {**body, **self.masked(fields)} if self._found else body

    def learn(self, *values: Any) -> None:
        """Only the values that have a clue are read, so a long list is quicker given item by item."""
        for value in values:
            for name, text in _strings(value) if clues.ANY_SECRET.is_in(strict_json.compact(value)) else ():
                self._found.update(dict.fromkeys(text[start:end] for start, end in places(name, text)))
        vars(self).pop("_traced", None)

    def recognise(self, value: Any, earlier: Any) -> None:
        """Learn those secrets in `value` that `earlier`, which is masked, holds as marks."""
        marks = set(MARK.findall(strict_json.as_text(earlier)))
        for _, text in _strings(value) if marks else ():
            tokens = {form for kind in _TOKENS for token in kind.findall(text) for form in (token, token.rstrip(".,"))}
            self._found.update(dict.fromkeys(token for token in tokens if self._mark(token) in marks))
        vars(self).pop("_traced", None)

    def masked(self, value: Any, name: str = "") -> Any:
        """The value without the secrets found so far."""
        if isinstance(value, dict):
            return {self._without(key, "key"): self.masked(inner, own) for key, own, inner in named_parts(value, name)}
        if isinstance(value, list):
            return [self.masked(inner, own) for _, own, inner in named_parts(value, name)]
        if type(value) is int and any(places(name, str(value))):
            return self._mark(str(value))
        return self._without(value, name) if isinstance(value, str) else value

    def restored(self, masked_json: str) -> str:
        """The JSON text with the secrets found so far back in the place of their marks."""
        secrets = {self._mark(secret): strict_json.compact(secret)[1:-1] for secret in self._found}
        return MARK.sub(lambda mark: secrets.get(mark[0], mark[0]), masked_json)

    def text(self, text: str) -> str:
        """A sentence about the request, such as a reason, which may quote only the start of a secret."""
        self.learn(text)
        for secret in list(self._found)[:_MOST_TRACED] if "…" in text else ():
            if len(secret) > _QUOTED_START and (start := text.find(secret[:_QUOTED_START])) >= 0:
                quoted = os.path.commonprefix([secret, text[start:]])  # noqa: RUF071
                text = text.replace(f"{quoted}…", self._mark(secret))
        return self._without(text, "") if self._found else text

    @cached_property
    def _traced(self) -> list[str]:
        return sorted(filter(_TRACEABLE.fullmatch, self._found), key=len, reverse=True)[:_MOST_TRACED]

    def _without(self, text: str, name: str) -> str:
        pieces, reached = [], 0
        for start, end in places(name, text):
            pieces += [text[reached:start], self._mark(text[start:end])]
            reached = end
        text = "".join([*pieces, text[reached:]])
        recurring = "|".join(re.escape(secret) for secret in self._traced if secret in text)
        if not recurring or (text in self._found and not _PROSE_NAME.search(name)):
            return text
        apart = rf"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=\\u....))(?:{recurring})(?![A-Za-z0-9])"
        return re.sub(apart, lambda match: self._mark(match[0]), text)

    def _mark(self, secret: str) -> str:
        digest = hmac.digest(self._salt, secret.encode(errors="replace"), "sha256")
        return f"[secret:{digest.hex()[:6]}]"


def passing_masker() -> Masker:
    """For text that is sent or shown and not stored, where marks need only agree within this process."""
    return Masker(_PASSING_SALT)


def without_secrets(value: Any) -> Any:
    masker = passing_masker()
    masker.learn(value)
    return masker.masked(value) if masker.has_found else value


def hides_more_than_credentials(value: Any) -> bool:
    """Whether a mark stands anywhere but in a field that is named as a secret."""
    return any(MARK.search(text) and not is_secret_name(name) for name, text in _strings(value))


def _readable(key: str, value: Any) -> Any:
    """Arguments sent as JSON text are masked as data, so that they stay readable."""
    return strict_json.unwrap(value) if key in PARAMS_FIELDS else value


def _strings(value: Any) -> Iterator[tuple[str, str]]:
    """Each text in the value, with the name that says what it is."""
    stack = [("", value)]
    while stack:
        name, value = stack.pop()
        if isinstance(value, dict | list):
            stack += [(own, inner) for _, own, inner in named_parts(value, name)]
            stack += [("key", key) for key in value] if isinstance(value, dict) else []
        elif type(value) in (str, int):
            yield name, str(value)
            if type(value) is str and (inner := strict_json.unwrap(value)) is not value:
                stack.append((name, inner))
