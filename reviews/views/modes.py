import zlib
from dataclasses import dataclass

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from judge.core import fields
from judge.core.errors import BadInput
from judge.core.vocabulary import Mode, Point
from judge.gateway import configure, roles
from judge.gateway.misfires import MisfireRow, misfire_table
from judge.gateway.models import ApiKey
from judge.gateway.models.fields import from_storable
from judge.gateway.setup import Setup, current_setup
from reviews.access import SignedIn, requires

_INHERIT = "inherit"


@dataclass(frozen=True)
class Scope:
    agent: str
    action: str
    setting: str
    effective: Mode
    record: MisfireRow | None = None

    @property
    def choices(self) -> list[str]:
        return [_INHERIT, *Mode] if self.agent or self.action else list(Mode)

    @property
    def slug(self) -> str:
        """Part of each button's id, by which htmx gives focus back after a swap."""
        return f"{zlib.crc32(ascii((self.agent, self.action)).encode()):x}"


def _scope(setup: Setup, agent: str = "", action: str = "", record: MisfireRow | None = None) -> Scope:
    effective = Mode.SHADOW if setup.emergency else setup.mode_for(agent, action)
    unset = _INHERIT if agent or action else Mode.SHADOW
    return Scope(agent, action, setup.modes.get((agent, action), unset), effective, record)


@require_safe
@requires(roles.PEOPLE)
def modes(request: SignedIn) -> HttpResponse:
    setup = current_setup()
    policy = setup.policy
    records = {row.action: row for row in misfire_table()}
    agents = set(ApiKey.objects.filter(role=roles.Role.AGENT, revoked_at=None).values_list("name", flat=True))
    agents |= {agent for agent, _ in setup.modes if agent}
    actions = {*records, *policy.actions, *(action for _, action in setup.modes if action)}
    pinned = {point.value: mode for point in Point if (mode := policy.at(point).mode)}
    context = {
        "everything": _scope(setup),
        "agents": [_scope(setup, agent=agent) for agent in sorted(agents)],
        "actions": [_scope(setup, action=name, record=records.get(name)) for name in sorted(actions - set(pinned))],
        "pairs": [_scope(setup, agent, action) for agent, action in sorted(setup.modes) if agent and action],
        "pinned": [*pinned.items(), *((f"rule {rule.name}", rule.mode) for rule in policy.rules if rule.mode)],
    }
    return render(request, "modes.html", context)


@require_POST
@requires(roles.MAY_CONFIGURE)
def set_mode(request: SignedIn) -> HttpResponse:
    """A row's switch names its scope in the URL, where any text survives. The form for a new one posts it."""
    typed = "action" in request.POST
    given = {
        key: request.POST.get(key, "").strip() if typed else request.GET.get(key, "") for key in ("agent", "action")
    }
    agent, action = (fields.name({key: from_storable(value)}, key) for key, value in given.items())
    if typed and not (agent or action):
        raise BadInput("Name an agent, an action or both.")
    mode = fields.choice(request.POST.get("mode"), "mode", [*Mode, _INHERIT])
    configure.set_mode(None if mode == _INHERIT else Mode(mode), agent=agent, action=action, author=request.user.name)
    return redirect("modes")


@require_POST
@requires(roles.MAY_CONFIGURE)
def set_emergency(request: SignedIn) -> HttpResponse:
    configure.set_emergency(
        fields.choice(request.POST.get("switch"), "switch", ("on", "off")) == "on", author=request.user.name
    )
    return redirect("modes")
