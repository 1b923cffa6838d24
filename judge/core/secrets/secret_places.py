"""Where secrets stand in a text or a field. It looks further than the privacy check, whose finds stop calls."""

import json
import re
import string
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any

from judge.core.secrets.detect import SECRET_LABEL, looks_secret
from judge.core.secrets.secret_forms import SHORTEST_BASE64, secrets_in

Clue = Callable[[str], object]

MARK = re.compile(r"\[secret:[0-9a-f]{6}\]")

_LABEL_END = r"""s?(?:["'*\\]{0,8} {0,2}(?:[:=](?!\{"(?:type|desc|title|anyof))|(?<=\\)u| is|[>|%])|","| ['\\])"""
_BASE64_AS_A = bytes.maketrans(f"{string.ascii_lowercase}{string.digits}+/_-".encode(), b"a" * 40)


def _after(*words: str) -> str:
    return "(?:" + "|".join(f"(?<={word}.)" for word in words) + ")"


def _may_hold_base64(written: str) -> bool:
    return b"a" * SHORTEST_BASE64 in written.encode().translate(_BASE64_AS_A)


_BEFORE_AN_UNDERSCORE = "secret sbp sk v1 api r8 ntn shp.. figd glsa pat sntry. phx lsv2 pscale nfp token".split()  # noqa: SIM905

# The patterns that find secrets are slow. Nothing that they find is without one of these, in the lower-case ASCII JSON
# of its text. Each starts with a literal, which is what makes a search fast.
_CLUE_PATTERNS = tuple(
    re.compile(pattern)
    for pattern in (
        *(word + _LABEL_END for word in ("pwd", "secret", "key", "token", "authorization", "cookie")),
        f"pass(?:(?:word|wd|phrase|code)?{_LABEL_END}| -p)",
        r"_(?=[\w-]{16})" + _after("gh[pousr]", "github_pat", "k_live", "k_test", "whsec", "npm", "hf", "hs"),
        r"-(?:(?=[\w-]{15})" + _after("glpat", "xox[a-z]", "sk", "gocspx", "pypi") + "|----begin"
        r"|(?<= -)(?:-(?:pass|token|api|secret|user)|u |p\S))",
        r"_(?=[\w-]{24})" + _after(*_BEFORE_AN_UNDERSCORE),
        r"-(?=[\w-]{24})" + _after("xai", "pplx", "sq0...", "nvapi", "tvly", "xapp", "key", "cfpat", "pmak"),
        r"\.(?=[\w-]{16})" + _after("ya29", "sg", "hv[sb]", r"dp\.[ps]t"),
        *(word + r"[\w-]{8}" for word in ("akia", "asia", "aiza", "ltai", "eyj", "atatt3", "dapi")),
        r"://[^\s/@]{4,2000}@",
        "bearer[ %]",
        "identified by",
        r"\\u5(?:bc6|3e3\\u4ee4)",  # 密 and 口令
    )
)
CLUES: tuple[Clue, ...] = (*(pattern.search for pattern in _CLUE_PATTERNS), _may_hold_base64)
_SECRET_NAME = re.compile(rf"(?i)(?:{SECRET_LABEL}|^--token|(?<![a-z])pass|authorization|cookie|credential)s?$")
_PASSWORD_NAME = re.compile(r"(?i)(?:pass(?:word|wd|phrase|code)s?|密码|口令)$")
# These say nothing of their own, so the name of what holds them counts.
_PLAIN_KEYS = ("new", "old", "current")
_JSON_FIELD = re.compile(r'"([\w -]{2,60})": ?"((?:[^"\\]|\\.){4,500}+)"')
_PIECE = 500
# A line's end, unless the next line may hold this one's value.
_CUT = re.compile(r"\n(?<!:\n)(?<!:\r\n)")
_SHORTEST_PASSWORD, _SHORTEST_KEY = 4, 12
# Anything longer under the name "password" is prose, which a reviewer must be able to read.
_MOST_WORDS = 5
_as_json = json.JSONEncoder(check_circular=False, separators=(",", ":")).encode


def has_clue(as_json: str) -> bool:
    """False if the value that this compact ASCII JSON spells surely holds no secret."""
    written = as_json.lower()
    return any(clue(written) for clue in CLUES)


def clues_in(value: Any, among: Iterable[Clue] = CLUES) -> list[Clue]:
    written = _as_json(value).lower()
    return [clue for clue in among if clue(written)]


@lru_cache(maxsize=1024)
def _is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(name))


def is_secret_name(name: str) -> bool:
    return len(name) <= 60 and _is_secret_name(name)


def places(name: str, text: str, clues: Iterable[Clue]) -> Iterator[tuple[int, int]]:
    """In order and apart. `name` is that of the field that holds the text, and `clues` those that it may have."""
    spans = [(0, len(text))] if _fills_secret_field(name, text) else []
    for offset, piece in _pieces(text) if len(text) >= 2 * _SHORTEST_PASSWORD else ():
        if clues_in(piece, clues):
            fields = (match.span(2) for match in _JSON_FIELD.finditer(piece) if _fills_secret_field(match[1], match[2]))
            spans += [(offset + start, offset + end) for start, end in (*secrets_in(piece), *fields)]
    reached = 0
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start >= reached and not MARK.search(text, max(0, start - len("[secret:")), end + 1):
            reached = end
            yield start, end


def _pieces(text: str) -> Iterator[tuple[int, str]]:
    """Whole lines, with their offset, so that one clue does not have all of a long text searched."""
    start = 0
    while (cut := _CUT.search(text, start + _PIECE)) and "-----BEGIN" not in text[start : cut.end()]:
        yield start, text[start : cut.end()]
        start = cut.end()
    yield start, text[start:]


def _fills_secret_field(name: str, text: str) -> bool:
    if not is_secret_name(name) or len(text.split(maxsplit=_MOST_WORDS)) > _MOST_WORDS:
        return False
    return len(text) >= _SHORTEST_PASSWORD if _PASSWORD_NAME.search(name) else looks_secret(text, _SHORTEST_KEY)


def named_parts(value: dict[str, Any] | list[Any], name: str) -> Iterator[tuple[Any, str, Any]]:
    """Each key or index, the name that says what its value is, and the value."""
    if isinstance(value, list):
        for index, inner in enumerate(value):
            flag = value[index - 1] if index else None
            yield index, flag if isinstance(flag, str) and flag[:2] == "--" and is_secret_name(flag) else name, inner
        return
    label = value.get("name", value.get("key"))
    for key, inner in value.items():
        if key == "value" and isinstance(label, str):
            yield key, label, inner
        else:
            is_plain = key in _PLAIN_KEYS or (key == "key" and "value" not in value)
            yield key, name if key == "value" or (is_plain and is_secret_name(name)) else key, inner
