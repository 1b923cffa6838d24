"""Checking that a webhook came from holdshort, by the Standard Webhooks scheme."""

import base64
import hmac
import json
import time
from collections.abc import Mapping

from holdshort_client.errors import HoldshortError
from holdshort_client.review import Json


class InvalidWebhook(HoldshortError):
    pass


def verify_webhook(body: bytes | str, headers: Mapping[str, str], secret: str, *, tolerance: float = 300) -> Json:
    """The event, with its `type` and `data`. `body` must be exactly as it arrived."""
    named = {name.lower(): value for name, value in headers.items()}
    try:
        message_id, stamp, signatures = (named[f"webhook-{name}"] for name in ("id", "timestamp", "signature"))
    except KeyError as missing:
        raise InvalidWebhook(f"The header {missing} is missing.") from None
    content = body.encode() if isinstance(body, str) else body
    digest = hmac.digest(_key(secret), f"{message_id}.{stamp}.".encode() + content, "sha256")
    expected = b"v1," + base64.b64encode(digest)
    if not any(hmac.compare_digest(expected, signature.encode()) for signature in signatures.split()):
        raise InvalidWebhook("The signature does not match.")
    if not stamp.isdecimal() or abs(time.time() - int(stamp)) > tolerance:
        raise InvalidWebhook(f"The timestamp is more than {tolerance:g} seconds from now, so this may be a replay.")
    event: Json = json.loads(content)
    return event


def _key(secret: str) -> bytes:
    encoded = secret.strip().removeprefix("whsec_").rstrip("=")
    try:
        key = base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)
    except ValueError:
        key = b""
    if not key:
        raise ValueError("secret: expected whsec_ followed by base64.")
    return key
