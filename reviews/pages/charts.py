"""Charts as plain Plotly figures. `parts/chart.html` shows one, and `static/charts.js` draws it.

    chart = bars("Steps per day", days, [Series("Allowed", counts, "good")], x_title="Day")
    {% include "parts/chart.html" with chart=chart %}

A colour is one of TONES, which the browser looks up in the light or dark theme.
"""

import html
import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Any

from judge.core.parsing.text import clip

TONES = ("accent", "warn", "good", "bad", "violet", "teal", "muted")

Json = dict[str, Any]


@dataclass(frozen=True)
class Series:
    """One value for each category, or None for a gap. `links` says where a click on each leads."""

    name: str
    values: Sequence[float | None]
    tone: str = ""
    links: Sequence[str] = ()


@dataclass(frozen=True)
class Chart:
    title: str
    x_title: str
    categories: Sequence[str]
    series: Sequence[Series]
    figure: Json
    shares: bool = False

    @property
    def figure_json(self) -> str:
        return json.dumps(self.figure, separators=(",", ":"))

    @property
    def rows(self) -> list[tuple[str, list[tuple[str, str]]]]:
        """The text alternative: each category, with the text and link of each series' value."""
        return [
            (category, [(self._text(each.values[at]), each.links[at] if each.links else "") for each in self.series])
            for at, category in enumerate(self.categories)
        ]

    def _text(self, value: float | None) -> str:
        if value is None:
            return "–"
        return f"{value:.1%}" if self.shares else f"{value:,.0f}" if value == int(value) else f"{value:,.3f}"


def bars(
    title: str,
    categories: Sequence[str],
    series: Sequence[Series],
    *,
    x_title: str = "",
    stacked: bool = True,
    shares: bool = False,
    layout: Json | None = None,
) -> Chart:
    """With `shares`, values run from 0 to 1 and are shown as percentages. `layout` is Plotly's."""
    layout = {"barmode": "stack" if stacked else "group", **(layout or {})}
    return _chart(title, x_title, categories, series, {"type": "bar"}, shares, layout)


def lines(
    title: str,
    categories: Sequence[str],
    series: Sequence[Series],
    *,
    x_title: str = "",
    shares: bool = False,
    layout: Json | None = None,
) -> Chart:
    return _chart(
        title,
        x_title,
        categories,
        series,
        {"type": "scatter", "mode": "lines+markers", "cliponaxis": False},
        shares,
        layout or {},
    )


def _chart(
    title: str,
    x_title: str,
    categories: Sequence[str],
    series: Sequence[Series],
    kind: Json,
    shares: bool,
    layout: Json,
) -> Chart:
    x = [_inert(category) for category in categories]
    data = [
        {
            **kind,
            "name": _inert(each.name),
            "x": x,
            "y": list(each.values),
            "customdata": list(each.links),
            "marker": {"color": each.tone or tone},
        }
        for each, tone in zip(series, cycle(TONES))
    ]
    axes = {"xaxis": {"type": "category"}, "yaxis": {"tickformat": ".1~%"} if shares else {}}
    return Chart(title, x_title, categories, series, {"data": data, "layout": {**axes, **layout}}, shares)


def _inert(text: str) -> str:
    """Plotly reads tags in a label, links among them."""
    return html.escape(clip(text, 80), quote=False)
