"""Sign-in and roles for console pages."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from urllib.parse import urlencode

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone

from judge.core.errors import BadInput
from judge.gateway.access.roles import Forbidden, Role, in_words
from judge.gateway.models import Account, Review
from judge.gateway.selectors import find_review
from reviews.pages.errors import is_htmx, problem
from reviews.pages.zone import zone_of

View = Callable[..., HttpResponseBase]


class SignedIn(HttpRequest):
    user: Account


def requires(roles: frozenset[Role]) -> Callable[[View], View]:
    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
            if not isinstance(request.user, Account):
                return _to_sign_in(request)
            if request.user.role not in roles:
                return problem(request, 403, "Not for your role", f"This needs the role {in_words(roles)}.")
            try:
                with timezone.override(zone_of(request)):
                    return view(request, **arguments)
            except Forbidden as error:
                return problem(request, 403, "Not for your role", str(error))
            except BadInput as error:
                return problem(request, 400, "That did not work", str(error))

        return guarded

    return decorate


def _to_sign_in(request: HttpRequest) -> HttpResponse:
    if is_htmx(request):
        return HttpResponse(headers={"HX-Refresh": "true"}, status=401)
    returns = request.method == "GET" and request.get_full_path() != "/"
    return redirect(reverse("sign-in") + (f"?{urlencode({'next': request.get_full_path()})}" if returns else ""))


def review_or_404(uid: object) -> Review:
    if review := find_review(str(uid)):
        return review
    raise Http404


def public_url(request: HttpRequest) -> str:
    url: str = settings.PUBLIC_URL
    return url or request.build_absolute_uri("/").rstrip("/")


def leave_for(request: HttpRequest, url: str) -> HttpResponse:
    """A redirect that changes the whole page and its address, even when htmx asked."""
    return HttpResponse(headers={"HX-Redirect": url}) if is_htmx(request) else redirect(url)
