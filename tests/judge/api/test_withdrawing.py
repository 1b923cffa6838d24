import pytest

from tests.support.gate import RULES, error_of, refund


def withdraw(gate, review, by="agent"):
    return gate.call("POST", f"/v1/reviews/{review['id']}/withdraw", by=by)


def test_a_withdrawn_review_leaves_the_inbox_and_labels_nothing(gate):
    review = gate.hold()

    for _repeat in range(2):
        reply = withdraw(gate, review).json()
        assert (reply["status"], reply["verdict"], reply["withdrawn"]) == ("decided", "deny", True)

    assert gate.ok("GET", "/v1/reviews?status=pending")["results"] == []
    assert not gate.ok("GET", f"/v1/reviews/{review['id']}").get("label")
    error_of(gate.decide(review, "allow"), 409)


def test_only_an_unspent_approval_can_be_withdrawn_and_only_by_its_agent(gate):
    unspent, spent = gate.hold(), gate.hold(800)
    for review in (unspent, spent):
        gate.decide(review, "allow")
    gate.redeem(spent, 800)

    assert withdraw(gate, unspent, by=("other", "agent")).status_code == 404
    assert withdraw(gate, unspent).json()["withdrawn"]
    error_of(gate.redeem(unspent), 409)
    assert "nothing to withdraw" in error_of(withdraw(gate, spent), 409)


@pytest.mark.parametrize("tool_mode", ["enforce", "shadow"])
def test_a_tool_is_never_said_to_be_in_shadow_while_another_call_to_it_could_be_stopped(gate, tool_mode):
    trial = {"name": "trial", "when": 'action == "create_refund" && params.amount == 60', "verdict": "deny"}
    gate.set_policy(rules=[{**RULES[1], "mode": "enforce"}, {**trial, "mode": "shadow"}])
    gate.set_mode(tool_mode)

    reply = gate.ask(**refund(60))

    assert (reply["verdict"], reply["mode"]) == ("allow", "enforce")
    assert gate.ask(**refund(20_000))["verdict"] == "deny"
