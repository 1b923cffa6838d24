"""What statements do to which tables."""

import itertools
import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from judge.core.operations.hazard import Hazard, risky
from judge.core.parsing.text import suggestion

_CATALOGUE = re.compile(
    r"(?:^|\.)(?:information_schema|pg_catalog|performance_schema|sys)\.|^(?:pg_|sqlite_)\w+$|^dual$", re.IGNORECASE
)
_DEFAULT_SCHEMA = re.compile(r"^(?:public|dbo|main)\.(?=[^.]*$)")


class Touch(NamedTuple):
    # `enter` makes a schema the default for later names, and holds it as the prefix they get, such as `hr.`.
    verb: Literal["read", "insert", "update", "delete", "create", "drop", "enter"]
    table: str
    # For a write to one row: its key, as `id = 7`.
    row: str = ""
    # For `CREATE ... IF NOT EXISTS`, which leaves a table that is already there as it is.
    may_exist: bool = False


def unknown_tables(touches: Sequence[Touch], listed: Sequence[str] | None) -> list[Hazard]:
    if listed is None:
        return []
    known = {name.lower() for name in listed}
    schemas = [""]
    for entering, run in itertools.groupby(touches, lambda touch: touch.verb == "enter"):
        if entering:
            schemas = [_DEFAULT_SCHEMA.sub("", touch.table) for touch in run if touch.table != "$user."] or [""]
            continue
        for touch in dict.fromkeys(run):
            placed = "." in _DEFAULT_SCHEMA.sub("", touch.table)
            names = [touch.table] if placed else [schema + touch.table for schema in schemas]
            if touch.verb == "create" and not touch.may_exist:
                known.update(names)
            elif not _CATALOGUE.search(touch.table) and (name := _first_unknown(names, known)):
                return [risky(name, "is not one of the known tables", suggestion(name, known).strip())]
    return []


def _first_unknown(names: Sequence[str], known: set[str]) -> str | None:
    """A name may say less than the policy does, but not more: `hr.orders` is another table than `orders`."""
    for name in names:
        forms = (name, _DEFAULT_SCHEMA.sub("", name))
        if not _CATALOGUE.search(name) and not any(one in forms or one.endswith(f".{name}") for one in known):
            return name
    return None
