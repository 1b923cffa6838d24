"""The final answer: its format, what it says was done, and its figures."""

from judge.core.checks.answers.claims.false_claims import check_claims
from judge.core.checks.answers.figures.unsupported import check_figures, check_series
from judge.core.checks.answers.format import check_format
from judge.core.evaluator import Evaluator
from judge.core.vocabulary import Dimension, Point

_AT = (Point.BEFORE_FINAL_ANSWER,)

EVALUATORS = (
    Evaluator("format", Dimension.FORMAT_VALIDITY, check_format, _AT, cost=50),
    Evaluator("claims", Dimension.HALLUCINATION_RISK, check_claims, _AT, cost=200),
    Evaluator("figures", Dimension.HALLUCINATION_RISK, check_figures, _AT, cost=1000),
    # It takes a day's high for a claim about the whole series too often to be on for everyone.
    Evaluator("series", Dimension.HALLUCINATION_RISK, check_series, _AT, cost=1100, opt_in=True),
)
