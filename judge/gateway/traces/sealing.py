"""Encrypting a span's content while it waits. A deleted row lives on in the database's log and free pages."""

import base64
import json
import zlib
from functools import cache
from typing import TYPE_CHECKING

from django.utils.crypto import salted_hmac

from judge.core.parsing.spans.content import Content, Kind
from judge.core.parsing.strict_json import compact

if TYPE_CHECKING:
    from cryptography.fernet import Fernet


def seal(content: Content) -> str:
    return _cipher().encrypt(zlib.compress(compact(vars(content)).encode(), 1)).decode()


def unseal(sealed: str) -> Content:
    saved = json.loads(zlib.decompress(_cipher().decrypt(sealed)))
    return Content(**saved | {"kind": Kind(saved["kind"])})


@cache
def _cipher() -> "Fernet":
    from cryptography.fernet import Fernet

    return Fernet(base64.urlsafe_b64encode(salted_hmac("waiting spans", "", algorithm="sha256").digest()))
