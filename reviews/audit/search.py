"""Searching the audit log."""

from collections.abc import Mapping
from datetime import UTC, date, datetime, time

from django.db.models import QuerySet

from judge.core.errors import BadInput
from judge.core.parsing.text import clip, printable
from judge.gateway.models import AuditEvent

FILTERS = ("actor", "kind", "q", "since", "until")
_MOST_CHOICES = 200


def search(query: Mapping[str, str]) -> QuerySet[AuditEvent]:
    """The newest first. An empty filter is no filter, and both days are included."""
    given = {key: printable(value.strip()) for key, value in query.items() if value.strip()}
    found = AuditEvent.objects.order_by("-pk")
    for key, lookup in (("actor", "actor"), ("kind", "kind"), ("q", "summary__icontains")):
        if key in given:
            found = found.filter(**{lookup: given[key]})
    for key, lookup, hour in (("since", "created_at__gte", time.min), ("until", "created_at__lte", time.max)):
        if key in given:
            found = found.filter(**{lookup: datetime.combine(_day(given[key], key), hour, UTC)})
    if "before" in given:
        if not (given["before"].isdecimal() and len(given["before"]) < 19):
            raise BadInput("before: expected the value given in the previous page's link.")
        found = found.filter(pk__lt=int(given["before"]))
    return found


def _day(text: str, key: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise BadInput(f"{key}: expected a day such as 2026-01-31; got {clip(text)}.") from None


def values_seen(column: str) -> list[str]:
    """Hops along the column's index from value to value, where DISTINCT would read every row."""
    ordered = AuditEvent.objects.order_by(column).values_list(column, flat=True)
    found = [""]
    while len(found) <= _MOST_CHOICES and (value := ordered.filter(**{f"{column}__gt": found[-1]}).first()):
        found.append(value)
    return found[1:]
