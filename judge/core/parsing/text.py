"""Text as it really arrives: in any Unicode encoding, and with characters that hide or crash."""

import difflib
import json
import re
from collections.abc import Iterable

from judge.core.errors import BadInput

_SURROGATES = re.compile("[\ud800-\udfff]")
# Controls other than tab and line ends, zero-width and direction marks, surrogates and tag characters.
HIDDEN = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\xad\u061c\u180e\u200b-\u200f\u2028-\u202e\u2060-\u2069\ufeff"
    "\ud800-\udfff\U000e0000-\U000e007f]"
)
# Besides those: blank letters, and the selectors that can carry a hidden message. Emoji keep their own two.
_BLANK = (
    "[\u034f\u115f\u1160\u17b4\u17b5\u206a-\u206f\u2800\u3164\ufe00-\ufe0d\uffa0\ufff9-\ufffb\U000e0100-\U000e01ef]"
)
UNSEEN = re.compile(f"{HIDDEN.pattern}|{_BLANK}")


def decode(data: bytes) -> str:
    """UTF-8, UTF-16 or UTF-32, with or without a byte order mark."""
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise BadInput(f"line {line}: the text is not UTF-8 or UTF-16. Save it as UTF-8.", code="encoding") from None


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def encodable(text: str) -> str:
    """The text without lone surrogates, which native parsers refuse."""
    return text if text.isascii() else _SURROGATES.sub("\ufffd", text)


def escaped(character: str) -> str:
    """The character as JSON spells it, so that escaped JSON still means the same."""
    return f"\\u{ord(character):04x}" if ord(character) <= 0xFFFF else json.dumps(character)[1:-1]


def printable(text: str) -> str:
    """The text with every hidden character spelled out."""
    return HIDDEN.sub(lambda match: escaped(match[0]), text)


def clip(text: str, limit: int = 80) -> str:
    """One short printable line, for quoting untrusted text in a reason."""
    line = " ".join(printable(text[: limit * 4]).split())
    return line if len(line) <= limit and len(text) <= limit * 4 else line[: limit - 1] + "…"


def suggestion(word: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(word[:100], list(known), n=1)
    return f" Did you mean {clip(close[0])}?" if close else ""


def counted(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"
