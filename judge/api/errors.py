"""Every error leaves as {"error": {"code", "message"}}."""

import logging
from typing import Any

from django.core.exceptions import RequestDataTooBig, SuspiciousOperation
from django.http import HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from rest_framework.exceptions import APIException
from rest_framework.response import Response

from judge.core.errors import BadInput
from judge.core.parsing.text import clip
from judge.gateway.errors import Conflict
from judge.gateway.storage import outages

logger = logging.getLogger(__name__)


def error_body(code: str, message: str) -> dict[str, dict[str, str]]:
    return {"error": {"code": code, "message": message}}


TOO_LARGE = error_body("too_large", "The body is larger than 4 MB.")
UNAVAILABLE = error_body("unavailable", "The database is not available. Try again.")
INTERRUPTED = error_body("unavailable", "The process that had this request ended. Send it again.")


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, BadInput):
        return Response({"error": error.as_json()}, 409 if isinstance(error, Conflict) else 400)
    if isinstance(error, APIException):
        headers = {"WWW-Authenticate": "Bearer"} if error.status_code == 401 else {}
        if seconds := getattr(error, "wait", None):
            headers["Retry-After"] = str(seconds)
        return Response(error_body(str(error.get_codes()), str(error.detail)), error.status_code, headers=headers)
    if isinstance(error, RequestDataTooBig):
        return Response(TOO_LARGE, 413)
    if isinstance(error, SuspiciousOperation):
        return Response(error_body("invalid", clip(str(error), 200)), 400)
    if outages.is_outage(error):
        outages.reconnect_if_read_only(error)
        logger.error("The database is not available: %s", error)
        return Response(UNAVAILABLE, 503, headers={"Retry-After": "1"})
    return None


@csrf_exempt
def no_such_route(request: HttpRequest) -> JsonResponse:
    message = f"There is no route {clip(request.path)}. The routes are listed at /docs."
    return JsonResponse(error_body("not_found", message), status=404)
