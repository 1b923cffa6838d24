"""Where Slack sends clicks, when it can reach us."""

import logging
import os
from urllib.parse import parse_qs

from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from judge.core.parsing import strict_json
from judge.gateway.config.setup import current_setup
from judge.gateway.notifications.slack import clicks
from judge.gateway.notifications.slack.trouble import note_trouble

logger = logging.getLogger(__name__)


class ClickView(APIView):
    @extend_schema(exclude=True)
    def post(self, request: Request) -> Response:
        _check_signature(request)
        # Slack's test of our certificate has no payload.
        for payload in parse_qs(request.body.decode()).get("payload", []):
            clicks.receive(strict_json.loads(payload))
        return Response()


def _check_signature(request: Request) -> None:
    slack = current_setup().policy.notifications.slack
    if not (slack and slack.signing_secret_env):
        raise PermissionDenied("The policy has no notifications.slack.signing_secret_env.", "forbidden")
    if not (secret := os.environ.get(slack.signing_secret_env, "").strip()):
        note_trouble(f"The environment variable {slack.signing_secret_env} is not set for the web process")
        raise PermissionDenied("The signing secret is not set.", "forbidden")
    from slack_sdk.signature import SignatureVerifier

    try:
        is_valid = SignatureVerifier(secret).is_valid_request(request.body, request.headers)
    except OverflowError:  # a timestamp of hundreds of digits
        is_valid = False
    if not is_valid:
        logger.warning("A click was refused. If Slack sent it, check %s and the clock.", slack.signing_secret_env)
        raise PermissionDenied("X-Slack-Signature: it is wrong, or more than five minutes old.", "bad_signature")
