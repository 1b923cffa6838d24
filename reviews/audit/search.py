"""Searching the audit log."""

from collections.abc import Mapping

from django.db.models import Q, QuerySet

from judge.core.parsing.text import printable
from judge.gateway.analysis.scope import read_scope, whole_number
from judge.gateway.inbox.expiry import expire_overdue
from judge.gateway.models import AuditEvent
from judge.gateway.storage.search import mentioning

FILTERS = ("actor", "kind", "q", "since", "until")
_MOST_CHOICES = 200


def search(query: Mapping[str, str]) -> QuerySet[AuditEvent]:
    """The newest first. An empty filter is no filter, and both days are included."""
    expire_overdue()
    given = {key: printable(value.strip()) for key, value in query.items() if value.strip()}
    period = read_scope({key: given.get(key, "") for key in ("since", "until")})
    found = AuditEvent.objects.filter(period.when()).order_by("-pk")
    found = found.filter(**{key: given[key] for key in ("actor", "kind") if key in given})
    if "q" in given:
        found = found.filter(Q(summary__icontains=given["q"]) | mentioning(given["q"], "review"))
    if "before" in given:
        found = found.filter(pk__lt=whole_number(given["before"], "before"))
    return found


def values_seen(column: str) -> list[str]:
    """Hops along the column's index from value to value, where DISTINCT would read every row."""
    ordered = AuditEvent.objects.order_by(column).values_list(column, flat=True)
    found = [""]
    while len(found) <= _MOST_CHOICES and (value := ordered.filter(**{f"{column}__gt": found[-1]}).first()):
        found.append(value)
    return found[1:]
