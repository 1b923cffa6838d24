"""Where in a text the patterns that find sensitive values need to look.

Those patterns look behind and ahead, which only Python's slow engine can do. A clue is a looser pattern that RE2
finds in one quick pass. Nothing is found far from a clue, so each new pattern needs one here.
"""

import re
from collections.abc import Iterator

import re2

from judge.core.secrets.key_formats import KEYS

# How far a value may stand from its clue, within their line.
_BEFORE, _AFTER = 400, 8000
# A line's end, unless the next line may hold this one's value.
_LINE_END = re.compile(r"\n(?<!:\n)(?<!:\r\n)")
# RE2 is given one byte for each character, so that positions agree. Labels in Chinese are respelled to survive that.
_RESPELLED = (("密码", "\1:"), ("口令", "\1:"), ("密钥", "\1:"), ("护照", "\2:"), ("身份证", "\2::"))


class Clue:
    """It matches a text, and also the text as compact ASCII JSON. Any character past ASCII reads as `?`."""

    def __init__(self, *patterns: str) -> None:
        options = re2.Options()
        options.encoding, options.never_capture, options.max_mem = options.Encoding.LATIN1, True, 2**22
        self._search = re2.compile(f"(?U){'|'.join(patterns)}".encode(), options).search

    def is_in(self, text: str) -> bool:
        return self._search(_as_bytes(text)) is not None

    def stretches(self, text: str) -> Iterator[tuple[int, str]]:
        """The parts of the text that are near a clue, each with its offset. They do not overlap."""
        scanned = _as_bytes(text)
        start = end = resume = 0
        while end < len(text) and (hit := self._search(scanned, resume)):
            earliest = max(0, hit.start() - _BEFORE)
            begins = max(earliest, text.rfind("\n", earliest, hit.start()) + 1)
            if begins > end:
                if end:
                    yield start, text[start:end]
                start = begins
            # Not the very next line's end, so that a text with a clue in each line takes few turns of this loop.
            if line_end := _LINE_END.search(text, hit.end() + _BEFORE, hit.end() + 2 * _AFTER):
                end, resume = line_end.end(), line_end.start()
            else:
                end, resume = hit.end() + 2 * _AFTER, hit.end() + _AFTER
        if end:
            yield start, text[start:end]


def _as_bytes(text: str) -> bytes:
    if not text.isascii():
        for label, spelling in _RESPELLED:
            text = text.replace(label, spelling)
    return text.encode("ascii", "replace")


def _loosened(pattern: str) -> str:
    """Without the lookaheads and possessive repeats that RE2 lacks."""
    return re.sub(r"\(\?=[^)]*\)|(?<=})\+", "", pattern)


# The end of an escape, of JSON, a URL or a terminal, stands before a word as a space does.
_AFTER_ESCAPE = r"^|\\[nrtbf]|\\u....|%..|(?:\x1b|\\u001b)\[[\d;]*m"
_LABEL = "pass(?:word|wd|phrase|code)?|pwd|secret|key|token|authorization|cookie|credential"
_LABEL_END = r"""s?(?:["'*\\]{0,8} {0,2}(?:[:=?>|%]|\\u| is)|","| ['"\\])"""
# Four characters of base64 that stand for three of ASCII.
_ASCII_QUAD = r"[A-Za-f][A-HQ-Xg-nw-z0-3][ABEFIJMNQRUVYZcdghklopstwx014589][\w+/-]"

_SECRETS = (
    rf"(?:{_AFTER_ESCAPE}|[^A-Za-z0-9])(?:{'|'.join(_loosened(key[1]) for key in KEYS)}|hs_[\w-]{{43}})",
    rf"(?i:(?:{_LABEL}){_LABEL_END})",
    r" --(?:pass|token|api|secret|user)| -u | -p",
    r"://[^\s/@]*:[^\s/@]+@",
    r"(?i:bearer[ %]|identified by)",
    r"\x01:|\\u5bc6|\\u53e3\\u4ee4",
)
_ENCODED = rf"(?:{_AFTER_ESCAPE}|[^\w+/-])(?:{_ASCII_QUAD}){{10}}"

SECRET = Clue(*_SECRETS)
ENCODED_TEXT = Clue(_ENCODED)
ANY_SECRET = Clue(*_SECRETS, _ENCODED, "PRIVATE KEY")
NUMBER = Clue(
    r"\d{11}|\d{4}[ -]\d{4}|\d{3}-\d\d-?\d\d|\+\d(?:[ -]?\d){8}",
    r"(?i:passport|ssn|social|national|driver|\x02:).{0,40}\d{6}",
)
ADDRESS = Clue(r"[\w.+-]@[A-Za-z0-9-]+\.")
