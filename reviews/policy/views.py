from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from judge.core.errors import BadInput
from judge.core.parsing.text import clip, unix_lines
from judge.core.policy.bearing import mode_changes
from judge.core.policy.policy_file import parse_policy
from judge.gateway.access import roles
from judge.gateway.config import configure
from judge.gateway.config.setup import installation
from judge.gateway.errors import Conflict
from judge.gateway.models import PolicyVersion
from reviews.access.permissions import SignedIn, leave_for, requires
from reviews.models.replays import Replay
from reviews.pages.errors import is_htmx
from reviews.policy.drafts import as_seen, checked_draft, diff, problems_in
from reviews.policy.hints import names_to_complete, warnings_for
from reviews.replay import jobs

_VERSIONS_PER_PAGE = 50


def _number(given: object, field: str) -> int:
    if not (isinstance(given, str) and given.isdecimal() and len(given) < 10):
        raise BadInput(f"{field}: expected a whole number; got {clip(str(given))}.")
    return int(given)


def _editor(request: SignedIn, text: str, base: PolicyVersion, status: int = 200, **more: Any) -> HttpResponse:
    """htmx gets only the panel beside the text, so what was typed is never touched."""
    saved = as_seen(base.text, request.user.role)
    context = {"text": text, "base": base, "changes": diff(saved, text), "concealed": saved != base.text, **more}
    if is_htmx(request):
        # A refusal has a place of its own, where the checks made while typing do not replace it.
        is_refusal = "refused" in more
        response = render(request, "policy/refusal.html" if is_refusal else "policy/draft_state.html", context)
        if is_refusal:
            response["HX-Retarget"] = "#refusal"
        return response
    names = names_to_complete() if request.user.role in roles.MAY_CONFIGURE else None
    return render(request, "policy/policy.html", {**context, "names": names}, status=status)


def _typed(request: SignedIn) -> tuple[str, PolicyVersion]:
    base = configure.policy_version(_number(request.POST.get("based_on"), "based_on"))
    return unix_lines(request.POST.get("text", "")), base


def _refused(request: SignedIn, error: BadInput, **more: str) -> HttpResponse:
    text, base = _typed(request)
    if isinstance(error, Conflict):
        newer, role = installation().policy, request.user.role
        theirs = diff(as_seen(base.text, role), as_seen(newer.text, role))
        return _editor(request, text, base, 409, conflict=error, newer=newer, theirs=theirs, **more)
    status = 403 if isinstance(error, roles.Forbidden) else 400
    return _editor(request, text, base, status, problems=problems_in(error), **more)


@require_safe
@requires(roles.PEOPLE)
def policy(request: SignedIn) -> HttpResponse:
    base = installation().policy
    text = base.text
    if "replay" in request.GET:
        replay = get_object_or_404(Replay, pk=_number(request.GET["replay"], "replay"))
        text, base = replay.text, replay.based_on
    return _editor(request, as_seen(text, request.user.role), base)


@require_POST
@requires(roles.MAY_CONFIGURE)
def check(request: SignedIn) -> HttpResponse:
    text, base = _typed(request)
    try:
        draft = checked_draft(text, base.pk, request.user.role)
    except BadInput as error:
        return _refused(request, error)
    in_force = installation().policy
    modes = mode_changes(parse_policy(in_force.text), parse_policy(draft))
    return _editor(request, text, base, warnings=warnings_for(draft), modes=modes, is_behind=in_force != base)


@require_POST
@requires(roles.MAY_CONFIGURE)
def save(request: SignedIn) -> HttpResponse:
    (typed, base), user = _typed(request), request.user
    # After a conflict, the form may name the newer version that its author has now seen and wants to replace.
    seen = _number(request.POST["replaces"], "replaces") if "replaces" in request.POST else base.pk
    try:
        text, note = checked_draft(typed, base.pk, user.role), request.POST.get("note", "")
        saved = configure.set_policy(text, author=user.name, by=user.role, based_on=seen, note=note)
    except BadInput as error:
        return _refused(request, error, refused="Not saved.")
    messages.success(request, f"Version {saved.pk} is in force." if saved.pk != seen else "Nothing has changed.")
    return leave_for(request, reverse("policy-version", args=[saved.pk]) + "?saved")


@require_POST
@requires(roles.MAY_CONFIGURE)
def start_replay(request: SignedIn) -> HttpResponse:
    (typed, base), user = _typed(request), request.user
    try:
        text, days = checked_draft(typed, base.pk, user.role), _number(request.POST.get("days", "7"), "days")
        replay = jobs.create(text, days=days, author=user.name, by=user.role, based_on=base.pk)
    except BadInput as error:
        return _refused(request, error, refused="No replay was started.")
    jobs.wake_worker(replay.pk)
    return leave_for(request, reverse("replay", args=[replay.pk]))


@require_safe
@requires(roles.PEOPLE)
def versions(request: SignedIn) -> HttpResponse:
    pages = Paginator(PolicyVersion.objects.defer("text").order_by("-pk"), _VERSIONS_PER_PAGE)
    return render(request, "policy/versions.html", {"page": pages.get_page(request.GET.get("page"))})


@require_safe
@requires(roles.PEOPLE)
def version(request: SignedIn, number: int) -> HttpResponse:
    shown, role = get_object_or_404(PolicyVersion, pk=number), request.user.role
    previous = PolicyVersion.objects.filter(pk__lt=number).order_by("pk").last()
    against, in_force = request.GET.get("against"), installation().policy
    other = previous if shown == in_force else in_force
    other = configure.policy_version(_number(against, "against")) if against else other
    text = as_seen(shown.text, role)
    context = {
        "version": shown,
        "previous": previous,
        "other": other,
        "modes": mode_changes(parse_policy(in_force.text), parse_policy(shown.text)),
        "text": text,
        "changes": diff(as_seen(other.text, role), text) if other else None,
    }
    return render(request, "policy/version.html", context)


@require_POST
@requires(roles.MAY_CONFIGURE)
def roll_back(request: SignedIn, number: int) -> HttpResponse:
    based_on = _number(request.POST.get("based_on"), "based_on")
    saved = configure.roll_back_policy(number, author=request.user.name, by=request.user.role, based_on=based_on)
    messages.success(request, f"The text of version {number} is in force, as version {saved.pk}.")
    return leave_for(request, reverse("policy-version", args=[saved.pk]))


@require_POST
@requires(roles.MAY_CONFIGURE)
def set_retention(request: SignedIn) -> HttpResponse:
    days, user = _number(request.POST.get("days"), "days"), request.user
    note = f"Keep payloads for {days} days"
    saved = configure.set_policy_value(("retention", "days"), days, author=user.name, by=user.role, note=note)
    messages.success(request, f"Payloads are kept for {days} days. To change that, edit retention.days.")
    return leave_for(request, reverse("policy-version", args=[saved.pk]))
