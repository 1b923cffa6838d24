from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from judge.core.parsing import fields
from judge.gateway.access import roles
from judge.gateway.analysis.scope import SCOPE_FILTERS, read_scope
from judge.gateway.analysis.traffic import AUTOMATIC, TierFigures, traffic
from reviews.access.permissions import SignedIn, requires
from reviews.analysis.figures import traffic_charts
from reviews.analysis.links import query_of, scoped
from reviews.analysis.scope_bar import scope_bar
from reviews.analysis.spreadsheet import csv_response

_DEFAULT_DAYS = "30"
_TIER_COLUMNS = ("tier", "looked", "settled", "failed", "p50_ms", "p99_ms", "tokens", "agreed", "compared", "kappa")


@require_safe
@requires(roles.PEOPLE)
def dashboard(request: SignedIn) -> HttpResponse:
    query = query_of(request, "format")
    fields.only(query, [name for name in SCOPE_FILTERS if name != "action"])
    scope = read_scope(query if "until" in query else {"days": _DEFAULT_DAYS, **query})
    figures = traffic(scope)
    if request.GET.get("format") == "csv":
        return csv_response("tiers", _TIER_COLUMNS, map(_tier_cells, figures.tiers.values()))
    context = {
        **scope_bar(scope, query, default_days=_DEFAULT_DAYS),
        "traffic": figures,
        "cases": scoped("cases", scope),
        "automatic": [figures.tiers[tier] for tier in AUTOMATIC],
        "charts": traffic_charts(figures, scope) if figures.steps else [],
    }
    return render(request, "analysis/dashboard.html", context)


def _tier_cells(of: TierFigures) -> list[object]:
    agreement = [of.agreement.agreed.count, of.agreement.agreed.of, of.agreement.kappa]
    usage = [of.tier, of.looked, of.settled.count, of.failed, of.p50, of.p99, of.tokens]
    return [*usage, *(agreement if of.tier in AUTOMATIC else [None] * len(agreement))]
