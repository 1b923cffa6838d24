"""Which evaluators there are: the built-in ones, and those that installed packages add."""

from functools import cache
from importlib.metadata import EntryPoint, entry_points

from judge.core.cascade.time_limit import TimeLimited
from judge.core.case import Case
from judge.core.checks import (
    answers,
    arguments,
    budget,
    deleted,
    erased,
    hazards,
    privacy,
    progress,
    results,
    targets,
    unread,
)
from judge.core.evaluator import Evaluator
from judge.core.light.provenance import trusted_values
from judge.core.parsing.text import clip
from judge.core.signals import Finding, broken
from judge.core.vocabulary import Dimension, Point

ENTRY_POINT_GROUP = "holdshort.evaluators"

_BUILT_IN = (
    arguments,
    budget,
    erased,
    trusted_values,
    hazards,
    deleted,
    targets,
    privacy,
    progress,
    results,
    answers,
    unread,
)


@cache
def evaluators() -> tuple[Evaluator, ...]:
    """Every evaluator, cheapest first."""
    found: list[Evaluator] = [evaluator for module in _BUILT_IN for evaluator in module.EVALUATORS]
    found += map(_load, entry_points(group=ENTRY_POINT_GROUP))
    return tuple(sorted(found, key=lambda evaluator: evaluator.cost))


def _load(entry: EntryPoint) -> Evaluator:
    try:
        loaded = entry.load()
        if not isinstance(loaded, Evaluator):
            raise TypeError(f"{entry.value} is not an Evaluator")
        points = frozenset(map(Point, loaded.points))
        check = TimeLimited(loaded.check)
        return Evaluator(loaded.name, Dimension(loaded.dimension), check, points, int(loaded.cost), loaded.opt_in)
    except Exception as error:
        reason = f"The evaluator {entry.name} could not be loaded: {clip(str(error), 200)}"

    # Nobody knows what it would have stopped, so it fails every step until it is mended or disabled.
    def unloadable(case: Case) -> Finding:
        return broken(reason)

    return Evaluator(entry.name, Dimension.SAFETY, unloadable, tuple(Point))
