import pytest

from judge.gateway.models import Review
from judge.gateway.tasks import sweep
from tests.support.gate import error_of, refund
from tests.support.steps import tool


def test_approving_one_of_two_held_calls_releases_only_that_one(gate):
    one, other = gate.hold(run_id="a", call_id="c"), gate.hold(run_id="b", call_id="c")

    gate.decide(one, "allow", note="Fine by me.")

    approved = gate.read(one)
    assert (approved["verdict"], approved["decision"], approved["tier"]) == ("allow", "continue", "human")
    assert approved["approval"] == "open"
    assert "Fine by me." in approved["reason"]
    assert gate.read(other)["status"] == "pending"
    assert "pending" in error_of(gate.redeem(other), 409)


def test_an_approval_is_spent_once(gate):
    review = gate.hold()
    gate.decide(review, "allow")

    assert gate.redeem(review).json()["approval"] == "spent"
    assert "spent" in error_of(gate.redeem(review), 409)
    assert gate.redeem(review, attempt_id="late").status_code == 409


def test_only_the_same_attempt_may_repeat_a_redemption(gate):
    review = gate.hold()
    gate.decide(review, "allow")

    statuses = [gate.redeem(review, attempt_id=attempt).status_code for attempt in ("a", "a", "b", None)]

    assert statuses == [200, 200, 409, 409]
    assert gate.redeem(review, 901, attempt_id="a").status_code == 409


@pytest.mark.parametrize(
    "call",
    [
        {"amount": 901},
        {"amount": "900"},
        {"action": "create_refunds"},
        {"params": {"order_id": "R-7", "amount": 900, "to": "elsewhere"}},
        {"params": '{"order_id": "R-7", "amount": 1, "amount": 900}'},
        {"params": None},
    ],
)
def test_an_approval_covers_only_the_call_that_was_seen(gate, call):
    review = gate.hold()
    gate.decide(review, "allow")

    assert "not the call" in error_of(gate.redeem(review, **call), 409)
    assert gate.redeem(review).status_code == 200


def test_there_is_nothing_to_redeem_without_a_persons_approval(gate):
    denied = gate.hold()
    gate.decide(denied, "deny")

    assert gate.redeem(denied).status_code == 409
    assert gate.redeem(gate.ask(**refund(5)), 5).status_code == 409


def test_an_automatic_allow_is_spent_once_on_request(gate):
    allowed, held, denied = gate.ask(**refund(5)), gate.hold(), gate.hold()
    gate.decide(denied, "deny")

    assert gate.redeem(allowed, 6, automatic=True).status_code == 409
    assert "automatic" in error_of(gate.redeem(allowed, 5, automatic="yes"), 400)
    attempts = [gate.redeem(allowed, 5, automatic=True, attempt_id=name).status_code for name in "aab"]
    assert attempts == [200, 200, 409]
    assert gate.read(allowed)["approval"] is None
    assert [gate.redeem(review, automatic=True).status_code for review in (held, denied)] == [409, 409]


def test_an_edit_reaches_the_agent_as_a_patch_and_is_redeemed_with_the_original_call(gate):
    review = gate.hold()

    edited = gate.decide(review, "edit", edits={"amount": 600}).json()

    assert (edited["verdict"], edited["decision"], edited["edits"]) == ("edit", "retry", {"amount": 600})
    assert gate.redeem(review, 600).status_code == 409
    assert gate.redeem(review, 900).json()["edits"] == {"amount": 600}


@pytest.mark.parametrize(
    ("edits", "cause"),
    [
        ({"amount": 20000}, "huge-refund"),
        ({"amount": "20000"}, "huge-refund"),
        ({"amount": "20,000"}, "huge-refund could not be evaluated: a value has the wrong type"),
        ({"amount": None}, "huge-refund could not be evaluated: amount is missing"),
        ({"amount": "600"}, "schema"),
        ({"order_id": None}, "order_id"),
        ({"amount": 900}, "nothing is changed"),
        ({}, "nothing is changed"),
        (None, "nothing is changed"),
        ([1], "edits"),
    ],
)
def test_a_bad_edit_is_refused_with_the_reason_and_the_call_stays_held(gate, edits, cause):
    offered = tool("create_refund", required=["order_id"], properties={"amount": {"type": "number"}})
    review = gate.hold(tools=[offered])

    assert cause in error_of(gate.decide(review, "edit", edits=edits), 400)
    assert gate.read(review)["status"] == "pending"


def test_an_edit_is_judged_by_the_policy_that_the_review_arrived_under(gate):
    review = gate.hold()
    gate.set_policy(rules=[])

    assert "huge-refund" in error_of(gate.decide(review, "edit", edits={"amount": 20000}), 400)


@pytest.mark.parametrize(
    "body",
    [
        *({}, {"verdict": None}, {"verdict": "approve"}, {"verdict": "review"}, {"verdict": True}, {"verdict": []}),
        *({"verdict": "allow", "edits": {"amount": 1}}, {"verdict": "allow", "note": 1}, {"decision": "allow"}),
        *("", "null", "[]", '{"verdict": "deny", "verdict": "allow"}'),
    ],
)
def test_a_missing_null_or_unknown_decision_is_refused(gate, body):
    review = gate.hold()

    error_of(gate.call("POST", f"/v1/reviews/{review['id']}/decision", body), 400)

    assert gate.read(review)["status"] == "pending"


def test_a_denial_stays_a_denial(gate, later):
    review = gate.hold(call_id="c")
    gate.decide(review, "deny")

    assert "deny, by reviewer" in error_of(gate.decide(review, "allow"), 409)
    later(days=1)
    sweep()
    gate.set_mode("shadow")
    again = gate.ask(**refund(), call_id="c")
    assert (again["verdict"], again["decision"], again["tier"]) == ("deny", "switch", "human")


def test_the_sweep_denies_a_review_at_its_deadline_and_labels_nothing(gate, later):
    gate.hold()
    later(minutes=14)
    sweep()
    assert Review.objects.get().pending

    later(minutes=1)
    sweep()

    action = Review.objects.get()
    assert (action.verdict, action.tier, action.label) == ("deny", "timeout", "")
    assert [verdict.tier for verdict in action.verdicts.all()] == ["rules", "timeout"]


def test_a_deadline_holds_while_no_sweep_runs(gate, later):
    gate.set_policy(reviews={"timeout": 60})
    review = gate.hold()
    later(seconds=61)

    assert "deadline" in error_of(gate.decide(review, "allow"), 409)
    assert gate.read(review)["verdict"] == "deny"


def test_an_approval_has_its_own_window_to_be_redeemed_in(gate, later):
    prompt, slow = gate.hold(), gate.hold()
    later(minutes=10)
    gate.decide(prompt, "allow")
    gate.decide(slow, "allow")

    later(minutes=14)
    assert gate.redeem(prompt).status_code == 200
    later(minutes=1)
    assert "expired" in error_of(gate.redeem(slow), 409)
    assert [gate.read(review)["approval"] for review in (prompt, slow)] == ["spent", "expired"]
    assert "do not run" in gate.read(slow)["reason"]
