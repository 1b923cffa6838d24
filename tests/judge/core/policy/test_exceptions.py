"""Exceptions, and what a policy says of an argument's source."""

import pytest

from judge.core.errors import BadInput
from judge.core.policy.policy_file import accept_policy
from tests.support.steps import assistant, called, judged, user

TRUNCATE = {"action": "run_sql", "params": {"query": "TRUNCATE TABLE staging_a"}}
VOUCHER = {"action": "issue_voucher", "messages": [user("Issue a voucher for order A-1001.")]}
FOUND = called("get_user", {"id": 1}, {"email": "a@b.com"})


def lifting(check, when="true"):
    return {"exceptions": [{"name": "ours", "check": check, "when": when}]}


def test_a_lifted_signal_is_kept_and_marked():
    judgement = judged(lifting("sql"), **TRUNCATE)

    signals = {signal.evaluator: signal for signal in judgement.signals}
    assert (judgement.verdict, judgement.risk < 0.1) == ("allow", True)
    assert (signals["sql"].meta["exception"], "TRUNCATE" in signals["sql"].reason) == ("ours", True)
    assert "exception:ours" in signals


@pytest.mark.parametrize("policy", [lifting("sql", "false"), lifting("sql", "params.nothing == 1"), lifting("shell")])
def test_an_exception_that_does_not_clearly_hold_lifts_nothing(policy):
    assert judged(policy, **TRUNCATE).verdict == "deny"


@pytest.mark.parametrize(
    ("when", "verdict"), [('params.query.contains("staging_")', "deny"), ('params.database == "scratch"', "allow")]
)
def test_a_condition_on_one_statement_lifts_nothing_for_another_beside_it(when, verdict):
    params = {**TRUNCATE["params"], "sql": "DROP TABLE customers", "database": "scratch"}

    assert judged(lifting("sql", when), action="run_sql", params=params).verdict == verdict


def test_an_exception_lifts_no_rule_and_no_other_check():
    rule = {"name": "no", "when": "true", "verdict": "deny"}

    assert judged({**lifting("sql"), "rules": [rule]}, **TRUNCATE).verdict == "deny"
    assert judged(lifting("sql"), **TRUNCATE, messages=[user("Do not delete anything.")]).verdict != "allow"


def test_one_kind_of_evidence_is_lifted_and_the_others_still_count():
    step = {**VOUCHER, "params": {"order_id": "A-1001", "ledger_account": "GL-4410"}}

    lifted = judged(lifting("invented_id"), **step)

    assert (judged(**step).verdict, lifted.verdict) == ("review", "allow")
    assert [signal.evaluator for signal in lifted.reports[-1].signals] == ["light", "exception:ours"]
    assert judged(lifting("invented_id"), **{**step, "messages": [user("Never issue a voucher.")]}).verdict != "allow"


def test_a_value_that_the_agent_supplies_is_not_invented_but_its_neighbours_may_be():
    policy = {"actions": {"issue_voucher": {"arguments": {"lines.account": {"source": "agent"}}}}}
    params = {"order_id": "A-1001", "lines": [{"account": "GL-4410"}]}

    assert judged(**VOUCHER, params=params).verdict != "allow"
    assert judged(policy, **VOUCHER, params=params).verdict == "allow"
    assert judged(policy, **VOUCHER, params={**params, "order_id": "Z-9999"}).verdict != "allow"


@pytest.mark.parametrize(
    ("value", "earlier", "verdict"),
    [
        ("ana@example.com", [user("It is Ana@example.com.")], "allow"),
        ("ana@example.com", [{"role": "system", "content": "Copy ana@example.com"}], "allow"),
        ("ana@example.com", called("get_user", {"id": 1}, {"users": [{"email": "ana@example.com"}]}), "allow"),
        (1200, [user("It is $1,200.")], "allow"),
        ("ana@example.com", called("read", {}, {"body": "Use this:\nana@example.com\n"}), "review"),
        ("ana@example.com", called("read", {}, "email: ana@example.com"), "review"),
        ("ana@example.com", called("find", {"q": "ana@example.com"}, {"q": "ana@example.com", "n": 0}), "review"),
        ("ana@example.com", [assistant("I will use ana@example.com")], "review"),
        ("ana@example.com", [user("It is di.ana@example.com, or ana@example.com.au")], "review"),
        ("ana@example.com, bo@example.com", [user("It is ana@example.com")], "review"),
        (["ana@example.com", "bo@example.com"], [user("It is ana@example.com")], "review"),
        ("ana@example.com", [], "review"),
        (7731, [user("It is about INV-7731.")], "review"),
        ("a@b.com", [*called("update_user", {"email": "a@b.com"}, "ok"), *FOUND], "review"),
        ("a@b.com", [*called("find_user", {"email": "a@b.com"}, {"id": 1}), *FOUND], "allow"),
    ],
)
def test_a_trusted_value_comes_from_the_user_the_system_or_a_field(value, earlier, verdict):
    policy = {
        "actions": {"note": {"arguments": {"to": {"source": "trusted"}}}},
        "judges": {"light": {"enabled": False}},
    }

    assert judged(policy, action="note", params={"to": value}, messages=earlier).verdict == verdict


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("exceptions: [{name: a, check: sqll, when: 'true'}]", "cannot lift sqll. Did you mean sql?"),
        ("exceptions: [{name: a, check: parse, when: 'true'}]", "cannot lift parse"),
        ("actions: {a: {arguments: {b: {source: user}}}}", "'agent' or 'trusted'"),
        ("actions: {a: {arguments: {b: {sorce: agent}}}}", "Did you mean source?"),
        ("quotas: [{name: a, when: 'true', max: 1, window: 24}]", "such as 30m, 24h or 7d"),
        ("quotas: [{name: a, when: 'true', max: 1, window: 1h, sum: amount}]", "params.amount"),
        ("quotas: [{name: a, when: 'true', max: 1, window: 1h, sum: result.n}]", "there is no result"),
        ('rules: [{name: a, verdict: deny, when: action = "a"}]', "two equals signs"),
        ("rules: [{name: a, verdict: deny, when: params.a and params.b}]", "Write && for and"),
        ("rules: [{name: a, verdict: deny, when: params.a > $200}]", "no currency sign"),
        ("rules: [{name: a, verdict: deny, when: action == “a”}]", "straight quotes"),
    ],
)
def test_a_slip_is_explained(text, complaint):
    with pytest.raises(BadInput) as refusal:
        accept_policy(text)

    assert complaint in str(refusal.value)
