"""Who may do what. The API and the console both read these sets."""

from enum import StrEnum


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


def in_words(roles: frozenset[Role]) -> str:
    return " or ".join(role for role in Role if role in roles)
