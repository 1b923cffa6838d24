from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from judge.gateway.access import roles
from reviews.access.permissions import SignedIn, requires
from reviews.audit import search

_PAGE_SIZE = 100


@require_safe
@requires(roles.MAY_CONFIGURE)
def audit(request: SignedIn) -> HttpResponse:
    query = {key: str(request.GET.get(key, "")) for key in (*search.FILTERS, "before")}
    found = search.search(query).values("pk", "created_at", "actor", "kind", "summary", "review__uid")
    events = list(found[: _PAGE_SIZE + 1])
    context = {
        "events": events[:_PAGE_SIZE],
        "older": events[_PAGE_SIZE - 1]["pk"] if len(events) > _PAGE_SIZE else None,
        "query": query,
        "filtered": any(query.values()),
        "kinds": search.values_seen("kind"),
        "actors": search.values_seen("actor"),
    }
    return render(request, "audit/audit.html", context)
