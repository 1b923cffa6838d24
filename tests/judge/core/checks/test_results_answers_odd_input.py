"""Whatever a tool or a model sends, these checks answer without crashing."""

import pytest

from judge.core.cascade.run_check import observe
from judge.core.checks import answers, privacy, progress, results
from judge.core.signals import Kind
from judge.core.vocabulary import Point
from tests.support.steps import called, case, user

EVALUATORS = (*answers.EVALUATORS, *privacy.EVALUATORS, *progress.EVALUATORS, *results.EVALUATORS)
HUGE = 10**400
ODD = [
    None,
    True,
    HUGE,
    "\x00\ud800 ²³ ١٢٣٤-٠١-٠٢ İ",
    "9" * 5000,
    "0000-00-00, 2031-19-39, February 31, 9999 and 31/31/2031 at 99:99, a Monday",
    "{'a': [1, '\\",
    "a,b\n1,2\n3,x\n,\n",
    [[], [[]], {}, [None, 1, "a"]],
    {"": {"": None}, "id": HUGE, "total": HUGE, "count": -1, "items": [{"price": 1e308, "qty": HUGE}, 7]},
    {"status": [], "start": "0001-01-01T00:00+23:00", "end": "9999-99-99", "min_a": 1, "data": {"status": {}}},
    [{"date": "2031-02-31", "n": 0}, {"date": None, "n": -0.0}, {"n": 1e99}],
]


@pytest.mark.parametrize("point", list(Point))
@pytest.mark.parametrize("odd", ODD, ids=range(len(ODD)))
def test_odd_input_gets_a_finding(point, odd):
    params = {"id": odd, "url": odd, "to": odd, "city": odd}
    step = case(
        point=point.value,
        action="send_item",
        params=params,
        result=odd,
        answer=f"I have sent 12.5% of $1,234 for 37 days on May 5. {odd}",
        messages=[user(str(odd)), *called("send_item", params, odd) * 4],
    )
    due = [evaluator for evaluator in EVALUATORS if point in evaluator.points]
    signals = [observe(evaluator.name, evaluator.dimension, evaluator.check, step) for evaluator in due]
    assert [signal.reason for signal in signals if signal and signal.kind is Kind.ERROR] == []
