"""One action's scores and labels as bands, and applying the thresholds chosen from them."""

from bisect import bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import cached_property

from django.db.models import Count

from judge.core.case import Case
from judge.core.errors import BadInput
from judge.core.light.thresholds import LADDER, Advice, Band, from_each_threshold, ladder_with, recommend, spread
from judge.core.request import read_request
from judge.core.vocabulary import Outcome, Verdict
from judge.gateway.analysis import cubes
from judge.gateway.analysis.counting import Counts, count, snapshot, summed
from judge.gateway.analysis.misfires import misfire_table
from judge.gateway.analysis.scope import Scope
from judge.gateway.config.configure import set_policy_value
from judge.gateway.config.setup import Setup, current_setup
from judge.gateway.models import PolicyVersion
from judge.gateway.models.analysis import Sample

# For each label, the weights of the sampled steps that have it.
_Weights = defaultdict[str, list[float]]
# What the rules and checks do to a step, whatever its score.
_ANYWAY = (Verdict.ALLOW, Verdict.REVIEW, Verdict.DENY)
_ENDS_IN: dict[str, Verdict] = {Outcome.ALLOWED: Verdict.ALLOW, Outcome.REJECTED: Verdict.DENY}


@dataclass(frozen=True)
class Tuning:
    action: str
    # By what the rules and checks make of them: the scored steps, a band for each rung, and those with no score.
    scored: dict[Verdict, list[Band]]
    unscored: dict[Verdict, Band]
    current: tuple[float, float]
    target: float
    # The version of the scorer whose scores these are, and how many steps others scored.
    scorer: str
    left_out: int
    sampled: int

    @property
    def rungs(self) -> list[float]:
        return ladder_with(self.current)

    @cached_property
    def bands(self) -> list[Band]:
        return [sum(alike, Band()) for alike in zip(*self.scored.values(), strict=True)]

    @property
    def total(self) -> Band:
        return sum(self.bands, Band())

    @cached_property
    def advice(self) -> Advice:
        return recommend(self.bands, self.target, self.current)

    def at_least(self, verdict: Verdict) -> list[Band]:
        """For each rung as the threshold, all the steps that would get this verdict or a stricter one."""
        milder = _ANYWAY[: _ANYWAY.index(verdict)]
        anyway = [sum(self.scored[each], self.unscored[each]) for each in _ANYWAY if each not in milder]
        by_score = zip(*(from_each_threshold(self.scored[each]) for each in milder), strict=True)
        return [sum((*anyway, *above), Band()) for above in by_score]

    @property
    def every_step(self) -> Band:
        return sum(self.unscored.values(), self.total)


def tunings(scope: Scope) -> list[Tuning]:
    """One for each action that the light tier has scored, the most labelled first."""
    setup = current_setup()
    scorer = setup.scorer.version if setup.policy.judges.light.type == "builtin" else ""
    with snapshot():
        targets = {row.action: row.target for row in misfire_table(scope)}
        steps, scores = _by_action(summed(count(cubes.STEPS, scope), 0, 2, 3)), _by_action(count(cubes.SCORES, scope))
        samples = _samples(scope, scorer)
        found = []
        for name, own in scores.items():
            current = _in_force(setup, name)
            cells = _cells(own, scorer, replace(scope, action=name), current)
            scored = _scored(cells, samples[name], ladder_with(current))
            unscored = _unscored(steps[name] - summed(own, 3, 4))
            left_out = own.total() - cells.total()
            found.append(Tuning(name, scored, unscored, current, targets[name], scorer, left_out, len(samples[name])))
    return sorted(found, key=lambda tuning: (-tuning.total.labelled, -tuning.total.steps, tuning.action))


def _by_action(counts: Counts) -> defaultdict[str, Counts]:
    found: defaultdict[str, Counts] = defaultdict(Counter)
    for (name, *rest), amount in counts.items():
        found[name][tuple(rest)] = amount
    return found


def _cells(scores: Counts, scorer: str, scope: Scope, current: tuple[float, float]) -> Counts:
    """By rung, verdict anyway, outcome and label. A threshold that is not on the ladder is counted live."""
    cells: Counts = Counter()
    for (by, band, *rest), amount in scores.items():
        if scorer in ("", by):
            cells[(LADDER[band], *rest)] += amount
    rungs = ladder_with(current)
    for rung in sorted(set(current) - set(LADDER)):
        rows = cubes.scores().filter(scope.matching("review__"), risk__gte=rung, risk__lt=rungs[rungs.index(rung) + 1])
        for by, band, *rest, amount in rows.order_by().values_list(*cubes.SCORES.keys).annotate(Count("pk")):
            if scorer in ("", by):
                cells[(LADDER[band], *rest)] -= amount
                cells[(rung, *rest)] += amount
    return cells


def _scored(cells: Counts, samples: list[tuple[float, str, float]], rungs: list[float]) -> dict[Verdict, list[Band]]:
    counts: defaultdict[tuple[str, float], Counts] = defaultdict(Counter)
    for (rung, anyway, outcome, label), amount in cells.items():
        counts[anyway, rung][outcome == Outcome.ALLOWED, label] += amount
    weights: defaultdict[tuple[str, float], _Weights] = defaultdict(lambda: defaultdict(list))
    for risk, label, weight in samples:
        weights[Verdict.ALLOW, rungs[bisect_right(rungs, risk) - 1]][label].append(weight)
    return {each: [_band(counts[each, rung], weights[each, rung]) for rung in rungs] for each in _ANYWAY}


def _unscored(steps: Counts) -> dict[Verdict, Band]:
    counts: defaultdict[Verdict, Counts] = defaultdict(Counter)
    for (outcome, label), amount in steps.items():
        counts[_ENDS_IN.get(outcome, Verdict.REVIEW)][outcome == Outcome.ALLOWED, label] += amount
    return {verdict: _band(counts[verdict], defaultdict(list)) for verdict in _ANYWAY}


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


def _samples(scope: Scope, scorer: str) -> defaultdict[str, list[tuple[float, str, float]]]:
    """For each action, the score, label and weight of its sampled steps that have a label."""
    rows = cubes.SCORES.of(Sample.objects.values("pk")).filter(scope.among_few("review__")).exclude(review__label="")
    columns = ("review__name", "scorer", "risk", "review__label", "review__sample__weight")
    found = defaultdict(list)
    for name, by, risk, label, weight in rows.values_list(*columns):
        if scorer in ("", by):
            found[name].append((risk, label, weight))
    return found


def _in_force(setup: Setup, name: str) -> tuple[float, float]:
    return setup.scorer.thresholds(Case(read_request({"action": name}), setup.policy, ""))
