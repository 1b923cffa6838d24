"""Ways of writing a secret that masking knows, beyond those that are sure enough for the privacy check to stop a call.

Each needs a clue in `clues.py`. No value here can hold a sign that ends a command or a statement, so that
a label cannot hide one from the reviewer.
"""

import binascii
import re
from collections.abc import Iterator
from urllib.parse import unquote

from judge.core.secrets.detect import SECRET_LABEL, find_secrets, looks_secret, one_line_secrets

Place = tuple[int, int]

_SHORTEST_VALUE = 6

_LABEL = rf"(?i:{SECRET_LABEL}|(?<![a-z])pass|(?:account|sharedaccess)key)"
_VALUE = r"""["']?([^\s"'$\\;&|`<>()-][^\s"'\\;&|`<>()]{3,200}+)"""
_WORD = r"""[^\s"'$\\;&|`<>()=/]{1,60}+"""
# Where only a secret can stand.
_SURE = re.compile(
    rf"(?<![\w-])(hs_[\w-]{{43}})(?![\w-])| --(?:password|token|api-key|secret) {_VALUE}"
    rf"|\bcurl\b[^\n]{{0,300}}? (?:-u|--user) [\"']?[\w.@-]{{1,60}}:{_VALUE}"
    rf"|\bmysql\w{{0,5}}\b[^\n]{{0,200}}? -p{_VALUE}|\bsshpass -p ?{_VALUE}"
    rf"|(?i:\bauthorization[\"']?: [\"']?(?:basic|token)) {_VALUE}"
    rf"|(?i:\bidentified by) '({_WORD}(?: {_WORD}){{0,4}})'"
)
# Where a word or a variable may stand too.
_LIKELY = re.compile(
    rf"""{_LABEL}(?:(?: {{0,2}}(?:=>|[:=]) {{0,2}}| )["']({_WORD}(?: {_WORD}){{0,4}})["']"""
    rf"|>{_VALUE}</| \| ({_WORD}) \||:\r?\n[ \t]{{1,16}}({_WORD})(?![^\r\n])|[\"']? ?[:=] ?{_VALUE})"
)
_COOKIES = re.compile(r"(?i)\bcookie: [\w.-]{1,40}=[^\s;\"']{0,4000}+(?:; ?[\w.-]{1,40}=[^\s;\"']{0,4000}+){0,50}")
_COOKIE = re.compile(f"={_VALUE}")
_BASE64 = re.compile(r"(?<![\w+/-])[\w+/-]{40,600}+(?![\w+/-])=?=?", re.ASCII)
# JSON's and a terminal's escapes, and the end of a name that a key is joined to.
_IN_THE_WAY = re.compile(
    r"\\[nrt]|(?:\x1b|\\u001b)\[[\d;]{0,20}m|[_-](?=gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AKIA|[sr]k_live_|sk-ant-)"
)
_PERCENT = re.compile("%[2-7][0-9A-Fa-f]")


def secrets_in(text: str) -> Iterator[Place]:
    """In no order, and some may overlap."""
    bare = _bare(text)
    # Decoding breaks up a password that has such an escape in it.
    for each in [bare, text] if _PERCENT.search(text) else [bare]:
        yield from ((span.start, span.end) for span in one_line_secrets(each))
    yield from (match.span(match.lastindex or 0) for match in _SURE.finditer(bare))
    for match in _LIKELY.finditer(bare):
        start, value = match.start(match.lastindex or 0), match[match.lastindex or 0].rstrip(".,:]}*")
        if looks_secret(value, _SHORTEST_VALUE if match[0][0] in "pP" else 2 * _SHORTEST_VALUE):
            yield start, start + len(value)
    for header in _COOKIES.finditer(bare):
        yield from (match.span(1) for match in _COOKIE.finditer(bare, *header.span()))


def encoded_keys(text: str) -> Iterator[Place]:
    """The short runs of base64 that spell a key."""
    runs = [(match, _decoded(match[0])) for match in _BASE64.finditer(_bare(text))]
    # An attachment has thousands of lines, and one search of them all is far quicker than one of each.
    if _has_key("\n".join(decoded for _, decoded in runs)):
        yield from (match.span() for match, decoded in runs if _has_key(decoded))


def _bare(text: str) -> str:
    """Without escapes. Everything keeps its position."""
    decoded = _PERCENT.sub(lambda match: unquote(match[0]).ljust(len(match[0])), text)
    return _IN_THE_WAY.sub(lambda match: " " * len(match[0]), decoded)


def _decoded(run: str) -> str:
    try:
        return binascii.a2b_base64(run.replace("-", "+").replace("_", "/") + "==").decode("ascii")
    except ValueError:
        return ""


def _has_key(text: str) -> bool:
    return any(span.certain for span in find_secrets(text))
