"""What API keys and sign-in links share."""

import hashlib
import re
import secrets

from judge.core.errors import BadInput
from judge.core.parsing.text import clip, encodable

_NAME = re.compile(r"\w(?:[\w .@:+/-]{0,98}\w)?")


def new_token() -> str:
    return secrets.token_urlsafe(32)


def digest(token: str) -> str:
    """A fast hash is enough: a token is 256 random bits, not a password."""
    return hashlib.sha256(encodable(token).encode()).hexdigest()


def is_name(name: str) -> bool:
    return bool(_NAME.fullmatch(name))


def checked_name(name: str) -> str:
    if not is_name(name):
        raise BadInput(
            f"{clip(name)!r} cannot be a name. Use up to 100 letters and digits, with . @ : + / - _ between."
        )
    return name
