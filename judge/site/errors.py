from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from judge.api.errors import error_body

_MESSAGE = "Something went wrong in holdshort. The server's log has the cause."


def server_error(request: HttpRequest) -> HttpResponse:
    if request.path.startswith("/v1/"):
        return JsonResponse(error_body("internal", _MESSAGE), status=500)
    # Rendered without the request, since its context needs the database, which may be what failed.
    return HttpResponse(render_to_string("problem.html", {"title": "Server error", "problem": _MESSAGE}), status=500)
