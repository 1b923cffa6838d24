from django.contrib import messages
from django.db.models import Exists, OuterRef
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_http_methods, require_POST

from judge.core.parsing import fields
from judge.gateway.access import accounts, roles
from judge.gateway.access.roles import Role
from judge.gateway.models import Account, ApiKey, SignInLink
from reviews.access.oidc_settings import provider_name
from reviews.access.permissions import SignedIn, public_url, requires

_ROLES = [role for role in Role if role in roles.PEOPLE]


def _page(request: SignedIn, name: str = "", token: str = "") -> HttpResponse:
    links = SignInLink.objects.filter(account=OuterRef("pk"), expires_at__gt=timezone.now())
    people = list(Account.objects.annotate(invited=Exists(links)).order_by("name"))
    context = {
        "people": [person for person in people if not person.removed_at],
        "removed": [person for person in people if person.removed_at and person.subject],
        "grantable": [role for role in _ROLES if role in roles.grantable_by(request.user.role)],
        "provider": provider_name(),
        "linked": name,
        "new_link": token and public_url(request) + reverse("sign-in-link", args=[token]),
    }
    return render(request, "access/users.html", context)


def _role(request: SignedIn) -> Role:
    return Role(fields.choice(request.POST.get("role"), "role", _ROLES))


@require_http_methods(["GET", "POST"])
@requires(roles.MAY_CONFIGURE)
def users(request: SignedIn) -> HttpResponse:
    if request.method == "GET":
        return _page(request)
    name = request.POST.get("name", "").strip()
    return _page(request, name, accounts.invite(name, _role(request), author=request.user.name, by=request.user.role))


@require_POST
@requires(roles.ADMINS)
def link(request: SignedIn) -> HttpResponse:
    name = request.POST.get("name", "")
    return _page(request, name, accounts.create_link_token(name, None, author=request.user.name))


@require_POST
@requires(roles.ADMINS)
def set_role(request: SignedIn) -> HttpResponse:
    name, role = request.POST.get("name", ""), _role(request)
    accounts.set_role(name, role, author=request.user.name, by=request.user.role)
    messages.success(request, f"{name} now has the role {role}.")
    return redirect("inbox" if name == request.user.name and role not in roles.MAY_CONFIGURE else "users")


@require_POST
@requires(roles.MAY_CONFIGURE)
def remove(request: SignedIn) -> HttpResponse:
    name = request.POST.get("name", "")
    accounts.remove(name, author=request.user.name, by=request.user.role)
    messages.success(request, f"{name} is removed and signed out everywhere, and keys in their name are revoked.")
    if left := ApiKey.objects.filter(created_by=name, revoked_at=None).count():
        messages.warning(request, f"Keys that {name} made still work: {left}. You can revoke them on the Keys page.")
    return redirect("users")


@require_POST
@requires(roles.ADMINS)
def readmit(request: SignedIn) -> HttpResponse:
    name = request.POST.get("name", "")
    accounts.readmit(name, author=request.user.name)
    messages.success(request, f"{name} can use single sign-on again.")
    return redirect("users")
