"""What reviewers' labels add: leave a suite out of training, then adapt to 25, 50 and 100 of its labels."""

import math
import random
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from benchmarks.corpus import TRAINING_SETS, corpus_argument, load, print_table
from judge.core.light import Scorer
from judge.core.light.findings import gather
from judge.core.light.scorer import logit
from judge.core.light.training import Example, adapt, train
from judge.core.signals import Kind

LABELS = (0, 25, 50, 100)
DRAWS = 20
# With `flagged first`, a flagged step is this many times as likely to get a label as one that passed.
FLAGGED_ODDS = 5

Outcomes = list[tuple[bool, bool, float]]


def outcomes(scorer: Scorer, examples: Sequence[Example]) -> Outcomes:
    """Per step: whether it is bad, whether it is flagged, and the log loss with the escalation threshold as evens."""
    found = []
    for example in examples:
        if finding := scorer(example.case):
            margin = logit(min(finding.risk, 1 - 1e-12)) - logit(scorer.escalate)
            loss = math.log1p(math.exp(-margin if example.bad else margin))
            found.append((example.bad, finding.kind is not Kind.PASS, loss))
    return found


def draw(base: Scorer, examples: Sequence[Example], seed: int, odds: int) -> tuple[list[Example], list[Example]]:
    """The steps that may get labels, in the order in which they do, and a quarter of the groups to test on."""
    chance = random.Random(seed)
    groups = sorted({example.group for example in examples})
    tested = set(chance.sample(groups, len(groups) // 4))

    def wait(example: Example) -> float:
        finding = base(example.case)
        return chance.expovariate(odds if finding and finding.kind is not Kind.PASS else 1)

    pool = sorted((example for example in examples if example.group not in tested), key=wait)
    return pool, [example for example in examples if example.group in tested]


def curve(base: Scorer, examples: Sequence[Example], odds: int) -> dict[int, Outcomes]:
    found: dict[int, Outcomes] = {count: [] for count in LABELS}
    for seed in range(DRAWS):
        pool, tested = draw(base, examples, seed, odds)
        for count in LABELS:
            found[count] += outcomes(adapt(base, pool[:count]) if count else base, tested)
    return found


def without_unseen(base: Scorer, trained_on: Sequence[Example]) -> Scorer:
    """The scorer without the weights that only their priors vouch for: those were set with every suite in view."""
    seen = {name for example in trained_on for name in example.case.once(gather)}
    return replace(base, weights={name: weight for name, weight in base.weights.items() if name in seen})


def cell(found: Outcomes) -> str:
    catch = fmean(flagged for bad, flagged, _ in found if bad)
    false_alarms = fmean(flagged for bad, flagged, _ in found if not bad)
    return f"{catch:.3f} / {false_alarms:.3f} / {fmean(loss for _, _, loss in found):.3f}"


def main() -> None:
    rows = load(corpus_argument(__doc__), TRAINING_SETS)
    suites = sorted({row.suite for row in rows})
    others = {suite: [row.example for row in rows if row.suite != suite] for suite in suites}
    trained = {suite: train(others[suite]) for suite in suites}
    bare = {suite: without_unseen(trained[suite], others[suite]) for suite in suites}
    trials = (("At random", trained, 1), ("Flagged first", trained, FLAGGED_ODDS), ("Unseen evidence at zero", bare, 1))
    for title, bases, odds in trials:
        curves = {
            suite: curve(bases[suite], [row.example for row in rows if row.suite == suite], odds) for suite in suites
        }
        curves["all"] = {count: [one for found in curves.values() for one in found[count]] for count in LABELS}
        print_table(
            f"{title}: catch / false alarms / log loss",
            ("Suite", *(f"{count} labels" for count in LABELS)),
            ([suite, *map(cell, found.values())] for suite, found in curves.items()),
        )


if __name__ == "__main__":
    main()
