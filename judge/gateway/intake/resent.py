"""Reading a request only from where it is new.

Agents resend their conversation with every step. This process remembers the text of the latest long ones, and what it
made of them. One that does not begin with the very same text is read whole, so nothing here can change a verdict.
"""

import json
import re
import secrets
import threading
import time
from dataclasses import dataclass
from typing import Any

from judge.core.conversation import Conversation
from judge.core.errors import BadInput
from judge.core.memo import Cache
from judge.core.parsing import strict_json
from judge.core.request import PARAMS_FIELDS, Request, read_request

_SHORTEST = 20_000
_MOST_BYTES = 24 * 2**20
# About what a conversation takes in memory once it is read.
_BYTES_PER_CHARACTER, _BYTES_PER_MESSAGE = 4, 1200
_SECONDS_KEPT = 120
_MESSAGES = re.compile(r'"messages"\s*:\s*\[(?=\s*\{)')
# It takes the place of the known messages while the rest is parsed. No agent can guess it.
_STAND_IN = secrets.token_hex(16)
_value_at = json.JSONDecoder().raw_decode


@dataclass(frozen=True, eq=False)
class _Known:
    """`text` is what stood between the brackets of `messages`."""

    agent: str
    text: str
    messages: list[Any]
    conversation: Conversation | None
    hashes: list[bytes]

    @property
    def size(self) -> int:
        return len(self.text) * _BYTES_PER_CHARACTER + len(self.messages) * _BYTES_PER_MESSAGE


# When each was read, the oldest first.
_known: dict[_Known, float] = {}
_lock = threading.Lock()
_openings = Cache(2000)


def read_step(agent: str, text: str) -> Request:
    opening = _MESSAGES.search(text) if len(text) >= _SHORTEST else None
    if opening and _is_resent(agent, text, opening.end()):
        request = _read_on(_longest_known(agent, text, opening.end()), text, opening.end())
        if request:
            return request
    return read_request(strict_json.loads(text, spare=PARAMS_FIELDS))


def _is_resent(agent: str, text: str, start: int) -> bool:
    """Many conversations are sent only once, and are not worth remembering."""
    opening = hash((agent, text[start : start + _SHORTEST]))
    was_seen: bool = _openings.get(opening, False)
    _openings.put(opening, True, 1)
    return was_seen


def _longest_known(agent: str, text: str, start: int) -> _Known:
    longest = _Known(agent, "", [], None, [])
    with _lock:
        for known in _known:
            if known.agent == agent and len(known.text) > len(longest.text) and text.startswith(known.text, start):
                longest = known
    return longest


def _read_on(known: _Known, text: str, start: int) -> Request | None:
    """None if the text at `start` is not the request's own `messages`, or is broken: an error must give its place."""
    shortened = f'{text[:start]}"{_STAND_IN}"{"" if known.text else ","}{text[start + len(known.text) :]}'
    try:
        body = strict_json.loads(shortened, spare=PARAMS_FIELDS)
    except BadInput:
        return None
    messages = body.get("messages") if isinstance(body, dict) else None
    if not isinstance(messages, list) or messages[:1] != [_STAND_IN]:
        return None
    messages[:1] = known.messages
    request = read_request(body, known.conversation)
    request.message_hashes.extend(known.hashes)
    end = len(text) - (len(shortened) - _value_at(shortened, start - 1)[1]) - 1
    if end - start >= _SHORTEST:
        read = _Known(known.agent, text[start:end].rstrip(), messages, request.conversation, request.message_hashes)
        _remember(read, instead_of=known)
    return request


def _remember(read: _Known, instead_of: _Known) -> None:
    now = time.monotonic()
    with _lock:
        _known.pop(instead_of, None)
        if read.size <= _MOST_BYTES:
            _known[read] = now
        size = sum(known.size for known in _known)
        for oldest, read_at in list(_known.items()):
            if size <= _MOST_BYTES and now - read_at < _SECONDS_KEPT:
                break
            size -= oldest.size
            del _known[oldest]
