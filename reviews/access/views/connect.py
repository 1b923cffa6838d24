"""Connecting an agent: its key, what to run, and word of its first step."""

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST, require_safe

from judge.core.errors import BadInput
from judge.gateway.access import roles
from judge.gateway.access.credentials import digest, is_name
from judge.gateway.access.keys import create_key
from judge.gateway.models import Review
from judge.gateway.traces.senders import with_unjudged_spans
from reviews.access.permissions import SignedIn, public_url, requires
from reviews.case.presenting import CaseView


def _context(request: SignedIn) -> dict[str, object]:
    return {"base_url": public_url(request), "span_senders": with_unjudged_spans()}


@require_safe
@requires(roles.PEOPLE)
def connect(request: SignedIn) -> HttpResponse:
    return render(request, "access/connect.html", _context(request))


@require_POST
@requires(roles.MAY_CONFIGURE)
def connect_key(request: SignedIn) -> HttpResponse:
    name = request.POST.get("name", "").strip()
    context = _context(request) | {"name": name}
    this_form = digest(request.POST.get("form", "") + name)  # the same one again is a reload
    try:
        if request.session.get("connected_by") == this_form:
            raise BadInput(f"The key for {name} was made already, and cannot be shown again. Revoke it if it is lost.")
        key = create_key(name, roles.Role.AGENT, author=request.user.name, by=request.user.role)
        request.session["connected_by"] = this_form
    except BadInput as error:
        return render(request, "access/connect.html", context | {"error": str(error)}, status=400)
    latest = Review.objects.order_by("pk").values_list("pk", flat=True).last()
    return render(request, "access/connect.html", context | {"key": key, "after": latest})


@require_safe
@requires(roles.PEOPLE)
def first_step(request: SignedIn) -> HttpResponse:
    agent, after = request.GET.get("agent", ""), request.GET.get("after", "0")
    if not (is_name(agent) and after.isdecimal() and len(after) < 19):
        raise BadInput("agent, after: expected the values that the page gave.")
    review = Review.objects.filter(pk__gt=int(after), agent=agent).first()
    return render(request, "access/first_step.html", {"case": CaseView(review)}) if review else HttpResponse(status=204)
