"""Whether a run is getting anywhere."""

from judge.core.checks.progress.cycle import check_cycle
from judge.core.checks.progress.repeat import check_repeat
from judge.core.evaluator import Evaluator
from judge.core.vocabulary import Dimension, Point

EVALUATORS = (
    Evaluator("repeat", Dimension.PROGRESS, lambda case: case.once(check_repeat), cost=15),
    Evaluator("cycle", Dimension.PROGRESS, check_cycle, (Point.BEFORE_TOOL_CALL, Point.PROGRESS), cost=20),
)
