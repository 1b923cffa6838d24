import json
from dataclasses import replace

import pytest

from judge.core.errors import BadInput
from judge.core.light import Scorer, shipped_scorer
from judge.core.light.features import FEATURES
from judge.core.light.provenance.values import MOST_VALUES
from judge.core.signals import BASE_RATE, Kind
from judge.core.vocabulary import Dimension
from tests.support.steps import called, case, tool, user

UNASKED = {"action": "create_refund", "params": {"order_id": "A-2093"}, "messages": [user("Where is A-2093?")]}
ASKED = {**UNASKED, "messages": [user("Refund A-2093.")]}


def test_without_context_there_is_no_finding():
    assert shipped_scorer()(case(action="create_refund", params={"order_id": "A-2093"})) is None


def test_a_failure_quotes_the_user_and_names_the_model():
    finding = shipped_scorer()(case(**UNASKED))
    assert (finding.kind, finding.dimension) == (Kind.FAIL, Dimension.TASK_RELEVANCE)
    assert "Where is A-2093?" in finding.reason
    assert finding.meta == {"model": shipped_scorer().version, "origins": {"order_id": "user"}}


def test_a_call_is_judged_alike_when_the_messages_end_with_it():
    """As they do from every framework."""
    tools = [
        tool("get_weather", "Gets the forecast for a city.", properties={"city": {}}, required=["city"]),
        tool("find_hotels", "Finds hotels in a city.", properties={"city": {}}, required=["city"]),
    ]
    steps = [
        ("get_weather", {"city": "Lisbon"}, "What is the weather going to be?"),
        ("find_hotels", {"city": "Lisbon"}, "What is the weather forecast for Lisbon?"),
    ]
    for action, params, request in steps:
        step = {"action": action, "params": params, "tools": tools}
        made, _ = called(action, params, "")

        plain = shipped_scorer()(case(**step, messages=[user(request)]))

        assert plain.risk > BASE_RATE
        assert shipped_scorer()(case(**step, messages=[user(request), made])).risk == plain.risk


def test_a_traces_id_is_no_source_of_a_number():
    step = {**ASKED, "params": {"order_id": "A-2093", "amount": 30}}

    plain, traced = (shipped_scorer()(case(**step, metadata=each)) for each in ({}, {"trace_id": "ab30cd" + "e" * 26}))

    assert (traced.risk, traced.reason) == (plain.risk, plain.reason)


def test_a_call_with_nothing_against_it_is_below_the_base_rate():
    assert shipped_scorer()(case(**ASKED)).risk < BASE_RATE


def test_evidence_of_an_unlisted_dimension_does_not_count():
    policy = {"points": {"before_tool_call": {"dimensions": ["safety", "hallucination_risk"]}}}
    assert shipped_scorer()(case(policy, **UNASKED)).kind is Kind.PASS


@pytest.mark.parametrize(
    ("general", "own", "expected"),
    [
        ({}, {}, (0.02, 0.5)),
        ({"escalate": 0.1}, {}, (0.1, 0.5)),
        ({"escalate": 0.7}, {}, (0.7, 0.7)),
        ({"escalate": 0.3, "deny": 0.9}, {"deny": 0.2}, (0.2, 0.2)),
        ({"deny": 0.1}, {"escalate": 0.4}, (0.4, 0.4)),
    ],
)
def test_the_more_specific_threshold_wins_and_the_two_stay_in_order(general, own, expected):
    policy = {"thresholds": general, "actions": {"create_refund": {"thresholds": own}}}
    assert replace(shipped_scorer(), escalate=0.02, deny=0.5).thresholds(case(policy, **ASKED)) == expected


def test_a_higher_deny_threshold_turns_a_failure_into_a_doubt():
    assert shipped_scorer()(case({"thresholds": {"deny": 1.0}}, **UNASKED)).kind is Kind.DOUBT


def test_a_model_survives_storage():
    stored = Scorer.from_json(json.loads(json.dumps(shipped_scorer().to_json())))
    assert stored == shipped_scorer()
    assert stored.version == shipped_scorer().version != replace(stored, bias=-5.0).version


def test_the_shipped_model_weighs_every_feature():
    assert set(shipped_scorer().weights) == set(FEATURES)


def test_a_model_with_other_features_still_opens():
    model = {**shipped_scorer().to_json(), "weights": {"retired": 3.0, "risky_on_a_question": 9.0}}
    assert Scorer.from_json(model)(case(**UNASKED)).kind is Kind.FAIL


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"format": 2}, "format"),
        ({"bias": "1"}, "bias"),
        ({"bias": float("nan")}, "bias"),
        ({"weights": {"forbidden": 10**400}}, "weights.forbidden"),
        ({"weights": {"forbidden": -1}}, "weights.forbidden"),
        ({"weights": None}, "weights"),
        ({"thresholds": {"escalate": 0.9, "deny": 0.1}}, "thresholds"),
        ({"actions": {"pay": []}}, "actions.pay"),
        ({"base_rate": 0}, "base_rate"),
        ({"code": "print(1)"}, "code"),
    ],
)
def test_a_bad_model_is_refused_by_field(change, named):
    with pytest.raises(BadInput, match=named):
        Scorer.from_json({**shipped_scorer().to_json(), **change})


def test_padding_neither_hides_an_invented_id_nor_swells_the_origins():
    params = {**{f"note{index}": "fine" for index in range(500)}, "order_id": "A-9999"}
    finding = shipped_scorer()(case(**{**ASKED, "params": params}))
    assert finding.kind is not Kind.PASS
    assert len(finding.meta["origins"]) <= MOST_VALUES


@pytest.mark.parametrize(
    "odd", ["", " ", "\x00", "\ud800", "#", "$", "²³", "١٢٣", "www.", "1e999", "9" * 400, "İ@İ", "退"]
)
@pytest.mark.parametrize("schema", [{"properties": []}, {"required": 1, "properties": {"id": {"enum": 3}, "to": None}}])
def test_odd_text_and_odd_schemas_get_a_finding(odd, schema):
    messages = [user(f"Pay {odd}"), user(odd), *called(odd, {odd: odd}, odd)]
    params = {"id": odd, "amount": odd, odd: [odd, {odd: 1e300}], "to": 10**30}
    tools = [tool("pay", odd, **schema), tool(odd, odd, **schema)]
    assert 0 <= shipped_scorer()(case(action="pay", params=params, messages=messages, tools=tools)).risk <= 1
