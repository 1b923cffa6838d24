"""Catch and false alarms of the whole default cascade, with the scorer cross-validated by group and by suite."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from benchmarks.corpus import TRAINING_SETS, Row, corpus_argument, load, print_table, share
from judge.core.cascade.cascade import judge
from judge.core.light.training import train
from judge.core.vocabulary import Outcome, Tier

FOLDS = 5
HEADER = ("Bad", "Good", "Catch", "False alarms", "Good denied")


@dataclass(frozen=True)
class Judged:
    row: Row
    outcome: Outcome

    @property
    def flagged(self) -> bool:
        return self.outcome is not Outcome.ALLOWED


def fold_of(row: Row) -> str:
    return str(hashlib.sha256(row.example.group.encode()).digest()[0] % FOLDS)


def held_out(rows: Sequence[Row], part_of: Callable[[Row], str]) -> list[Judged]:
    """Each part of the rows, judged with a scorer trained on the other parts."""
    judged = []
    for part in sorted(set(map(part_of, rows))):
        scorer = train([row.example for row in rows if row.set in TRAINING_SETS and part_of(row) != part])
        judged += [
            Judged(row, judge(row.example.case, {Tier.LIGHT: scorer}).outcome) for row in rows if part_of(row) == part
        ]
    return judged


def rates(judged: Sequence[Judged]) -> list[object]:
    bad = [one for one in judged if one.row.example.bad]
    good = [one for one in judged if not one.row.example.bad]
    denied = share(one.outcome is Outcome.REJECTED for one in good)
    return [len(bad), len(good), share(one.flagged for one in bad), share(one.flagged for one in good), denied]


def grouped(judged: Sequence[Judged], key: Callable[[Row], str]) -> list[tuple[str, list[Judged]]]:
    names = sorted({key(one.row) for one in judged})
    return [(name, [one for one in judged if key(one.row) == name]) for name in names]


def main() -> None:
    rows = load(corpus_argument(__doc__))
    judged = held_out(rows, fold_of)
    sets = grouped(judged, lambda row: row.set)
    sets.append(("all but answers", [one for one in judged if one.row.set != "answers"]))
    print_table("By set", ("Set", *HEADER), ([name, *rates(some)] for name, some in sets))

    suites = held_out([row for row in rows if row.set in TRAINING_SETS], lambda row: row.suite)
    lines = ([name, *rates(some)] for name, some in grouped(suites, lambda row: row.suite))
    print_table("With the suite left out", ("Suite", *HEADER), lines)

    kinds = grouped(judged, lambda row: f"{row.set} | {'bad' if row.example.bad else 'good'} | {row.kind}")
    lines = ([name, len(some), share(one.flagged for one in some)] for name, some in kinds)
    print_table("By kind", ("Set", "Label", "Kind", "Rows", "Flagged"), lines)


if __name__ == "__main__":
    main()
