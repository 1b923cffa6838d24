from django.contrib import auth, messages
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from judge.gateway import accounts, roles
from judge.gateway.models import Account
from reviews.access import SignedIn, requires

_WRONG = (
    f"That name and password do not match. After {accounts.PASSWORD_TRIES} wrong tries, "
    f"an account takes no password for {accounts.LOCKOUT.seconds // 60} minutes."
)
_SPENT = "This sign-in link has been used already, or has expired."


def _enter(request: HttpRequest, account: Account) -> HttpResponse:
    auth.login(request, account, "django.contrib.auth.backends.ModelBackend")
    wanted = request.GET.get("next", "")
    is_ours = wanted.startswith("/") and wanted.isprintable() and url_has_allowed_host_and_scheme(wanted, None)
    return redirect(wanted if is_ours else "inbox")


@require_http_methods(["GET", "POST"])
def sign_in(request: HttpRequest) -> HttpResponse:
    if request.method == "GET":
        return render(request, "sign_in.html")
    name = request.POST.get("name", "").strip()
    if account := accounts.check_password(name, request.POST.get("password", "")):
        return _enter(request, account)
    return render(request, "sign_in.html", {"name": name, "error": _WRONG}, status=400)


@require_GET
def sign_in_link(request: HttpRequest, token: str) -> HttpResponse:
    if account := accounts.use_link(token):
        return _enter(request, account)
    if request.user.is_authenticated:
        messages.warning(request, f"{_SPENT} You are still signed in as {request.user.get_username()}.")
        return redirect("inbox")
    return render(request, "sign_in.html", {"error": _SPENT}, status=403)


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    auth.logout(request)
    return redirect("sign-in")


@require_http_methods(["GET", "POST"])
@requires(roles.PEOPLE)
def account(request: SignedIn) -> HttpResponse:
    if request.method == "GET":
        return render(request, "account.html")
    password = request.POST.get("password", "")
    try:
        validate_password(password)
    except ValidationError as error:
        return render(request, "account.html", {"error": " ".join(error.messages)}, status=400)
    request.user.set_password(password)
    request.user.save(update_fields=["password"])
    auth.update_session_auth_hash(request, request.user)
    messages.success(request, "Your password is set, and your other browsers are signed out.")
    return redirect("account")
