"""Who may do what. The API and the console both read these sets."""

from enum import StrEnum

from judge.core.errors import BadInput


class Forbidden(BadInput):
    """The role may use this page or command, but not for this."""

    def __init__(self, message: str) -> None:
        super().__init__(message, code="forbidden")


class Role(StrEnum):
    AGENT = "agent"
    REVIEWER = "reviewer"
    ANALYST = "analyst"
    OPS = "ops"
    ADMIN = "admin"


EVERYONE = frozenset(Role)
PEOPLE = EVERYONE - {Role.AGENT}
MAY_ASK = frozenset({Role.AGENT, Role.ADMIN})
MAY_DECIDE = frozenset({Role.REVIEWER, Role.ADMIN})
MAY_LABEL = frozenset({Role.REVIEWER, Role.ANALYST, Role.ADMIN})
MAY_CONFIGURE = frozenset({Role.OPS, Role.ADMIN})
MAY_PROPOSE = MAY_CONFIGURE | {Role.ANALYST}
ADMINS = frozenset({Role.ADMIN})


def in_words(roles: frozenset[Role]) -> str:
    return " or ".join(role for role in Role if role in roles)


def grantable_by(role: str) -> frozenset[Role]:
    """The roles that it may hand out or take away. Whoever makes a key or a link can use it, so never a wider one."""
    if role == Role.ADMIN:
        return EVERYONE
    return frozenset({Role.AGENT, Role.OPS}) if role == Role.OPS else frozenset()


def check_grantable(wanted: str, *, by: str) -> None:
    if wanted not in grantable_by(by):
        raise Forbidden(f"Only an admin may give or take away the role {wanted}.")
