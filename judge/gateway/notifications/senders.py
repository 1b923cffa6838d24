"""Sending one message. An error never repeats an address, since many hold a token."""

import json
import os
from typing import Any

from django.utils import timezone

from judge.core.parsing.retry_after import asked_pause
from judge.core.policy.notifications import Destination, Webhook

_SECONDS = 15
_GONE = 410


class Undelivered(Exception):
    def __init__(self, problem: str, *, gone: bool = False, busy: bool = False, pause: float = 0.0) -> None:
        super().__init__(problem)
        self.gone = gone
        self.busy = busy
        self.pause = pause


def post_webhook(webhook: Webhook, message_id: str, body: dict[str, Any]) -> None:
    import httpx  # only workers need it

    content = json.dumps(body)
    headers = {"content-type": "application/json", **_signed(webhook.secret_env, message_id, content)}
    try:
        # Streamed, so that the answer's body is never read. A redirect is not followed.
        with httpx.stream("POST", _url(webhook), content=content, headers=headers, timeout=_SECONDS) as response:
            status, pause = response.status_code, asked_pause(response.headers)
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        raise Undelivered(f"it could not be reached ({type(error).__name__})") from None
    if not 200 <= status < 300:
        raise Undelivered(f"it answered HTTP {status}", gone=status == _GONE, pause=pause)


def notify_apprise(target: Destination, title: str, text: str) -> None:
    import apprise

    services = apprise.Apprise()
    if not services.add(_url(target)):
        raise Undelivered("Apprise cannot read its URL")
    if not services.notify(title=title, body=text, body_format=apprise.NotifyFormat.TEXT):
        raise Undelivered("the service could not be reached, or refused the message")


def _signed(variable: str, message_id: str, content: str) -> dict[str, str]:
    """The Standard Webhooks headers. While a secret is being replaced, the variable holds both."""
    import standardwebhooks

    now = timezone.now()
    try:
        signers = [standardwebhooks.Webhook(secret) for secret in from_environment(variable).split()]
    except (ValueError, RuntimeError):
        raise Undelivered(f"{variable} must hold whsec_ and then base64") from None
    return {
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": " ".join(signer.sign(message_id, now, content) for signer in signers),
    }


def _url(destination: Destination) -> str:
    return destination.url or from_environment(destination.url_env or "")


def from_environment(variable: str) -> str:
    if value := os.environ.get(variable, "").strip():
        return value
    raise Undelivered(f"the environment variable {variable} is not set for the worker")
