"""The route that LiteLLM's generic guardrail calls."""

import logging
import uuid

from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request
from rest_framework.response import Response

from judge.api.access import KeyAuthentication, KeyedView
from judge.api.replies import REREAD, repeat_headers
from judge.core.errors import BadInput
from judge.core.vocabulary import Mode
from judge.gateway.access import roles
from judge.gateway.access.callers import Caller, identify
from judge.gateway.litellm import wire
from judge.gateway.litellm.reply_check import check_reply
from judge.gateway.litellm.request_check import check_request
from judge.gateway.litellm.steps import SECONDS_BETWEEN_REPEATS

logger = logging.getLogger(__name__)


class _ApiKeyHeader(KeyAuthentication):
    def authenticate(self, request: Request) -> tuple[None, Caller]:
        token = request.META.get("HTTP_X_API_KEY", "").strip()
        if not token:
            raise AuthenticationFailed("x-api-key: required. Give the guardrail an agent's key as api_key.", "no_key")
        if caller := identify(token):
            return None, caller
        raise AuthenticationFailed("x-api-key: this key is unknown or revoked.", "bad_key")


class GuardrailView(KeyedView):
    authentication_classes = (_ApiKeyHeader,)
    roles = roles.MAY_ASK

    @extend_schema(exclude=True)  # the shapes are LiteLLM's to describe
    def post(self, request: Request) -> Response:
        request_id = request.META.get(REREAD) or uuid.uuid4().hex
        check, setup = wire.read_check(self.key.name, self.json_body(), request_id), self.caller.setup
        try:
            answer = check_request(check, setup) if check.is_request else check_reply(check, setup)
        except BadInput as error:
            logger.warning("A check from LiteLLM could not be read. %s", error)
            if setup.emergency or setup.mode_for(check.agent) is Mode.SHADOW:
                raise
            # Of an error, LiteLLM tells its client only the status.
            answer = wire.blocked(f"holdshort could not read this. {error}")
        return Response(answer.body, headers=repeat_headers(answer.waits_for, SECONDS_BETWEEN_REPEATS, request_id))
