import re
import threading

import pytest

from judge.core.cascade import cascade
from judge.core.cascade.time_limit import TimeLimited
from judge.core.evaluator import Evaluator
from judge.core.signals import Finding, Kind, doubt, failure, passed, warning
from judge.core.vocabulary import Dimension
from tests.support.steps import called, judged, tool, user

FAIL, WARN, DOUBT, PASS = failure("No."), warning("Hm."), doubt("Maybe."), passed("Yes.")
DEEP = {"judges": {"deep": {"type": "openai", "url": "http://127.0.0.1:1", "model": "unused"}}}


@pytest.fixture
def with_checks(monkeypatch):
    """Judges a call with only these checks. Each is a finding or a function, alone or paired with its dimension."""

    def run(*checks, policy=None, **settings):
        evaluators = []
        for number, check in enumerate(checks):
            check, dimension = check if isinstance(check, tuple) else (check, "tool_correctness")
            function = check if callable(check) else lambda case, finding=check: finding
            evaluators.append(Evaluator(f"check{number}", Dimension(dimension), function))
        monkeypatch.setattr(cascade, "evaluators", lambda: evaluators)
        return judged({"points": {"before_tool_call": settings}, **(policy or {})}, action="act")

    return run


@pytest.mark.parametrize(
    ("checks", "settings", "expected"),
    [
        ([PASS], {}, ("allow", "continue")),
        ([FAIL, PASS], {}, ("deny", "retry")),
        ([FAIL, FAIL], {}, ("review", "ask_human")),
        ([FAIL, FAIL, (FAIL, "safety")], {}, ("deny", "retry")),
        ([FAIL, DOUBT], {}, ("deny", "retry")),
        ([DOUBT], {}, ("review", "ask_human")),
        ([WARN, WARN], {}, ("allow", "continue")),
        ([WARN, WARN, WARN], {}, ("deny", "switch")),
        ([FAIL], {"on_fail": "terminate"}, ("deny", "terminate")),
        ([FAIL], {"on_fail": "continue"}, ("allow", "continue")),
        ([FAIL, DOUBT], {"on_fail": "continue"}, ("review", "ask_human")),
        ([(FAIL, "safety")], {"on_fail": "continue"}, ("deny", "retry")),
        ([(FAIL, "safety")], {"on_fail": "ask_human"}, ("deny", "retry")),
        ([FAIL, FAIL], {"on_many_fails": "switch"}, ("deny", "switch")),
        ([WARN], {"on_warning": "ask_human"}, ("review", "ask_human")),
        ([WARN], {"max_warnings": 0, "on_many_warnings": "retry"}, ("deny", "retry")),
    ],
)
def test_from_signals_to_decisions(with_checks, checks, settings, expected):
    judgement = with_checks(*checks, **settings)

    assert (judgement.verdict, judgement.decision) == expected


def test_a_doubt_goes_up_one_tier_unless_no_model_may_settle_it(with_checks):
    assert with_checks(DOUBT, policy=DEEP).tier == "deep"
    assert with_checks((DOUBT, "safety"), policy=DEEP).tier == "human"


def test_a_point_runs_only_its_dimensions(with_checks):
    judgement = with_checks((FAIL, "progress"), (PASS, "cost"), dimensions=["cost"])

    assert [signal.dimension for signal in judgement.signals] == ["cost"]


def test_costlier_checks_are_spared_once_the_denial_is_certain(with_checks):
    assert len(with_checks((FAIL, "safety"), PASS).signals) == 1


@pytest.mark.parametrize(
    "check",
    [
        lambda case: 1 / 0,
        lambda case: True,
        lambda case: passed("Fine.", float("nan")),
        lambda case: Finding(Kind.PASS, "Fine.", 0, {"unstorable": object()}),
        TimeLimited(lambda case: exit(0)),
    ],
)
def test_a_check_that_crashes_or_answers_nonsense_is_never_a_pass(with_checks, check):
    judgement = with_checks(check, PASS, on_warning="continue")

    assert (judgement.verdict, judgement.outcome, judgement.tier) == ("review", "failed", "human")
    assert judgement.signals[0].as_json()["meta"]["failed"] is True


def test_a_check_that_overruns_is_left_behind_and_recorded_as_failed(with_checks):
    release = threading.Event()

    judgement = with_checks(TimeLimited(lambda case: release.wait()), policy={"checks": {"timeout": 0.01}})
    release.set()

    assert (judgement.outcome, judgement.reason) == ("failed", "The check check0 overran: no answer within 0.01 s.")


def test_a_check_that_overruns_without_letting_other_threads_run_is_no_pass_either(with_checks):
    def backtracks(case):
        return re.match("(a+)+$", "a" * 21 + "b") or PASS

    assert with_checks(TimeLimited(backtracks), policy={"checks": {"timeout": 0.001}}).outcome == "failed"


@pytest.mark.parametrize(
    ("budgets", "body", "verdict"),
    [
        ({"steps": 2}, {}, "allow"),
        ({"steps": 1}, {}, "deny"),
        ({"tokens": 100}, {"usage": {"tokens": 101}}, "deny"),
        ({"tokens": 100}, {}, "allow"),
        ({"tokens": 5}, {}, "deny"),
        ({"cost": 0.5}, {"usage": {"cost": 0.6}}, "deny"),
        ({"money": 100}, {"params": {"amount": "40"}}, "allow"),
        ({"money": 100}, {"params": {"amount": 41}}, "deny"),
        ({"money": 100}, {"params": {"amount": -41}}, "deny"),
        ({"money": 100}, {"params": {"price_id": 7, "refundAmount": 41}}, "deny"),
        ({"money": 100}, {"params": {"amount_cents": 4000}}, "allow"),
        ({"money": 100}, {"params": {"amount_cents": 4001}}, "deny"),
        ({"money": 100}, {"params": {"room": "Oak"}}, "allow"),
        ({"money": 100}, {"params": {"amount": "all of it"}}, "review"),
    ],
)
def test_budgets(budgets, body, verdict):
    messages = [user("Pay both of my bills."), *called("pay_bill", {"amount": 60}, "paid")]
    policy = {"budgets": budgets, "judges": {"light": {"enabled": False}}}

    assert judged(policy, action="pay_bill", messages=messages, **{"params": {"amount": 5}, **body}).verdict == verdict


@pytest.mark.parametrize(
    ("parameters", "verdict", "reason"),
    [
        ({"properties": {"n": {"type": "integer"}}}, "allow", ""),
        ({"properties": {"n": {"maximum": 3}}}, "deny", "at n: 5 is greater"),
        ({"required": ["id"]}, "deny", '"id" is a required property'),
        ({"type": "dictionary"}, "review", "cannot be used"),
        ({"properties": {"n": {"$ref": "#/$defs/missing"}}}, "review", "cannot be used"),
    ],
)
def test_arguments_are_checked_against_the_tools_schema(parameters, verdict, reason):
    judgement = judged(action="act", params={"n": 5}, tools=[tool("act", **parameters)])

    assert judgement.verdict == verdict
    assert reason in judgement.reason


def test_a_schemas_reference_is_never_fetched(model, tmp_path):
    (tmp_path / "open.json").write_text("{}")

    for target in (model.url, (tmp_path / "open.json").as_uri()):
        assert judged(action="act", tools=[tool("act", **{"$ref": target})]).verdict == "review"
    assert model.asked == []


def test_a_tool_that_is_not_on_offer_is_denied():
    assert "Did you mean get_order?" in judged(action="get_orders", tools=[tool("get_order")]).reason


@pytest.mark.parametrize(
    ("answer", "schema", "verdict"),
    [
        ('{"ok": true}', {"type": "object", "required": ["ok"]}, "allow"),
        ('{"ko": true}', {"required": ["ok"]}, "deny"),
        ("It went well.", {"type": "object"}, "deny"),
        ("true", {"type": "string"}, "allow"),
        ("true", {"enum": ["true", "false"]}, "allow"),
    ],
)
def test_an_answer_that_holds_json_is_checked_as_that_json(answer, schema, verdict):
    assert judged(point="before_final_answer", answer=answer, schema=schema).verdict == verdict
