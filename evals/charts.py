"""The release gate's charts."""

from collections.abc import Sequence

from django.urls import reverse

from evals.core.canary import Comparison, Rate
from evals.core.results import Result
from evals.models import Evaluation
from reviews.pages.charts import Chart, Series, bars, lines

_EVERY_DIMENSION = {"xaxis": {"type": "category", "dtick": 1}, "yaxis": {"range": [0, 104]}}


def dimensions(result: Result) -> Chart:
    rows = result.rows()
    series = [Series(result.version, [score.score for _, score, _, _ in rows], "accent")]
    if result.previous:
        series.insert(0, Series(f"{result.previous.version} (previous)", [row[2] for row in rows], "muted"))
    labels = [name.label for name, *_ in rows]
    return bars("Scores by dimension", labels, series, x_title="Dimension", stacked=False, layout=_EVERY_DIMENSION)


def totals(evaluations: Sequence[Evaluation]) -> Chart:
    links = [reverse("evaluation", args=[one.pk]) for one in evaluations]
    series = Series("Total", [one.total for one in evaluations], "accent", links)
    labels = [f"{one.version.name} #{one.pk}" for one in evaluations]
    return lines("Total, in the full lane", labels, [series], x_title="Version")


def rates(comparisons: list[Comparison]) -> Chart:
    """Success is drawn as failure, so that all three are small and their intervals can be seen."""
    sides = [
        ("Stable", "muted", [_as_fault(one.name, one.stable) for one in comparisons]),
        ("Canary", "accent", [_as_fault(one.name, one.canary) for one in comparisons]),
    ]
    series = [Series(name, [rate.share for rate in found], tone) for name, tone, found in sides]
    labels = ["Failure" if one.name == "success" else one.name.capitalize() for one in comparisons]
    chart = bars("With 95% intervals; lower is better", labels, series, x_title="Rate", stacked=False, shares=True)
    for trace, (_, _, found) in zip(chart.figure["data"], sides, strict=True):
        below, above = zip(*map(_margins, found), strict=True)
        trace["error_y"] = {"type": "data", "array": above, "arrayminus": below, "color": "warn"}
    return chart


def _as_fault(name: str, rate: Rate) -> Rate:
    return Rate(rate.samples - rate.count, rate.samples) if name == "success" else rate


def _margins(rate: Rate) -> tuple[float, float]:
    (low, high), share = rate.interval or (0, 0), rate.share or 0
    return share - low, high - share
