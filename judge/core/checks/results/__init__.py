from judge.core.evaluator import Evaluator

EVALUATORS: tuple[Evaluator, ...] = ()
