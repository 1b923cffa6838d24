"""Each agent's steps, from the rollups that the misfire table reads, so the cost does not grow with the traffic."""

import json
from collections import Counter

from django.db.models import Count, Sum

from judge.gateway.analysis.counting import SPANS, not_in_rollups, snapshot
from judge.gateway.analysis.cubes import STEPS
from judge.gateway.models.analysis import Rollup


def steps_by_agent() -> Counter[tuple[str, ...]]:
    """Of all time, by agent, action, risk class, outcome and label. The longest blocks hold each step once."""
    stored = Rollup.objects.filter(cube=STEPS.name, span=SPANS[0]).values_list("agent", "name", "key")
    live = STEPS.of(not_in_rollups()).values_list("agent", *STEPS.columns)
    counts: Counter[tuple[str, ...]] = Counter()
    with snapshot():
        for agent, name, key, amount in stored.annotate(Sum("amount")):
            counts[(agent, name, *json.loads(key))] += int(amount)
        for *columns, amount in live.annotate(Count("pk")):
            counts[tuple(columns)] += amount
    return +counts
