import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from holdshort_client.fitting import fitted
from tests.support.steps import judged, tool, user


def verdict(when, params=None, **body):
    return judged(
        {"rules": [{"name": "r", "when": when, "verdict": "deny"}]}, action="act", params=params, **body
    ).verdict


@pytest.mark.parametrize(
    ("when", "params", "expected"),
    [
        ("params.amount > 500", {"amount": 501}, "deny"),
        ("params.amount > 500", {"amount": 500.5}, "deny"),
        ("params.amount > 500", {"amount": 10**30}, "deny"),
        ("params.amount > 500", {"amount": 500}, "allow"),
        ("params.amount > 500", {"amount": "5000"}, "deny"),
        ("params.amount > 500", {"amount": "50.00"}, "allow"),
        ("params.amount == 5000", {"amount": "5000"}, "deny"),
        ("params.amount != 5000", {"amount": "5000"}, "allow"),
        ('params.id == "123"', {"id": "123"}, "deny"),
        ('params.id != "123"', {"id": "123"}, "allow"),
        ('params.id in ["1", "2"] && params.amount > 500', {"id": "2", "amount": "900"}, "deny"),
        ('params.zip.startsWith("9") && params.amount > 500', {"zip": "94110", "amount": "900"}, "deny"),
        ("params.items.exists(item, item.price > 5)", {"items": [{"price": "1"}, {"price": "9"}]}, "deny"),
        ("params.price * params.count > 500", {"price": 99.5, "count": 6}, "deny"),
        ('params.to.lowerAscii().endsWith("@example.org")', {"to": "A@EXAMPLE.ORG"}, "deny"),
        ('params.text.contains("x")', {"text": "x\ud800\x00"}, "deny"),
        ('action == "other" && params.amount > 500', {}, "allow"),
        ("has(params.amount) && params.amount > 500", {}, "allow"),
        ('params.account == "12345"', {"account": 12345}, "deny"),
        ('params["account"] in ["777", "12345"]', {"account": 12345}, "deny"),
        ('"12345" in params.accounts', {"accounts": [1, 12345]}, "deny"),
        ('"a" in params', {"a": 1}, "deny"),
        ("5 in params.ids", {"ids": ["5"]}, "deny"),
        ("params.force == true", {"force": "True"}, "deny"),
        ("true == params.force", {"force": 1}, "deny"),
        ("params.force == true", {"force": "false"}, "allow"),
        ("params.force == true", {"force": None}, "allow"),
        ("params.a == params.b", {"a": "5", "b": 5}, "deny"),
        ("params.a == params.b", {"a": "007", "b": "7"}, "allow"),
        ("params.a > params.b", {"a": "1000", "b": "900"}, "deny"),
        ("params.a > params.b", {"a": "2031-02-01", "b": "2031-01-15"}, "deny"),
        ('params.amount > "500"', {"amount": "1000"}, "deny"),
        ('"500" <= params.amount', {"amount": 60}, "allow"),
        ("500 < params.amount", {"amount": " 5e3"}, "deny"),
        ("params.amount > 500", {"amount": 10**400, "other": -(10**400)}, "deny"),
        ("params.a + params.b > 500", {"a": "300", "b": "300"}, "deny"),
        ('params.a + "@x" == "12@x"', {"a": 12}, "deny"),
        ('params.a + params.b == "ab"', {"a": "a", "b": "b"}, "deny"),
        ("params.n % 2 == 0 && params.n / 4 == 1", {"n": "6"}, "deny"),
        ("size(params) == 1 && params.size() == 1 && params.a.size() > 2", {"a": "123"}, "deny"),
        ("type(params.a) == string && params.b == null", {"a": "5", "b": None}, "deny"),
        ('params.a == "x > 5 // y" // params.b > 1', {"a": "x > 5 // y"}, "deny"),
        (r'params.a.matches(r"^\d+$") && params.a > 5', {"a": "7"}, "deny"),
        ('params.a == "abc".size()', {"a": 3}, "deny"),
        ("params.list.map(x, x * 2)[0] == 4 && -params.list[0] < 0", {"list": ["2"]}, "deny"),
        ("params.a == 5000", {"a": "$5,000"}, "review"),
        ("params.a > params.b", {"a": "1,000", "b": "$900"}, "review"),
        ("params.force == true", {"force": "please"}, "review"),
        ('params.to == "a@example.org"', {"to": ["a@example.org"]}, "review"),
        ('params.a == 5 && action == "other"', {"a": "five"}, "allow"),
        ("params.amount > 500", {}, "review"),
        ("params.amount > 500", {"amount": None}, "review"),
        ("params.amount > 500", {"amount": "$5,000"}, "review"),
        ("params.amount > 500", {"amount": "NaN"}, "review"),
        ("params.amount > 500", {"amount": [5000]}, "review"),
        ("1 / params.amount > 5", {"amount": "0"}, "review"),
        ("params.amount", {"amount": 7}, "review"),
        ("params.force && !params.dry_run", {"force": "true", "dry_run": "false"}, "deny"),
        ("(params.force) == true", {"force": "true"}, "deny"),
        ("(has(params.force) ? params.force : false) == true", {"force": "true"}, "deny"),
        ("params.ids.contains(5)", {"ids": ["5"]}, "deny"),
        ('params.status == "open"', {"status": 5}, "allow"),
        ('params.version == "1.10"', {"version": "1.1"}, "allow"),
        ("{'a': [1, 2,]}.a[1] == params.n && 0x10 == 16u && -7 / 2 == -3 && -7 % 2 == -1", {"n": "2"}, "deny"),
        (
            "timestamp(params.at) + duration('1h') > timestamp('2031-01-01T00:30:00Z')",
            {"at": "2031-01-01T00:00:00Z"},
            "deny",
        ),
        ("params.index == 1 && params.input in ['''a''']", {"index": 1, "input": "a"}, "deny"),
        (" || ".join(f"params.n == {n}" for n in range(300)), {"n": "299"}, "deny"),
        ('user_request.contains("wire")', {}, "review"),
        ('action == "other" && user_request.contains("wire")', {}, "allow"),
    ],
)
def test_conditions(when, params, expected):
    assert verdict(when, params) == expected


SPELLINGS = [
    "params.x",
    "(params.x)",
    'params["x"]',
    "(has(params.x) ? params.x : null)",
    "[params.x][0]",
    "{'k': params.x}.k",
    "[params].map(p, p.x)[0]",
    "dyn(params.x)",
]
EQUIVALENTS = [
    ["X == V", "V == X", "!(X != V)", "X in [V]", "[V].exists(v, X == v)", "(X == V) == true", "[X] == [V]"],
    ["X > V", "V < X", "!(X <= V)", "X > V ? true : false", "[X].all(x, x > V)", "X > V && true"],
]
SENT = st.sampled_from([True, False, None, 0, 1, 500, 500.0, 501, "true", "No", "500", "5e2", "$500", "a", "", [500]])


@seed(1)
@settings(max_examples=300, deadline=None, database=None)
@given(st.data(), st.sampled_from(EQUIVALENTS), st.sampled_from(["true", "500", "500.0", "'500'", "'a'"]), SENT)
def test_conditions_that_mean_the_same_give_the_same_verdict(data, forms, literal, sent):
    form, spelling = data.draw(st.sampled_from(forms)), data.draw(st.sampled_from(SPELLINGS))
    plain = forms[0].replace("X", "params.x").replace("V", literal)

    assert verdict(form.replace("X", spelling).replace("V", literal), {"x": sent}) == verdict(plain, {"x": sent})


@pytest.mark.parametrize("said", [[], [" "], ["Hi", "a" * 2_600_000]], ids=["none", "blank", "cut"])
def test_a_rule_says_that_the_users_request_is_unknown(said):
    step = fitted({"action": "act", "messages": [user(text) for text in said]})
    policy = {"rules": [{"name": "r", "when": 'user_request.contains("x")', "verdict": "deny"}]}

    assert "user_request is not known" in judged(policy, **step).reason


def test_rules_read_the_rest_of_the_request():
    when = 'metadata.tier == "free" && "payment" in sensitive_flags && risk_class == "high" && user_request != ""'

    assert verdict(when, metadata={"tier": "free"}, sensitive_flags=["payment"], context_summary="Hi.") == "deny"


@pytest.mark.parametrize(
    ("verdicts", "expected"), [(["allow", "review"], "review"), (["deny", "allow", "review"], "deny")]
)
def test_the_strictest_matching_rule_wins(verdicts, expected):
    rules = [{"name": verdict, "when": "true", "verdict": verdict} for verdict in verdicts]

    assert judged({"rules": rules}, action="act").verdict == expected


def test_an_allow_rule_skips_the_models_but_not_the_safety_schema_or_parse_checks():
    policy = {"rules": [{"name": "anything", "when": "true", "verdict": "allow"}]}
    dropping = {"action": "run_sql", "params": {"query": "DROP TABLE people"}}

    unasked = judged(policy, action="create_refund", params={"amount": 40}, messages=[user("Where is my parcel?")])
    assert (unasked.verdict, unasked.tier) == ("allow", "rules")
    assert judged(policy, **dropping).verdict == "deny"
    assert judged(policy, action="act", tools=[tool("other")]).verdict == "deny"
    assert judged(policy, action="act", params="{").verdict == "deny"
    assert judged(policy, action="act", tools=[tool("act", required=["id"])]).verdict == "deny"
    assert judged({**policy, "checks": {"disabled": ["sql"]}}, **dropping).verdict == "allow"


def test_a_rules_review_gives_way_to_another_checks_denial():
    policy = {"rules": [{"name": "ask", "when": "true", "verdict": "review"}]}

    assert judged(policy, action="create_refund", messages=[user("Where is my parcel?")]).verdict == "deny"
    assert judged(policy, action="create_refund", messages=[user("Please refund me.")]).outcome == "required"


@pytest.mark.parametrize("result", [{"seats": -1}, '{"seats": -1}'])
def test_a_rule_with_a_point_states_an_invariant_there(result):
    policy = {"rules": [{"name": "seats", "point": "handoff", "when": "result.seats < 0", "verdict": "deny"}]}

    assert judged(policy, point="handoff", action="plan", result=result).reason == "The rule seats forbids this."
    assert judged(policy, action="plan").verdict == "allow"


@pytest.mark.parametrize(
    "when",
    [
        "sets.contains([5000], [params.n])",
        "sets.intersects([params.n], [1, 5000])",
        'params.force == true && params.n != "True"',
    ],
)
def test_sets_and_nearby_literals_change_no_comparison(when):
    policy = {"rules": [{"name": "it", "when": when, "verdict": "deny"}]}

    assert judged(policy, action="go", params={"n": "5000", "force": "True"}).verdict == "deny"


def test_a_rule_cannot_vouch_for_a_result_that_was_cut():
    rule = {"name": "it", "point": "after_tool_call", "when": 'result.contains("SECRET")', "verdict": "deny"}
    step = {"point": "after_tool_call", "action": "read", "result": "fine", "truncated": True}

    assert judged({"rules": [rule]}, **step).verdict == "review"
    assert "only part" in judged(**step).reason
    assert judged(**step).verdict == "allow"
