"""The prose of an answer, sentence by sentence."""

import re

from judge.core.case import Case
from judge.core.parsing.strict_json import leaves, unwrap

_CODE_BLOCK = re.compile(r"```(?!json)[a-z]{1,12}\n(?:[^`]|`(?!``))*+(?:```)?")
_LETTER = re.compile(r"[^\W\d]")
_BREAK = re.compile(r"(?<=[.!?])(?<!\b[A-Z][a-z]\.)(?<!\b(?:Jan|Feb|Aug|Sep|Oct|Nov|Dec)\.) +|(?<=[。！？])|\n")


def sentences(case: Case) -> list[str]:
    """Source code is left out, since it states no facts. An answer in JSON is read by its values."""
    answer = unwrap(case.request.answer)
    if not isinstance(answer, str):
        answer = "\n".join(str(value) for _, value in leaves(answer))
    return [sentence for sentence in _BREAK.split(_CODE_BLOCK.sub("\n", answer)) if sentence.strip()]


def worded_sentences(case: Case) -> list[str]:
    """Those that could claim something, which the many numbers of an answer in JSON cannot."""
    return list(filter(_LETTER.search, case.once(sentences)))
