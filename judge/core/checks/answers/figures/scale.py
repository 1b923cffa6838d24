"""A sum of money that the data gives in a small unit, and the answer in the wrong one."""

from collections.abc import Iterator

from judge.core.checks.answers.figures.evidence import Evidence, has_between
from judge.core.checks.answers.figures.mentions import Statement


def wrong_scale(statement: Statement, evidence: Evidence) -> Iterator[str]:
    amounts = sorted(number / parts for _, number, parts in evidence.small_units)
    for figure in statement.figures:
        if not figure.is_money or len(figure.digits) < 2 or has_between(amounts, figure.low, figure.high):
            continue
        for key, number, parts in evidence.small_units:
            is_given = figure.value != number and has_between(evidence.numbers, figure.value, figure.value)
            if str(number).strip("0") == figure.digits and not is_given:
                yield f"{key} is {number}, which makes {number / parts:,.2f} and not {figure.text}"
