"""Input that is built to be costly ends in a verdict, and never in an allow."""

import os

import pytest

from judge.core.errors import Overrun
from judge.core.sandbox import MEMORY, confined
from tests.support.steps import judged

BOMB = {f"d{n}": {"allOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(60)} | {"d60": {"type": "integer"}}
TREE = {"type": "object", "properties": {"name": {"pattern": "^(?!x)"}, "kids": {"items": {"$ref": "#"}}}}


def handoff(schema, result):
    return judged(point="handoff", action="plan", schema=schema, result=result)


def with_rule(when, **params):
    return judged({"rules": [{"name": "r", "when": when, "verdict": "deny"}]}, action="save", params=params)


@pytest.mark.parametrize(
    "params",
    [
        {"query": "SELECT " + "(" * 20_000 + "1" + ")" * 20_000},
        {"query": "SELECT 1 FROM a" + " JOIN b" * 60},
        {"query": "SELECT " + "DATE(" * 60 + "1" + ")" * 60},
        {"command": "rm " + "{a,b}" * 60},
        {"command": "a=xx;" + "a=$a$a;" * 60 + "rm $a"},
        {"command": "f0(){ ls; };" + "".join(f"f{n + 1}(){{ f{n};f{n}; }};" for n in range(60)) + "f60"},
    ],
    ids=lambda params: str(params)[:30],
)
def test_hostile_sql_and_shell_go_to_a_person(params):
    assert judged(action="run_sql" if "query" in params else "bash", params=params).verdict == "review"


def test_a_schema_that_would_never_finish_is_a_failure():
    judgement = handoff({"$defs": BOMB, "$ref": "#/$defs/d0"}, 1)

    assert (judgement.outcome, judgement.verdict) == ("failed", "review")


def test_a_regular_expression_that_backtracks_does_not_pass():
    assert handoff({"items": {"pattern": r"^(?=a)(a+)+\1$"}}, ["a" * 60 + "b"] * 1000).verdict != "allow"


def test_a_recursive_schema_is_still_checked():
    assert [handoff(TREE, {"kids": [{"name": name}]}).verdict for name in ("a", "x")] == ["allow", "deny"]


def test_a_reference_is_never_fetched(model):
    assert (handoff({"$ref": f"{model.url}/schema"}, {"a": 1}).verdict, model.asked) == ("review", [])


@pytest.mark.parametrize(
    "when",
    [
        "params.a.all(x, params.a.all(y, params.a.all(z, x + y + z >= 0)))",
        "size(['ab']" + ".map(x, x + x)" * 40 + "[0]) > 0",
    ],
    ids=["time", "memory"],
)
def test_a_rule_that_would_never_finish_is_a_failure(when):
    assert with_rule(when, a=list(range(3000))).outcome == "failed"


def test_a_loop_over_many_values_is_still_evaluated():
    verdicts = [with_rule("params.a.exists(x, x == 7)", a=a).verdict for a in ([1] * 6000 + [7], [1] * 6000)]

    assert verdicts == ["deny", "allow"]
    assert "could not be evaluated" in with_rule("params.a.exists(x, x.b == 7)", a=[{}] * 6000).reason


@pytest.mark.skipif(not os.path.exists("/proc/self/statm"), reason="the memory limit takes Linux")  # noqa: PTH110
def test_confined_work_cannot_take_much_memory():
    with pytest.raises(Overrun, match="memory"):
        confined(lambda: len(bytearray(4 * MEMORY)), seconds=60)
