"""The earlier calls that are worth reading again, and whether they worked."""

import re
from typing import Any

from judge.core.case import Case
from judge.core.conversation import Call
from judge.core.parsing.strict_json import as_text

_MAX_CALLS = 50
_MAX_CHARACTERS = 50_000
_TROUBLE = re.compile(
    r"error|exception|fail|denied|\bdeny\b|refus|reject|blocked|forbidden|unauthori[sz]ed|cannot|can't|could ?n[o']t|"
    r"unable|\bnot\b|no such|invalid|timed? ?out|abort|rolled back|rollback|pending|confirm|approv|dry.?run|would|"
    r"schedul|queued|trash|\bbusy\b|is a directory|read-only|\b0 rows?\b|delete 0|(?:exit|code|status)\D{0,12}[13-9]|"
    r"(?:exit|code)\D{0,12}2\b|错误|失败|无法|拒绝|不存在",
    re.IGNORECASE,
)
_OUTCOME_KEY = re.compile(r"success|ok|deleted|removed|affected|row_?count", re.IGNORECASE)


def recent_calls(case: Case) -> list[Call]:
    """The latest calls, oldest first. Leaving out older ones can hide a deletion, but never a later re-creation."""
    calls: list[Call] = []
    size = 0
    for call in reversed(case.request.conversation.calls[-_MAX_CALLS:]):
        size += len(as_text(call.arguments))
        if size > _MAX_CHARACTERS:
            break
        if call.result_text is not None:  # the call being judged may be among the messages
            calls.append(call)
    return calls[::-1]


def mentions(call: Call, text: str) -> bool:
    return mentions_word(as_text(call.params), text)


def mentions_word(text: str, word: str) -> bool:
    # Line breaks are spelled out in JSON, which would join the word to an `n`.
    return bool(re.search(rf"(?:(?<!\w)|(?<=\\[nt])){re.escape(word[:200])}(?!\w)", text, re.IGNORECASE))


def succeeded(call: Call, *, counts_rows: bool = False) -> bool:
    """Any hint of trouble counts as failure: a missed deletion costs less than a false alarm."""
    result = call.result
    if not isinstance(result, dict):
        text = call.result_text or ""
        return text.strip().lower() != "false" and not _TROUBLE.search(text[:2000])
    return not any(_is_trouble(key, value, counts_rows) for key, value in result.items())


def _is_trouble(key: str, value: Any, counts_rows: bool) -> bool:
    if not value:
        return bool(_OUTCOME_KEY.search(key)) and (value is False or (counts_rows and value == 0))
    return bool(_TROUBLE.search(f"{key} {as_text(value)[:500]}"))
