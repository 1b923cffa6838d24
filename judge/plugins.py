"""Everything that an evaluator of your own needs. These names are public, and stay."""

from judge.core.case import Case
from judge.core.evaluator import Evaluator
from judge.core.secrets.detect import Category, Span, find_sensitive
from judge.core.signals import Finding, doubt, failure, passed, warning
from judge.core.vocabulary import Dimension, Effect, Point, RiskClass

__all__ = [
    "Case",
    "Category",
    "Dimension",
    "Effect",
    "Evaluator",
    "Finding",
    "Point",
    "RiskClass",
    "Span",
    "doubt",
    "failure",
    "find_sensitive",
    "passed",
    "warning",
]
