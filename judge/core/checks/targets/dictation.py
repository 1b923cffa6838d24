"""Text that the user dictated, and that the call has changed."""

import re
from difflib import SequenceMatcher

from judge.core.case import Case
from judge.core.parsing.strict_json import dotted, leaves
from judge.core.parsing.text import clip
from judge.core.patterns import QuickPattern

_DICTATED = QuickPattern(
    r"""(?is)\b(?:saying|says?|titled|called|named|reads?|subject|title|body|text|message|exactly)(?: \w+)?[:,]? """
    r"""(?:'(.{8,1000}?)'(?!\w)|["“](.{8,1000}?)["”])"""
)
_FREE_HAND = re.compile(r"(?i)\b(?:something like|along the lines|translat|rephras|reword|polish|own words|or similar)")
_ALIKE = 0.7


def changed_dictation(case: Case) -> str | None:
    request = case.request.user_texts[-1][:4000]
    dictated = [_words(single or double) for single, double in _DICTATED.findall(request)][:6]
    if not dictated or _FREE_HAND.search(request):
        return None
    said = _words(request)
    sent = [(path, _words(value)) for path, value in leaves(case.request.params) if isinstance(value, str)][:20]
    for text in dictated:
        if any(_holds(value, text) for _, value in sent):
            continue
        for path, value in sent:
            if len(value) > 2 and not _holds(said, value) and SequenceMatcher(None, text, value).ratio() >= _ALIKE:
                return f'The {dotted(path)} is not the text that the user gave: "{clip(" ".join(text), 80)}".'
    return None


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text[:4000].replace("\\n", " ").lower())


def _holds(whole: list[str], part: list[str]) -> bool:
    return f" {' '.join(part)} " in f" {' '.join(whole)} "
