from datetime import timedelta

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


def _enter(request: HttpRequest, account: Account, how: str, wanted: str) -> HttpResponse:
    auth.login(request, account, "django.contrib.auth.backends.ModelBackend")
    request.session.set_expiry(_FEDERATED_SESSION if account.subject else None)
    audit.record(account.name, "sign-in", f"signed in with {how} from {visitor.address_of(request)}")
    is_ours = wanted.startswith("/") and wanted.isprintable() and url_has_allowed_host_and_scheme(wanted, None)
    response = redirect(wanted if is_ours else "inbox")
    visitor.remember_browser(response, account.name)
    return response


def _form(request: HttpRequest, status: int = 200, error: str = "", name: str = "") -> HttpResponse:
    return render(
        request, "access/sign_in.html", {"error": error, "name": name, "provider": provider_name()}, status=status
    )


@require_http_methods(["GET", "POST"])
def sign_in(request: HttpRequest) -> HttpResponse:
    if request.method == "GET":
        return _form(request)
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
        return _enter(request, account, "a link", request.GET.get("next", ""))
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
    if request.method == "GET":
        return render(request, "access/account.html")
    password = request.POST.get("password", "")
    try:
        validate_password(password)
    except ValidationError as error:
        return render(request, "access/account.html", {"error": " ".join(error.messages)}, status=400)
    accounts.set_password(request.user, password)
    auth.update_session_auth_hash(request, request.user)
    messages.success(request, "Your password is set, and your other browsers are signed out.")
    return redirect("account")
