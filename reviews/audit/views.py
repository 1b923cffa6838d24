from django.http import HttpResponseBase, StreamingHttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from judge.core.parsing import fields
from judge.gateway.access import roles
from reviews.access.permissions import SignedIn, requires
from reviews.analysis.spreadsheet import as_file
from reviews.audit import entries, search
from reviews.case.presenting import CaseView

_PAGE_SIZE = 100


@require_safe
@requires(roles.MAY_CONFIGURE)
def audit(request: SignedIn) -> HttpResponseBase:
    query = {key: str(request.GET.get(key, "")) for key in (*search.FILTERS, "before")}
    found = search.search(query)
    if "format" in request.GET:
        kind = fields.choice(request.GET["format"], "format", entries.FORMATS)
        lines, headers = entries.exported(found, kind), as_file(f"audit.{kind}")
        return StreamingHttpResponse(lines, content_type=entries.FORMATS[kind], headers=headers)
    events = list(entries.with_reviews(found)[: _PAGE_SIZE + 1])
    context = {
        "events": [(entries.entry(event), event.review and CaseView(event.review)) for event in events[:_PAGE_SIZE]],
        "older": events[_PAGE_SIZE - 1].pk if len(events) > _PAGE_SIZE else None,
        "query": query,
        "filtered": any(query.values()),
        "kinds": search.values_seen("kind"),
        "actors": search.values_seen("actor"),
    }
    return render(request, "audit/audit.html", context)
