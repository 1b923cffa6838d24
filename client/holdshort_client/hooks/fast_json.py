"""JSON through the C accelerator behind the `json` module, which is used itself for whatever that cannot do."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Settings:
    strict = True
    object_hook = object_pairs_hook = None
    parse_float = parse_constant = float
    parse_int = int


def loads(data: bytes) -> Any:
    text = data.decode().strip()
    try:
        value, end = __import__("_json").make_scanner(_Settings)(text, 0)
        if end == len(text):
            return value
    except Exception:
        pass
    return __import__("json").loads(text)


def dumps(value: Any) -> str:
    try:
        fast = __import__("_json")
        encode = fast.make_encoder(None, str, fast.encode_basestring_ascii, None, ":", ",", False, False, True)
        return "".join(encode(value, 0))
    except Exception:
        return str(__import__("json").dumps(value))
