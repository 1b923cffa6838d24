"""Reviewed text as data: how it is written into a prompt, and how a model's quotes of it are checked."""

import re
import unicodedata

from judge.core.parsing.text import printable

# Our delimiters and nearly all control tokens start with "<". The rest look like [INST], [/INST] or [gMASK].
_ANGLE = re.compile("[<\uff1c\ufe64]")
_BRACKETED = re.compile(r"\[(?=/?g?[A-Z][A-Z_]{2,40}\])")
_LAYOUT = re.compile(r"""\\[nrt]|[\s\\"'`\u2018\u2019\u201c\u201d]""")
_DELIMITER = re.compile("<[^<>]*>")
_FEWEST_CHARACTERS = 2


def as_data(text: str) -> str:
    """The text with nothing left that could close a delimiter or become a control token."""
    return _BRACKETED.sub("&#91;", _ANGLE.sub("&lt;", printable(text)))


def unsupported(quotes: list[str], context: str) -> list[str]:
    """The quotes that are not in the context. Case, spacing and quotation marks may differ."""
    whole = _bare(context)
    return [quote for quote in quotes if says_nothing(quote, context) or not _is_in(_bare(quote).strip("."), whole)]


def says_nothing(quote: str, context: str) -> bool:
    """Whether the quote is next to empty, or only the context's own delimiters."""
    delimiters = set(_DELIMITER.findall(context))
    text = _DELIMITER.sub(lambda tag: "" if tag[0] in delimiters else tag[0], quote)
    return not _bare(text) or sum(map(str.isalnum, _bare(quote))) < _FEWEST_CHARACTERS


def _is_in(quote: str, whole: str) -> bool:
    # "50" is no quote of "500".
    before, after = ("(?<![0-9])" if quote[0].isdigit() else ""), ("(?![0-9])" if quote[-1].isdigit() else "")
    return bool(re.search(before + re.escape(quote) + after, whole))


def _bare(text: str) -> str:
    plain = unicodedata.normalize("NFKC", printable(text).replace("&lt;", "<").replace("&#91;", "["))
    # The mark keeps two numbers apart once the space between them is gone.
    return _LAYOUT.sub("", re.sub(r"(?<=[0-9])(?:\s|\\n)+(?=[0-9])", "|", plain)).casefold()
