import time
from datetime import timedelta
from urllib.parse import quote, unquote

from django.contrib import auth, messages
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from judge.core.errors import BadInput
from judge.gateway import audit
from judge.gateway.access import accounts, roles, sso
from judge.gateway.access.sign_in_limits import Throttled
from judge.gateway.models import Account
from reviews.access import oidc, visitor
from reviews.access.oidc_settings import provider_name
from reviews.access.permissions import SignedIn, requires

_SPENT = "This sign-in link has been used already, or has expired."
# Groups are read at sign-in only, so this is how long a role can outlast its group.
_FEDERATED_SESSION = timedelta(hours=12)
_NEXT = "after_single_sign_on"
# The page that someone came for, kept while they fetch a one-time link.
_WANTED, _WANTED_FOR = "holdshort_wanted", timedelta(hours=1)
# A link is how a forgotten password is replaced, so for a while it stands in for the old one.
_CAME_BY_LINK, _LINK_COUNTS_FOR = "came_by_link", 15 * 60


def _enter(request: HttpRequest, account: Account, how: str, wanted: str) -> HttpResponse:
    auth.login(request, account, "django.contrib.auth.backends.ModelBackend")
    request.session.set_expiry(_FEDERATED_SESSION if account.subject else None)
    audit.record(account.name, "sign-in", f"signed in with {how} from {visitor.address_of(request)}")
    is_ours = wanted.startswith("/") and wanted.isprintable() and url_has_allowed_host_and_scheme(wanted, None)
    response = redirect(wanted if is_ours else "inbox")
    response.delete_cookie(_WANTED)
    visitor.remember_browser(response, account.name)
    return response


def _form(request: HttpRequest, status: int = 200, error: str = "", name: str = "") -> HttpResponse:
    return render(
        request, "access/sign_in.html", {"error": error, "name": name, "provider": provider_name()}, status=status
    )


@require_http_methods(["GET", "POST"])
def sign_in(request: HttpRequest) -> HttpResponse:
    if request.method == "GET":
        response = _form(request)
        if wanted := request.GET.get("next", "")[:2000]:
            response.set_cookie(_WANTED, quote(wanted), max_age=_WANTED_FOR, httponly=True, samesite="Lax")
        return response
    name, password = request.POST.get("name", "").strip(), request.POST.get("password", "")
    address, browser = visitor.address_of(request), visitor.known_browser(request, name)
    try:
        account = accounts.check_password(name, password, address=address, browser=browser)
    except Throttled as refusal:
        response = _form(request, 429, str(refusal), name)
        response["Retry-After"] = refusal.seconds
        return response
    if account is None:
        return _form(request, 400, "That name and password do not match.", name)
    return _enter(request, account, "a password", request.GET.get("next", ""))


@require_GET
def sign_in_link(request: HttpRequest, token: str) -> HttpResponse:
    if account := accounts.use_link(token):
        response = _enter(
            request, account, "a link", request.GET.get("next") or unquote(request.COOKIES.get(_WANTED, ""))
        )
        request.session[_CAME_BY_LINK] = time.time()
        return response
    if request.user.is_authenticated:
        messages.warning(request, f"{_SPENT} You are still signed in as {request.user.get_username()}.")
        return redirect("inbox")
    return _form(request, 403, _SPENT)


@require_GET
def sign_in_oidc(request: HttpRequest) -> HttpResponse:
    try:
        response = oidc.to_provider(request)
    except BadInput as error:
        return _form(request, 400, str(error))
    request.session[_NEXT] = request.GET.get("next", "")[:2000]
    return response


@require_GET
def sign_in_oidc_return(request: HttpRequest) -> HttpResponse:
    try:
        account = sso.admit(oidc.identity_from(request))
    except BadInput as error:
        return _form(request, 403, str(error))
    return _enter(request, account, "single sign-on", request.session.pop(_NEXT, ""))


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    auth.logout(request)
    return redirect("sign-in")


@require_http_methods(["GET", "POST"])
@requires(roles.PEOPLE)
def account(request: SignedIn) -> HttpResponse:
    is_recovering = time.time() - request.session.get(_CAME_BY_LINK, 0) < _LINK_COUNTS_FOR
    context = {"needs_old": request.user.has_usable_password() and not is_recovering}
    if request.method == "GET":
        return render(request, "access/account.html", context)
    password, old = request.POST.get("password", ""), request.POST.get("old_password", "")
    try:
        validate_password(password)
        if context["needs_old"] and not accounts.check_password(
            request.user.name, old, address=visitor.address_of(request)
        ):
            raise ValidationError("That is not your present password. If you have lost it, ask for a one-time link.")
    except ValidationError as error:
        return render(request, "access/account.html", {**context, "error": " ".join(error.messages)}, status=400)
    accounts.set_password(request.user, password)
    request.session.pop(_CAME_BY_LINK, None)
    auth.update_session_auth_hash(request, request.user)
    messages.success(request, "Your password is set, and your other browsers are signed out.")
    return redirect("account")


@require_POST
@requires(roles.MAY_DECIDE)
def set_undo(request: SignedIn) -> HttpResponse:
    Account.objects.filter(pk=request.user.pk).update(wants_undo="undo" in request.POST)
    messages.success(request, "Saved.")
    return redirect("account")
