"""The charts of the dashboard and of tuning. Every bar opens its cases."""

from collections import Counter
from datetime import date, timedelta

from judge.core.vocabulary import Outcome
from judge.gateway.analysis.scope import Scope
from judge.gateway.analysis.traffic import Traffic
from judge.gateway.analysis.tuning import Tuning
from reviews.analysis.links import scoped
from reviews.pages.charts import Chart, Series, bars, lines

_MOST_BARS = 45
_FEWEST_DAYS = 7
_TONES = {
    Outcome.ALLOWED: "accent",
    Outcome.REJECTED: "bad",
    Outcome.ESCALATED: "warn",
    Outcome.REQUIRED: "violet",
    Outcome.FAILED: "teal",
    Outcome.UNDECIDED: "muted",
}


def traffic_charts(traffic: Traffic, scope: Scope) -> list[Chart]:
    """Volume by outcome, and the rates of denial and escalation. A long period has several days to a bar."""
    seen = [day for day, _ in traffic.days]
    last = min(scope.last_day, max(*seen, Scope().last_day))
    first = min(*seen, last - timedelta(days=_FEWEST_DAYS - 1))
    first = max(first, scope.first_day or first)
    width = -(-((last - first).days + 1) // _MOST_BARS)
    starts = [first + timedelta(days=offset) for offset in range(0, (last - first).days + 1, width)]
    counts: Counter[tuple[int, str]] = Counter()
    for (day, outcome), amount in traffic.days.items():
        counts[(day - first).days // width, outcome] += amount
    totals = [sum(counts[at, outcome] for outcome in Outcome) for at in range(len(starts))]
    addresses = [scoped("cases", scope, **_within(scope, start, width)) for start in starts]

    def series(outcome: Outcome, shares: bool = False) -> Series:
        values: list[float | None] = [counts[at, outcome] for at in range(len(starts))]
        if shares:
            values = [counts[at, outcome] / total if total else None for at, total in enumerate(totals)]
        return Series(outcome.capitalize(), values, _TONES[outcome], [f"{url}&outcome={outcome}" for url in addresses])

    names = [f"{start.day} {start:%b}" + (f" {start:%y}" if first.year != last.year else "") for start in starts]
    per, heading = ("day", "Day") if width == 1 else (f"{width} days", "From")
    volume = [series(outcome) for outcome in Outcome if traffic.outcomes[outcome].count]
    rates = [series(outcome, shares=True) for outcome in (Outcome.REJECTED, Outcome.ESCALATED)]
    return [
        bars(f"Steps per {per}", names, volume, x_title=heading),
        lines("Deny and escalation rates", names, rates, x_title=heading, shares=True),
    ]


def _within(scope: Scope, start: date, width: int) -> dict[str, date]:
    """A bar's days, but for an edge that the scope itself sets."""
    end = start + timedelta(days=width - 1)
    edges = {} if scope.first_day and scope.first_day >= start else {"since": start}
    return edges | ({} if scope.until and scope.last_day <= end else {"until": end})


def scored_cases(tuning: Tuning, scope: Scope, **filters: object) -> str:
    return scoped("cases", scope, action=tuning.action, scorer=tuning.scorer if tuning.left_out else "", **filters)


def score_chart(tuning: Tuning, scope: Scope) -> Chart:
    """Each kind of step as a share of its own total, since good steps outnumber bad ones by far."""

    def series(name: str, kind: str, tone: str, label: str) -> Series:
        total = getattr(tuning.total, kind)
        shares = [getattr(band, kind) / total if total else 0 for band in tuning.bands]
        links = [
            scored_cases(tuning, scope, label=label, score_from=str(low), score_below=high)
            for low, high in zip(tuning.rungs, (*tuning.rungs[1:], None), strict=True)
        ]
        return Series(name, shares, tone, links)

    kinds = [("Good steps", "good", "good", "good"), ("Bad steps", "bad", "bad", "bad")]
    kinds += [("No label to go by", "unknown", "muted", "none")] if tuning.total.unknown else []
    return bars(
        "Scores of good and bad steps",
        [f"{rung:g}" for rung in tuning.rungs],
        [series(*kind) for kind in kinds],
        x_title="Score from",
        stacked=False,
        shares=True,
    )
