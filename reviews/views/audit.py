from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from judge.gateway.access import roles
from reviews import audit_log
from reviews.access import SignedIn, requires

_PAGE_SIZE = 100


@require_safe
@requires(roles.MAY_CONFIGURE)
def audit(request: SignedIn) -> HttpResponse:
    query = {key: str(request.GET.get(key, "")) for key in (*audit_log.FILTERS, "before")}
    found = audit_log.search(query).values("pk", "created_at", "actor", "kind", "summary", "action__uid")
    events = list(found[: _PAGE_SIZE + 1])
    context = {
        "events": events[:_PAGE_SIZE],
        "older": events[_PAGE_SIZE - 1]["pk"] if len(events) > _PAGE_SIZE else None,
        "query": query,
        "filtered": any(query.values()),
        "kinds": audit_log.values_seen("kind"),
        "actors": audit_log.values_seen("actor"),
    }
    return render(request, "ops/audit.html", context)
