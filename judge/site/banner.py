"""What `holdshort serve` says once it is ready."""

from django.conf import settings
from django.urls import reverse

from judge.core.vocabulary import Mode
from judge.gateway.access.accounts import create_link_token
from judge.gateway.access.roles import Role
from judge.gateway.config.setup import Setup, current_setup
from judge.gateway.models import Account, ApiKey

_FIRST_ACCOUNT = "admin"


def sign_in_link(url: str, name: str, role: Role | None) -> str:
    return url + reverse("sign-in-link", args=[create_link_token(name, role)])


def describe(url: str, *, demo: bool) -> str:
    setup = current_setup()
    rows = {"Mode": _mode(setup), "Policy": f"version {setup.policy_version}", "Data": str(settings.DATA_DIR)}
    if demo:
        rows["Data"] += "  (set HOLDSHORT_DATA to this for other commands)"
    elif not ApiKey.objects.exists():
        rows["Agent key"] = "holdshort key create NAME --role agent"
    # A link is a credential, so it stops going to the log once somebody can sign in without it.
    nobody_yet = not Account.objects.filter(role=Role.ADMIN).exclude(last_login=None).exists()
    demoted = Account.objects.filter(name=_FIRST_ACCOUNT).exclude(role=Role.ADMIN).exists()
    if demo or (nobody_yet and not demoted):
        rows["Sign in"] = f"{sign_in_link(url, _FIRST_ACCOUNT, Role.ADMIN)}  (works once)"
    else:
        rows["Sign in"] = "with your password, or with a link from: holdshort user link NAME"
    table = "\n".join(f"  {name:<10} {value}" for name, value in rows.items())
    return f"\nholdshort is ready at {url}\n\n{table}\n\nCtrl-C stops it.\n"


def _mode(setup: Setup) -> str:
    if setup.emergency:
        return "shadow: the emergency switch is on, so nothing is stopped"
    exceptions = sum(mode is not setup.mode_for() for mode in setup.modes.values())
    usual = "enforce" if setup.mode_for() is Mode.ENFORCE else "shadow: steps are judged and recorded, but not stopped"
    return f"{usual} (exceptions on the Modes page: {exceptions})" if exceptions else usual
