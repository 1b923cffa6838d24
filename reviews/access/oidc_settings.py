"""Single sign-on, as the HOLDSHORT_OIDC_* variables set it up."""

import csv
import os
from collections.abc import Collection
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from judge.core.errors import BadInput
from judge.core.parsing import strict_json
from judge.gateway.access.roles import Role

_PREFIX = "HOLDSHORT_OIDC_"
# An account has one role. Someone in several groups gets the first of these.
_ROLES = (Role.ADMIN, Role.OPS, Role.REVIEWER, Role.ANALYST)
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


@dataclass(frozen=True)
class OidcSettings:
    issuer: str
    client_id: str
    client_secret: str = field(repr=False)
    scopes: str
    groups_claim: str
    groups: dict[Role, frozenset[str]]

    def role_for(self, groups: Collection[str]) -> Role | None:
        return next((role for role in _ROLES if self.groups[role].intersection(groups)), None)


def _variable(name: str) -> str:
    return os.environ.get(_PREFIX + name, "").strip()


def _group_names(variable: str) -> frozenset[str]:
    """Parted by commas. A name that holds one, as an LDAP name does, is put in double quotes or in a JSON list."""
    written = _variable(variable)
    if written.startswith('["'):
        names = strict_json.loads(written)
    else:
        names = next(csv.reader([written.replace("\n", ",")], skipinitialspace=True), [])
    return frozenset(filter(None, (str(name).strip() for name in names)))


def provider_name() -> str:
    """What the sign-in button says, or nothing when single sign-on is off."""
    return (_variable("NAME") or "single sign-on") if _variable("ISSUER") else ""


def oidc_settings() -> OidcSettings:
    for required in ("ISSUER", "CLIENT_ID"):
        if not _variable(required):
            raise BadInput(f"Single sign-on is not set up: {_PREFIX}{required} is not set.")
    check_secure(_variable("ISSUER"), f"{_PREFIX}ISSUER")
    groups = {role: _group_names(f"{role.upper()}_GROUPS") for role in _ROLES}
    if not any(groups.values()):
        raise BadInput(f"Single sign-on gives nobody a role. Set {_PREFIX}ADMIN_GROUPS, or its like for another role.")
    return OidcSettings(
        issuer=_variable("ISSUER"),
        client_id=_variable("CLIENT_ID"),
        client_secret=_variable("CLIENT_SECRET"),
        scopes=" ".join(dict.fromkeys(["openid", *(_variable("SCOPES") or "profile email").replace(",", " ").split()])),
        groups_claim=_variable("GROUPS_CLAIM") or "groups",
        groups=groups,
    )


def check_secure(url: str, what: str) -> None:
    try:
        parts = urlsplit(url)
    except ValueError:
        parts = urlsplit("")
    if not (parts.scheme == "https" and parts.hostname) and not (
        parts.scheme == "http" and parts.hostname in _LOOPBACK
    ):
        raise BadInput(f"{what} must be an https:// URL. Plain http is only for a provider on this machine.")
