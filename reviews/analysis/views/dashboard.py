from collections import defaultdict
from collections.abc import Iterator

from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_safe

from judge.core.parsing import fields
from judge.core.vocabulary import Outcome
from judge.gateway.access import roles
from judge.gateway.analysis.agents import Showing, by_agent
from judge.gateway.analysis.scope import SCOPE_FILTERS, read_scope
from judge.gateway.analysis.traffic import AUTOMATIC, TierFigures, Traffic, traffic
from reviews.access.permissions import SignedIn, requires
from reviews.analysis.figures import traffic_charts
from reviews.analysis.links import query_of, scoped
from reviews.analysis.scope_bar import scope_bar
from reviews.analysis.spreadsheet import csv_response

_DEFAULT_DAYS = "30"
_AGENTS_SHOWN = 100
_DAY_COLUMNS = ("day", "time_zone", "steps", *(outcome.value for outcome in Outcome))
_TIER_COLUMNS = ("tier", "looked", "settled", "failed", "p50_ms", "p99_ms", "tokens", "agreed", "compared", "kappa")


@require_safe
@requires(roles.PEOPLE)
def dashboard(request: SignedIn) -> HttpResponse:
    query = query_of(request, "format", "table")
    fields.only(query, [name for name in SCOPE_FILTERS if name != "action"])
    scope = read_scope(query if "until" in query else {"days": _DEFAULT_DAYS, **query})
    figures = traffic(scope)
    if request.GET.get("format") == "csv":
        if request.GET.get("table") == "days":
            return csv_response("days", _DAY_COLUMNS, _day_cells(figures))
        return csv_response("tiers", _TIER_COLUMNS, map(_tier_cells, figures.tiers.values()))
    earlier = scope.before_it
    now, before = by_agent(scope), by_agent(earlier) if earlier else defaultdict(Showing)
    busiest = sorted({*now, *before}, key=lambda name: (-now[name].steps, name))[:_AGENTS_SHOWN]
    context = {
        **scope_bar(scope, query, default_days=_DEFAULT_DAYS),
        "traffic": figures,
        "earlier": earlier,
        "was": traffic(earlier) if earlier else None,
        "everyone": (sum(now.values(), Showing()), sum(before.values(), Showing())),
        "by_agent": [(name, now[name], before[name], scoped("cases", scope, agent=name)) for name in busiest],
        "cases": scoped("cases", scope),
        "automatic": [figures.tiers[tier] for tier in AUTOMATIC],
        "charts": traffic_charts(figures, scope) if figures.steps else [],
    }
    return render(request, "analysis/dashboard.html", context)


def _day_cells(figures: Traffic) -> Iterator[list[object]]:
    for day in sorted({day for day, _ in figures.days}):
        counts = [figures.days[day, outcome] for outcome in Outcome]
        yield [day, timezone.get_current_timezone_name(), sum(counts), *counts]


def _tier_cells(of: TierFigures) -> list[object]:
    agreement = [of.agreement.agreed.count, of.agreement.agreed.of, of.agreement.kappa]
    usage = [of.tier, of.looked, of.settled.count, of.failed, of.p50, of.p99, of.tokens]
    return [*usage, *(agreement if of.tier in AUTOMATIC else [None] * len(agreement))]
