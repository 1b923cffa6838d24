from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.views.decorators.http import require_POST, require_safe

from judge.core.errors import BadInput
from judge.core.parsing import fields
from judge.core.parsing.text import printable
from judge.core.vocabulary import Mode
from judge.gateway.access import roles
from judge.gateway.access.credentials import digest
from judge.gateway.analysis.misfires import misfire_table
from judge.gateway.config import configure
from judge.gateway.config.setup import current_setup, installation
from judge.gateway.selectors import inbox
from judge.gateway.workers.judge_status import judge_statuses
from reviews.access.permissions import SignedIn, leave_for, requires
from reviews.modes.preview import preview
from reviews.modes.readiness import records
from reviews.modes.scope import INHERIT, Scope, read_mode
from reviews.modes.table import mode_table
from reviews.templatetags.console import link

_HELD_SHOWN = 20
_GROUPS_SHOWN = 100


@require_safe
@requires(roles.PEOPLE)
def modes(request: SignedIn) -> HttpResponse:
    setup, search = current_setup(), request.GET.get("q", "").strip()
    if (state := _state(request)) == request.GET.get("state"):
        return HttpResponse(status=204)
    context = {
        "state": state,
        "table": mode_table(setup, search),
        "search": search,
        # A template would call the judge itself, were it asked for the judge's name.
        "judges": [(status, status.judge.name, status.judge.settings.type) for status in judge_statuses(setup.policy)],
        "pinned": [rule for rule in setup.policy.rules_and_quotas if rule.mode],
        "held": inbox().select_related("payload")[:_HELD_SHOWN],
        "held_count": inbox().count,
    }
    return render(request, "modes/modes.html", context)


def _state(request: SignedIn) -> str:
    """Lets an open page ask whether anything on it has changed."""
    notices = render_to_string("parts/standing_notices.html", request=request)
    held = list(inbox().values_list("pk", flat=True)) if current_setup().emergency else []
    return digest(repr((installation().revision, notices, held)))[:16]


@require_safe
@requires(roles.PEOPLE)
def mode_preview(request: SignedIn) -> HttpResponse:
    setup, scope, mode = current_setup(), Scope.read(request.GET), read_mode(request.GET.get("mode", Mode.ENFORCE))
    found = preview(setup, scope, mode)
    context = {
        "scope": scope,
        "stranger": configure.unknown_agent_warning(scope.agent),
        "mode": mode or INHERIT,
        "preview": found,
        "groups": found.stopped[:_GROUPS_SHOWN],
        "since": f"{found.since:%Y-%m-%dT%H:%M:%SZ}",
        "record": records(misfire_table())[scope],
        "pinned": [rule for rule in setup.policy.rules_and_quotas if rule.mode],
    }
    return render(request, "modes/mode_preview.html", context)


@require_POST
@requires(roles.MAY_CONFIGURE)
def set_mode(request: SignedIn) -> HttpResponse:
    """A row's switch names its scope in the URL, where any text survives. The form for a new one posts it."""
    typed = "action" in request.POST
    scope = Scope.read({key: request.POST.get(key, "").strip() for key in request.POST} if typed else request.GET)
    if typed and scope == Scope():
        raise BadInput("Name an agent, an action or both.")
    setup, mode = current_setup(), read_mode(request.POST.get("mode"))
    if "preview" in request.POST and mode != scope.setting(setup) and _may_start_enforcing(scope, mode):
        return leave_for(request, link("mode-preview", **vars(scope), mode=mode or INHERIT))
    scope.switch(mode, request.user)
    if mode and (warning := configure.unknown_agent_warning(scope.agent)):
        messages.warning(request, warning)
    if "preview" not in request.POST:
        messages.success(request, f"Switched {printable(str(scope))} to {mode or INHERIT}.")
    return redirect("modes")


def _may_start_enforcing(scope: Scope, mode: Mode | None) -> bool:
    """Taking a shadow setting away uncovers whatever is enforced beneath it."""
    setup = current_setup()
    uncovers = mode is None and scope.setting(setup) is Mode.SHADOW and Mode.ENFORCE in setup.modes.values()
    return mode is Mode.ENFORCE or uncovers


@require_POST
@requires(roles.MAY_CONFIGURE)
def set_emergency(request: SignedIn) -> HttpResponse:
    on = fields.choice(request.POST.get("switch"), "switch", ("on", "off")) == "on"
    configure.set_emergency(on, author=request.user.name)
    return redirect("modes")
