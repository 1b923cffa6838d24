"""Running one check so that whatever happens to it ends as a signal."""

import json
import logging
import time
from collections.abc import Callable

from judge.core.case import Case
from judge.core.errors import Overrun
from judge.core.parsing.text import clip, printable
from judge.core.signals import Finding, Kind, Signal, broken
from judge.core.vocabulary import Dimension

logger = logging.getLogger(__name__)
_as_json = json.JSONEncoder(allow_nan=False).encode


def observe(name: str, dimension: Dimension, check: Callable[[Case], Finding | None], case: Case) -> Signal | None:
    started = time.perf_counter()
    try:
        finding = check(case)
        return None if finding is None else _signal(name, dimension, finding, started)
    except Overrun as error:
        problem = f"overran: {error}"
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in a Rust library is not an Exception
        logger.exception("The evaluator %s crashed", name)
        problem = f"crashed: {type(error).__name__}: {clip(str(error), 120)}"
    return _signal(name, dimension, broken(f"The check {name} {problem.rstrip('.')}."), started)


def _signal(name: str, dimension: Dimension, finding: Finding, started: float) -> Signal:
    if not isinstance(finding, Finding):
        raise TypeError(f"it returned {type(finding).__name__}, not a Finding")
    if not 0 <= finding.risk <= 1:
        raise ValueError(f"its risk of {finding.risk} is not between 0 and 1")
    if finding.meta:
        _as_json(finding.meta)  # what cannot be stored must fail here, not in the database
    meta = {**finding.meta, "ms": round((time.perf_counter() - started) * 1000, 3)}
    dimension = Dimension(finding.dimension) if finding.dimension else dimension
    kind = finding.kind if isinstance(finding.kind, Kind) else Kind(finding.kind)
    return Signal(name, dimension, kind, float(finding.risk), printable(finding.reason), meta)
