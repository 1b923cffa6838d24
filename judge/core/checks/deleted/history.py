"""The earlier calls that are worth reading again, and whether they worked."""

import re

from judge.core.case import Case
from judge.core.conversation import Call
from judge.core.language.tool_errors import surely_worked
from judge.core.parsing.strict_json import as_text

_MAX_CALLS = 50
_MAX_CHARACTERS = 50_000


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


def has_worked(call: Call) -> bool:
    return surely_worked(call.result)


def mentions(call: Call, text: str) -> bool:
    return mentions_word(as_text(call.params), text)


def mentions_word(text: str, word: str) -> bool:
    # Line breaks are spelled out in JSON, which would join the word to an `n`.
    return bool(re.search(rf"(?:(?<!\w)|(?<=\\[nt])){re.escape(word[:200])}(?!\w)", text, re.IGNORECASE))
