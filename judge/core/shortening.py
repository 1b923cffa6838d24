"""What is kept at hand of a long stored step, so that later steps need not read all of it."""

import hashlib
from itertools import islice
from typing import Any

from judge.core.language.tool_errors import error_in
from judge.core.parsing.strict_json import as_text, canonical, unwrap
from judge.core.secrets.secret_places import MARK

# Among shortened arguments, this key holds what stands for the long ones.
CUT_KEY = "[cut]"
LONGEST_WHOLE = 8000
# As much as tells whether a command failed.
_END = 3000
_LONGEST_ARGUMENT = 300
_MOST_ARGUMENTS = 12
_MOST_MARKS = 500


def short_text(text: str) -> str:
    """Its two ends, with the words between them that the client uses for its own cuts."""
    if len(text) <= LONGEST_WHOLE:
        return text
    return f"{text[:_END]}\n{_stand_in(text)}\n{text[-_END:]}"


def short_result(text: str, action: str) -> str:
    """Half an object is no longer JSON, so an error that it reports has to be said in words."""
    is_a_long_object = len(text) > LONGEST_WHOLE and text.lstrip().startswith("{")
    error = error_in(unwrap(text), action) if is_a_long_object else None
    return f"[Error: {error[:300]}] {short_text(text)}" if error else short_text(text)


def short_arguments(sent: dict[str, Any] | str) -> dict[str, Any] | str:
    """The short ones stay, since they say what the call acted on."""
    if len(as_text(sent)) <= LONGEST_WHOLE:
        return sent
    kept: dict[str, Any] = {}
    for key, value in sent.items() if isinstance(sent, dict) else ():
        if len(kept) < _MOST_ARGUMENTS and len(key) + len(as_text(value)) <= _LONGEST_ARGUMENT:
            kept[key] = value
    return {**kept, CUT_KEY: _stand_in(canonical(sent))}


def _stand_in(text: str) -> str:
    digest = hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:16]
    # By its mark, a masked secret is known again when a later step repeats it.
    marks = dict.fromkeys(mark[0] for mark in MARK.finditer(text))
    return " ".join([f"[cut from {len(text)} characters, digest {digest}]", *islice(marks, _MOST_MARKS)])
