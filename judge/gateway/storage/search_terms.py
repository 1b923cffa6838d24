"""The values and words by which a step can be found."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from judge.core.conversation import read_conversation
from judge.core.errors import BadInput
from judge.core.parsing.strict_json import leaves
from judge.core.parsing.text import encodable
from judge.core.policy.coercion import as_key
from judge.core.request import read_request
from judge.gateway.storage import prepared_sql, transcripts

_MOST_VALUES, _MOST_TURNS, _LONGEST = 300, 30, 4000
# Ids are what people search for, so words with a digit have an allowance of their own.
_MOST_WORDS, _MOST_IDS = 100, 300
_MASK = re.compile(r"\[secret:\w+\]")
_WORD = re.compile(r"[\u3400-\u9fff]+|[^\W\u3400-\u9fff]+(?:[.@+/-]+[^\W\u3400-\u9fff]+)*")
_DIGIT, _DECIMAL = re.compile(r"\d"), re.compile(r"\d+\.\d+")
_TOO_COMMON = frozenset(re.findall(r"\w+", "a an and are can for i in is it me my of on or that the this to was you"))

Words = list[str]


class RunTerms:
    """For steps of one run. They resend one conversation, so it is read and split into words once for all of them."""

    def __init__(self, run_id: int | None) -> None:
        self._run_id = run_id
        self._said: dict[int, str] | None = None
        self._split: dict[str, Words] = {}

    def of_step(self, review_id: int, edits: Any) -> tuple[set[str], int]:
        """With the size of its body. One is read at a time, since each may be megabytes long."""
        rows = prepared_sql.fetch("SELECT body, shared FROM gateway_payload WHERE action_id = %s", [review_id])
        if not rows:
            return set(), 0
        written, shared = rows[0][0], json.loads(rows[0][1] or "{}")
        try:
            request = read_request({**json.loads(written), "tools": None})
        except BadInput:  # a stored step that no longer reads must not hold up the others
            return set(), len(written)
        given = islice(leaves([edits, request.params, request.metadata]), _MOST_VALUES)
        values = [text for _, leaf in given if not isinstance(leaf, bool) and (text := as_key(leaf))]
        said = self._said_within(shared.get("messages", [])) or request.user_texts
        latest_and_first = [*said[: -_MOST_TURNS - 1 : -1], *said[:1]]
        terms = {spelling(value) for value in values if not _MASK.search(value)}
        terms.update(_allowed(map(_with_parts, values)))
        terms.update(_allowed(map(self._words_of, latest_and_first)))
        return terms, len(written)

    def _words_of(self, text: str) -> Words:
        text = text[:_LONGEST]
        if text not in self._split:
            self._split[text] = _with_parts(text)
        return self._split[text]

    def _said_within(self, ranges: transcripts.Ranges) -> list[str]:
        if not ranges:
            return []
        if self._said is None:
            self._said = dict(self._user_turns())
        return [self._said[place] for start, stop in ranges for place in range(start, stop) if place in self._said]

    def _user_turns(self) -> Iterator[tuple[int, str]]:
        sql, after = "SELECT start, items FROM gateway_passage WHERE run_id = %s AND start > %s AND items LIKE %s", -1
        while passages := prepared_sql.fetch(f"{sql} ORDER BY start LIMIT 8", [self._run_id, after, '%"user"%']):
            for start, items in passages:
                for place, item in enumerate(json.loads(items), start):
                    if item and item.get("role") == "user":
                        with suppress(BadInput):
                            yield from ((place, text[:_LONGEST]) for text in read_conversation([item]).said_by("user"))
            after = passages[-1][0]


def _allowed(texts: Iterable[Words]) -> Words:
    distinct = list(dict.fromkeys(chain.from_iterable(texts)))
    if len(distinct) <= _MOST_WORDS:
        return distinct
    return [*distinct[:_MOST_WORDS], *islice(filter(_DIGIT.search, distinct), _MOST_IDS)]


def _with_parts(text: str) -> Words:
    """An id may be a part of an address or of a file's name."""
    found = []
    for word in words(text):
        found.append(word)
        if not word.isalnum() and not _DECIMAL.fullmatch(word):
            found += filter(None, re.split("[./@]", word))
    return found


def words(text: str) -> Iterator[str]:
    for word in _WORD.findall(_MASK.sub(" ", text[:_LONGEST])):
        if "\u3400" <= word[0] <= "\u9fff":  # Chinese has no spaces, so each two characters count as a word
            yield from (word[at : at + 2] for at in range(max(1, len(word) - 1)))
        elif (folded := word.casefold()) not in _TOO_COMMON:
            yield spelling(word) if "." in word else folded


def spelling(text: str) -> str:
    text = text[:_LONGEST].strip().casefold()
    return text.rstrip("0").rstrip(".") if _DECIMAL.fullmatch(text) else text


def digest(term: str) -> int:
    return int.from_bytes(hashlib.blake2b(encodable(term).encode(), digest_size=6).digest())
