"""POST /v1/review without Django's handler and DRF's dispatch, which were a seventh of its time.

Only a caller who may ask comes this way. Any other goes on to the view, which words the refusal.
"""

import logging

from django.core.handlers.wsgi import WSGIRequest
from django.db import close_old_connections
from rest_framework.response import Response
from rest_framework.utils.encoders import JSONEncoder

from judge.api.access import bearer_token, read_json
from judge.api.errors import handle_exception
from judge.api.views.agents import AskView, answer_step
from judge.gateway.access.callers import identify, seconds_to_wait
from judge.site.errors import server_error
from judge.site.web.bridge import Reply, Scope, environ_of

logger = logging.getLogger(__name__)

_encode = JSONEncoder(separators=(",", ":"), allow_nan=False).encode
_HEADERS = {"content-type": "application/json", "cache-control": "no-store", "x-content-type-options": "nosniff"}


def ask(scope: Scope, body: bytes) -> Reply | None:
    if (scope["method"], scope["path"], scope["query_string"]) != ("POST", "/v1/review", b""):
        return None
    request = WSGIRequest(environ_of(scope, body))
    try:
        close_old_connections()
        token = bearer_token(request)
        caller = None if token is None else identify(token)
        if caller is None or caller.key.role not in AskView.roles or seconds_to_wait(caller):
            return None
        document, headers = answer_step(request, caller, read_json(body))
        return _reply(200, _encode(document).encode(), headers)
    except Exception as error:
        refusal: Response | None = handle_exception(error, {})
        if refusal is None:
            logger.exception("Internal Server Error: %s", request.path)
            return _reply(500, server_error(request).content, {})
        return _reply(refusal.status_code, _encode(refusal.data).encode(), dict(refusal.headers))


def _reply(status: int, body: bytes, headers: dict[str, str]) -> Reply:
    named = {name.lower(): value for name, value in headers.items()} | _HEADERS
    return Reply(status, {name: [value] for name, value in named.items()}, body)
