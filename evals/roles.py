"""Who may do what at the release gate, beyond the gateway's own sets."""

from judge.gateway.access.roles import Role

MAY_EVALUATE = frozenset({Role.ANALYST, Role.OPS, Role.ADMIN})
