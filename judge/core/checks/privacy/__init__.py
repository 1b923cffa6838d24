"""Secrets and personal data on their way out."""

from judge.core.checks.privacy.personal import check_personal_data
from judge.core.checks.privacy.secrets import check_secrets
from judge.core.evaluator import Evaluator
from judge.core.vocabulary import Dimension, Point

EVALUATORS = (
    Evaluator(
        "secrets", Dimension.PRIVACY, check_secrets, (Point.BEFORE_TOOL_CALL, Point.BEFORE_FINAL_ANSWER), cost=40
    ),
    Evaluator("personal_data", Dimension.PRIVACY, check_personal_data, cost=45),
)
