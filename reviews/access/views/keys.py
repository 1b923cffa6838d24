from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from judge.core.parsing import fields
from judge.gateway.access import roles
from judge.gateway.access.keys import create_key, revoke
from judge.gateway.access.roles import Role
from judge.gateway.models import ApiKey
from reviews.access.permissions import SignedIn, public_url, requires

_REVOKED_SHOWN = 50


@require_http_methods(["GET", "POST"])
@requires(roles.MAY_CONFIGURE)
def keys(request: SignedIn) -> HttpResponse:
    user, made = request.user, None
    if request.method == "POST":
        name = request.POST.get("name", "").strip()
        role = Role(fields.choice(request.POST.get("role"), "role", list(Role)))
        made = {"name": name, "role": role, "key": create_key(name, role, author=user.name, by=user.role)}
    context = {
        "made": made,
        "url": public_url(request),
        "keys": ApiKey.objects.filter(revoked_at=None).order_by("name", "pk"),
        "revoked": ApiKey.objects.exclude(revoked_at=None).order_by("-revoked_at")[:_REVOKED_SHOWN],
        "grantable": [role for role in Role if role in roles.grantable_by(user.role)],
    }
    return render(request, "access/keys.html", context)


@require_POST
@requires(roles.MAY_CONFIGURE)
def revoke_key(request: SignedIn, number: int) -> HttpResponse:
    if revoke(ApiKey.objects.filter(pk=number), author=request.user.name, by=request.user.role):
        messages.success(request, "The key is revoked.")
    else:
        messages.warning(request, "That key was no longer in force.")
    return redirect("keys")
