"""What statements do to which tables."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from judge.core.checks.hazard import Hazard, risky
from judge.core.text import suggestion

_CATALOGUE = re.compile(
    r"(?:^|\.)(?:information_schema|pg_catalog|performance_schema|sys)\.|^(?:pg_|sqlite_)\w+$|^dual$", re.IGNORECASE
)


class Touch(NamedTuple):
    verb: Literal["read", "insert", "update", "delete", "create", "drop"]
    table: str
    # For a write to one row: its key, as `id = 7`.
    row: str = ""


def same_table(one: str, other: str) -> bool:
    """A bare name matches that name in any schema."""
    return one == other or one.endswith(f".{other}") or other.endswith(f".{one}")


def unknown_tables(touches: Sequence[Touch], listed: Sequence[str] | None) -> list[Hazard]:
    if listed is None:
        return []
    known = {name.lower() for name in listed}
    for touch in dict.fromkeys(touches):
        if touch.verb == "create":
            known.add(touch.table)
        elif not _CATALOGUE.search(touch.table) and not any(same_table(touch.table, name) for name in known):
            return [risky(touch.table, "is not one of the known tables", suggestion(touch.table, known).strip())]
    return []
