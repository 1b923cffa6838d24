import pytest

from judge.gateway.models import AuditEvent
from judge.gateway.models.inbox import Vote
from tests.support.gate import RULES, error_of


@pytest.fixture
def client(signed_in):
    client = signed_in("reviewer")
    client.post("/account/undo", {"undo": "on"})
    return client


def decide(client, review, verdict="allow", **more):
    return client.post(f"/cases/{review['id']}/decide", {"verdict": verdict, **more})


def undo(client):
    return client.post("/inbox/undo", {"vote": Vote.objects.get().pk}, follow=True)


@pytest.mark.parametrize("seconds", [6, 600])
@pytest.mark.parametrize("timeout", [2, 900])
def test_a_decision_reaches_the_agent_with_no_page_open_and_past_its_deadline(gate, client, later, seconds, timeout):
    gate.set_policy(reviews={"timeout": timeout})
    review = gate.hold()
    decide(client, review, note="Fine")
    assert gate.read(review)["status"] == "pending"

    later(seconds=seconds)

    assert (gate.read(review)["verdict"], gate.redeem(review).status_code) == ("allow", 200)
    assert "Too late" in undo(client).text


def test_an_undone_decision_leaves_only_what_was_typed(gate, client, later):
    review = gate.hold()
    decide(client, review, "edit", params='{"order_id": "R-7", "amount": 456}', note="Only half")

    page = undo(client).text
    later(seconds=6)

    assert ("456" in page, "Only half" in page, gate.read(review)["status"]) == (True, True, "pending")
    assert not AuditEvent.objects.filter(kind="decision").exists()


def test_meanwhile_nobody_else_decides_or_undoes_it(gate, client, signed_in, later):
    review = gate.hold()
    decide(client, review, "deny")

    assert "already decided: deny, by reviewer" in error_of(gate.decide(review, "allow"), 409)
    undo(signed_in("admin"))
    later(seconds=6)
    assert gate.read(review)["verdict"] == "deny"


def test_a_bad_edit_is_refused_at_once_and_a_first_approval_still_needs_a_second(gate, client, later):
    gate.set_policy(rules=[{**RULES[0], "approvers": 2}, RULES[1]])
    review = gate.hold()

    assert decide(client, review, "edit", params='{"amount": 20000}').status_code == 400
    decide(client, review)
    later(seconds=6)

    assert gate.read(review)["status"] == "pending"
    gate.ok("POST", f"/v1/reviews/{review['id']}/decision", {"verdict": "allow"}, by=("bo", "reviewer"))
    assert gate.read(review)["verdict"] == "allow"
