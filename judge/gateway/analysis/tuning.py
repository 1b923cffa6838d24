"""One action's scores and labels as bands, and applying the thresholds chosen from them."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import cached_property

from django.db.models import Min
from django.utils import timezone

from judge.core.case import Case
from judge.core.errors import BadInput
from judge.core.light.thresholds import LADDER, Advice, Band, recommend, spread
from judge.core.request import read_request
from judge.core.vocabulary import Outcome
from judge.gateway.analysis import cubes
from judge.gateway.analysis.counting import Counts, count, snapshot, summed
from judge.gateway.analysis.misfires import misfire_table
from judge.gateway.analysis.scope import DAY, Scope
from judge.gateway.config.configure import set_policy_value
from judge.gateway.config.setup import Setup, current_setup
from judge.gateway.models import PolicyVersion, Review
from judge.gateway.models.analysis import Sample

# For each label, the weights of the sampled steps that have it.
_Weights = defaultdict[str, list[float]]


@dataclass(frozen=True)
class Tuning:
    action: str
    bands: list[Band]
    current: tuple[float, float]
    target: float
    days: float
    # The version of the scorer whose scores these are, and how many steps others scored.
    scorer: str
    left_out: int
    sampled: int

    @property
    def total(self) -> Band:
        return sum(self.bands, Band())

    @cached_property
    def advice(self) -> Advice:
        return recommend(self.bands, self.target, self.current)


def tunings(scope: Scope) -> list[Tuning]:
    """One for each action that the light tier has scored, the most labelled first."""
    setup = current_setup()
    scorer = setup.scorer.version if setup.policy.judges.light.type == "builtin" else ""
    with snapshot():
        targets = {row.action: row.target for row in misfire_table(scope)}
        scored, weights, days = count(cubes.SCORES, scope), _sample_weights(scope, scorer), _days(scope)
    everything = summed(scored, 0)
    cells: defaultdict[tuple[str, int], Counts] = defaultdict(Counter)
    for (name, by, band, outcome, label), amount in scored.items():
        if scorer in ("", by):
            cells[name, band][outcome == Outcome.ALLOWED, label] += amount
    found = []
    for name, steps in everything.items():
        bands = [_band(cells[name, at], weights[name, at]) for at in range(len(LADDER))]
        sampled = sum(len(some) for at in range(len(LADDER)) for some in weights[name, at].values())
        left_out = steps - sum(band.steps for band in bands)
        found.append(Tuning(name, bands, _in_force(setup, name), targets[name], days, scorer, left_out, sampled))
    return sorted(found, key=lambda tuning: (-tuning.total.labelled, -tuning.total.steps, tuning.action))


def apply_thresholds(name: str, escalate: float, deny: float, *, author: str, by: str) -> PolicyVersion:
    if not name:
        raise BadInput("action: name the action whose thresholds these are.")
    if not 0 <= escalate <= deny <= 1:
        raise BadInput("The thresholds must be from 0 to 1, and escalate must not be above deny.")
    path, note = ("actions", name, "thresholds"), f"Tuned {name} to escalate from {escalate:g} and deny from {deny:g}"
    return set_policy_value(path, {"escalate": escalate, "deny": deny}, author=author, by=by, note=note)


def _band(counts: Counts, weights: _Weights) -> Band:
    """A stopped step's label speaks for those like it. An allowed step's does so only if it was drawn at random."""
    good, bad = counts[False, "good"], counts[False, "bad"]
    stopped = spread(good + bad + counts[False, ""], good + bad, good, bad)
    good, bad = (counts[True, label] - len(weights[label]) for label in ("good", "bad"))
    picked = Band(good + bad, good + bad, good, bad)
    drawn = len(weights["good"]) + len(weights["bad"])
    return stopped + picked + spread(drawn + counts[True, ""], drawn, sum(weights["good"]), sum(weights["bad"]))


def _sample_weights(scope: Scope, scorer: str) -> defaultdict[tuple[str, int], _Weights]:
    rows = cubes.SCORES.of(Sample.objects.values("pk")).filter(scope.among_few("review__")).exclude(review__label="")
    found: defaultdict[tuple[str, int], _Weights] = defaultdict(lambda: defaultdict(list))
    for name, by, band, _, label, weight in rows.values_list(*cubes.SCORES.columns, "review__sample__weight"):
        if scorer in ("", by):
            found[name, band][label].append(weight)
    return found


def _days(scope: Scope) -> float:
    """How long the period has had traffic, and at least a day."""
    now = timezone.now()
    first = Review.objects.filter(replace(scope, until=None).when()).aggregate(first=Min("created_at"))["first"] or now
    return max(1.0, (min(scope.until or now, now) - first) / DAY)


def _in_force(setup: Setup, name: str) -> tuple[float, float]:
    return setup.scorer.thresholds(Case(read_request({"action": name}), setup.policy, ""))
