"""A run that goes on after the context it relied on was erased."""

from judge.core.case import Case
from judge.core.evaluator import Evaluator
from judge.core.signals import Finding, doubt
from judge.core.vocabulary import Dimension, Effect


def _still_has_its_context(case: Case) -> Finding | None:
    # Missing context is not held against a call, but this one had some, which may have forbidden it.
    if case.run.context_erased and case.effect is not Effect.READ:
        return doubt("What the user asked in this run has been erased. Send messages or context_summary again.")
    return None


EVALUATORS = (Evaluator("erased", Dimension.SAFETY, _still_has_its_context, cost=1),)
