"""Django as agents meet it."""

from functools import lru_cache
from typing import Any

from django.core.handlers.exception import convert_exception_to_response
from django.core.handlers.wsgi import WSGIRequest
from django.db import DEFAULT_DB_ALIAS, connections
from django.http import HttpRequest, HttpResponseBase
from django.middleware.security import SecurityMiddleware
from django.urls import get_resolver

from judge.site.headers import security_headers
from judge.site.web.bridge import Reply, Scope, environ_of


class ApiHandler:
    """The same routes and views without the console's middleware: a key needs no session, CSRF token or static file.

    Nor are Django's request signals sent, which would test the database's connection with a query each time.
    """

    def __init__(self) -> None:
        self._resolve = lru_cache(maxsize=16)(get_resolver().resolve)
        view = convert_exception_to_response(self._view)
        self._respond = security_headers(SecurityMiddleware(view))  # type: ignore[arg-type]

    def __call__(self, scope: Scope, body: bytes) -> Reply:
        response: Any = self._respond(WSGIRequest(environ_of(scope, body)))
        connection = connections[DEFAULT_DB_ALIAS]
        if connection.errors_occurred:
            connection.close_if_unusable_or_obsolete()
        headers = {name.lower(): [value] for name, value in response.items()}
        return Reply(response.status_code, headers, response.content)

    def _view(self, request: HttpRequest) -> HttpResponseBase:
        request.resolver_match = match = self._resolve(request.path_info)
        response = match.func(request, *match.args, **match.kwargs)
        rendered: HttpResponseBase = response.render() if hasattr(response, "render") else response
        return rendered
