"""Each agent's steps, from the rollups that the misfire table reads, so the cost does not grow with the traffic."""

import json
from collections import Counter

from django.db.models import Count, Sum
from django.db.models.functions import Coalesce

from judge.gateway.analysis.counting import SPANS, snapshot
from judge.gateway.analysis.cubes import STEPS
from judge.gateway.models import Action
from judge.gateway.models.analysis import Rollup, RollupMark, Straggler


def steps_by_agent() -> Counter[tuple[str, ...]]:
    """Of all time, by agent, action, risk class, outcome and label. The longest blocks hold each step once."""
    stored = Rollup.objects.filter(cube=STEPS.name, span=SPANS[0]).values_list("agent", "name", "key")
    newer = Action.objects.filter(pk__gt=Coalesce(RollupMark.objects.values("through")[:1], 0)).values("pk")
    live = STEPS.of(newer.union(Straggler.objects.values("pk"), all=True)).values_list("agent", *STEPS.columns)
    counts: Counter[tuple[str, ...]] = Counter()
    with snapshot():
        for agent, name, key, amount in stored.annotate(Sum("amount")):
            counts[(agent, name, *json.loads(key))] += int(amount)
        for *columns, amount in live.annotate(Count("pk")):
            counts[tuple(columns)] += amount
    return +counts
