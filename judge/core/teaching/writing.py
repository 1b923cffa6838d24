"""Writing CEL, with any text from an agent kept as text."""

import json
import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import takewhile
from typing import Any

from judge.core.parsing.text import encodable
from judge.core.request import Request
from judge.core.vocabulary import Point

_RESERVED = """true false null in as break const continue else for function if import let loop package namespace
    return var void while""".split()  # noqa: SIM905
_MOST_LISTED = 20
_LONGEST_LISTED = 300
_FEW = 3
# What may vary inside one name. Nothing here can end a word of SQL or shell, or leave a folder.
_NAME_PART = "[A-Za-z0-9_]+"
_MAILBOX = "[A-Za-z0-9_.+-]+"


def literal(value: Any) -> str:
    return json.dumps(encodable(value) if isinstance(value, str) else value, ensure_ascii=False)


def member(owner: str, key: str) -> str:
    is_plain = key.isascii() and key.isidentifier() and key not in _RESERVED
    return f"{owner}.{key}" if is_plain else f"{owner}[{literal(key)}]"


def is_this_step(request: Request, *, with_point: bool = False) -> str:
    """A condition that holds for the request's action."""
    tests = [f"action == {literal(request.action)}"] if request.action else []
    if with_point or request.point is not Point.BEFORE_TOOL_CALL:
        tests.append(f"point == {literal(request.point.value)}")
    return " && ".join(tests)


def unused_name(wanted: str, taken: Collection[str]) -> str:
    name = re.sub(r"[\W_]+", "-", wanted).strip("-").lower()[:80] or "unnamed"
    numbered = (f"{name}-{number}" for number in range(2, len(taken) + 3))
    return next(each for each in (name, *numbered) if each not in taken)


def describing(field: str, values: Sequence[Any], *, or_list_them: bool) -> str | None:
    """A test that these values pass and few others do. Values with nothing in common can only be listed."""
    if not all(isinstance(value, str | int | float) and len(str(value)) <= _LONGEST_LISTED for value in values):
        return None
    distinct = [value for value, _ in Counter(values).most_common() if "[secret:" not in str(value)]
    if len(distinct) >= _FEW and all(isinstance(value, str) for value in distinct) and (pattern := _pattern(distinct)):
        return f"{field}.matches({literal(pattern)})"
    keep_recurring = len(distinct) <= _FEW and len(values) > 2 * len(distinct)
    if not distinct or not (keep_recurring or or_list_them):
        return None
    listed = sorted(map(literal, distinct[:_MOST_LISTED]))
    return f"{field} == {listed[0]}" if len(listed) == 1 else f"{field} in [{', '.join(listed)}]"


def _pattern(texts: list[str]) -> str | None:
    """Only a part of one word may vary, as in `staging_…` or `…@example.com`."""
    start = re.sub(r"[A-Za-z0-9]*$", "", _shared_start(texts))
    rests = [text[len(start) :] for text in texts]
    end = re.sub(r"^[A-Za-z0-9]*", "", _shared_start([rest[::-1] for rest in rests])[::-1])
    varying = _MAILBOX if end.startswith("@") else _NAME_PART
    is_inside_a_word = re.search(r"\w[_/.-]$", start) or re.match(r"[_@.-]\w", end)
    if is_inside_a_word and all(re.fullmatch(varying, rest[: len(rest) - len(end)]) for rest in rests):
        return f"^{_escaped(start)}{varying}{_escaped(end)}$"
    return None


def _shared_start(texts: list[str]) -> str:
    agreed = takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))
    return "".join(letters[0] for letters in agreed)


def _escaped(text: str) -> str:
    return re.sub(r"[\\.^$*+?()\[\]{}|]", r"\\\g<0>", text)
