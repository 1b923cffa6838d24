"""Replacing secrets with marks such as [secret:ab12cd]. Equal secrets get equal marks, so they can still be traced."""

import hmac
import json
import os
import re
from collections.abc import Iterator
from typing import Any

from judge.core import strict_json
from judge.core.checks.privacy.detect import SECRET_LABEL, find_secrets, looks_secret
from judge.core.request import PARAMS_FIELDS

MARK = re.compile(r"\[secret:[0-9a-f]{6}\]")

_LABEL_END = r"""["'*\\]{0,8} {0,2}(?:[:=](?!\{)|(?<=\\)u| is)"""
_PREFIXES = (
    *("akia", "asia", "github_pat_", "glpat-", "xox", "k_live_", "k_test_", "whsec_", "sk-", "aiza", "ya29."),
    *("gocspx-", "sg.", "npm_", "pypi-", "hf_", "ltai", "eyj"),
)
# The patterns that find secrets are slow. Nothing that they find is without one of these words, followed by what
# stands beside it, in the lower-case ASCII JSON of its text.
_CLUES = {
    word: re.compile(re.escape(word) + following)
    for words, following in (
        (("pwd", "secret", "key", "token", "authorization"), _LABEL_END),
        (("pass",), f"(?:word|wd|phrase|code){_LABEL_END}"),
        (_PREFIXES, r"[\w.-]{8}"),
        (("gh",), r"[pousr]_\w{8}"),
        (("://",), r"[^\s/@]{4,2000}@"),
        (("bearer ", "private key"), ""),
        (("\\u5",), r"(?:bc6|3e3\\u4ee4)"),  # 密 and 口令
    )
    for word in words
}
_SECRET_NAME = re.compile(rf"(?i)(?:{SECRET_LABEL}|authorization)$")
_PASSWORD_NAME = re.compile(r"(?i)(?:pass(?:word|wd|phrase|code)|密码|口令)$")
_JSON_FIELD = re.compile(r'"([\w -]{2,60})": ?"((?:[^"\\]|\\.){4,500}+)"')
# These name the step, and idempotency depends on them.
_UNMASKED_FIELDS = ("point", "action", "run_id", "call_id")
_SHORTEST_PASSWORD, _SHORTEST_KEY = 4, 12
# A shorter value may well stand elsewhere as an ordinary word or number.
_SHORTEST_TRACED = 8
_MOST_TRACED = 100
_PASSING_SALT = os.urandom(32)
_as_json = json.JSONEncoder(check_circular=False, separators=(",", ":")).encode


class Masker:
    """One for each request. It remembers what it has found, since a value that is labelled once may recur bare."""

    def __init__(self, salt: bytes) -> None:
        self._salt = salt
        self._found: dict[str, None] = {}

    @property
    def has_found(self) -> bool:
        return bool(self._found)

    def request(self, body: dict[str, Any]) -> dict[str, Any]:
        """The same object if it holds no secret."""
        fields = {key: _readable(key, value) for key, value in body.items() if key not in _UNMASKED_FIELDS}
        self.learn(fields)
        return {**body, **self.masked(fields)} if self._found else body

    def learn(self, value: Any) -> None:
        for name, text in _strings(value, "") if has_clue(_as_json(value)) else ():
            self._found.update(dict.fromkeys(text[start:end] for start, end in _places(name, text)))

    def masked(self, value: Any, name: str = "") -> Any:
        """The value without the secrets found so far."""
        if isinstance(value, dict):
            return {self._without(key, ""): self.masked(inner, key) for key, inner in value.items()}
        if isinstance(value, list):
            return [self.masked(inner, name) for inner in value]
        return self._without(value, name) if isinstance(value, str) and name not in ("role", "type") else value

    def text(self, text: str) -> str:
        """A sentence about the request, such as a reason, which may quote only the start of a secret."""
        self.learn(text)
        for secret in self._traced() if "…" in text else ():
            start = text.find(secret[:_SHORTEST_TRACED])
            quoted = os.path.commonprefix([secret, text[start:]]) if start >= 0 else ""  # noqa: RUF071
            text = text.replace(f"{quoted}…", self._mark(secret)) if quoted else text
        return self._without(text, "") if self._found else text

    def _traced(self) -> list[str]:
        traced = [secret for secret in self._found if len(secret) >= _SHORTEST_TRACED and not secret.isalpha()]
        return sorted(traced[:_MOST_TRACED], key=len, reverse=True)

    def _without(self, text: str, name: str) -> str:
        if len(text) < _SHORTEST_PASSWORD:
            return text
        pieces, reached = [], 0
        for start, end in _places(name, text):
            pieces += [text[reached:start], self._mark(text[start:end])]
            reached = end
        text = "".join([*pieces, text[reached:]])
        for secret in self._traced():
            text = text.replace(secret, self._mark(secret))
        return text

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


def _readable(key: str, value: Any) -> Any:
    """Arguments sent as JSON text are masked as data, so that they stay readable."""
    return strict_json.unwrap(value) if key in PARAMS_FIELDS else value


def _strings(value: Any, name: str) -> Iterator[tuple[str, str]]:
    stack = [(name, value)]
    while stack:
        name, value = stack.pop()
        if type(value) is str:
            yield name, value
            # In JSON text, an escape such as \n can hide where a secret starts.
            if "\\" in value and (inner := strict_json.unwrap(value)) is not value:
                stack.append((name, inner))
        elif type(value) is dict:
            stack += value.items()
            stack += [("", key) for key in value if len(key) > _SHORTEST_KEY]
        elif type(value) is list:
            stack += [(name, inner) for inner in value]


def has_clue(as_json: str) -> bool:
    """False if the value that this compact ASCII JSON spells surely holds no secret."""
    written = as_json.lower()
    return any(word in written and pattern.search(written) for word, pattern in _CLUES.items())


def _places(name: str, text: str) -> Iterator[tuple[int, int]]:
    spans = [(0, len(text))] if _is_secret_field(name, text) else []
    if len(text) >= _SHORTEST_TRACED and has_clue(_as_json(text)):
        spans += [(span.start, span.end) for span in find_secrets(text)]
        spans += [match.span(2) for match in _JSON_FIELD.finditer(text) if _is_secret_field(match[1], match[2])]
    reached = 0
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start >= reached and not MARK.search(text, max(0, start - len("[secret:")), end + 1):
            reached = end
            yield start, end


def _is_secret_field(name: str, text: str) -> bool:
    if len(name) > 60 or not _SECRET_NAME.search(name):
        return False
    return len(text) >= _SHORTEST_PASSWORD if _PASSWORD_NAME.search(name) else looks_secret(text, _SHORTEST_KEY)
