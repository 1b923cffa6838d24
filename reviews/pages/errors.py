import re

from django.core.exceptions import SuspiciousOperation
from django.http import HttpRequest, HttpResponse
from django.http.multipartparser import MultiPartParserError
from django.shortcuts import render

_NEVER_SHOWN = re.compile("password|token|secret")


def is_htmx(request: HttpRequest) -> bool:
    return "HX-Request" in request.headers


def problem(request: HttpRequest, status: int, title: str, text: str) -> HttpResponse:
    if is_htmx(request):
        return HttpResponse(text, content_type="text/plain; charset=utf-8", status=status)
    bad_filter = status == 400 and request.method == "GET" and bool(request.GET)
    context = {"title": title, "problem": text, "typed": _typed(request), "bad_filter": bad_filter}
    return render(request, "problem.html", context, status=status)


def _typed(request: HttpRequest) -> list[tuple[str, str]]:
    """What a refused form held, so that none of it is lost."""
    try:
        sent = request.POST.lists()
    except (SuspiciousOperation, MultiPartParserError):
        return []
    return [(name, value) for name, values in sent for value in values if value and not _NEVER_SHOWN.search(name)]


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    return problem(request, 400, "Bad request", "The request is malformed or too large.")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return problem(request, 404, "Not found", "There is no such page or case.")


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    text = "Nothing was changed. Reload the page and try again. Behind a proxy, start holdshort with --public-url."
    return problem(request, 403, "This form is out of date", text)
