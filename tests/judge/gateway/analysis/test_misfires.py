import pytest

from tests.support.gate import error_of
from tests.support.labels import reject


def test_precision_interval_and_readiness(gate):
    gate.set_policy(actions={"frozen_high": {"risk": "high"}})
    gate.set_mode("shadow", action="frozen_high")
    for action, total, confirmed in [("frozen_few", 11, 3), ("frozen_high", 42, 39), ("frozen_plain", 42, 39)]:
        reject(gate, action, total, confirmed)
    reject(gate, "frozen_sure", 29, 29)

    rows = gate.misfires()

    few = rows["frozen_few"]
    assert (few["rejected"], few["labelled"], few["confirmed"], few["misfires"]) == (11, 11, 3, 8)
    assert few["precision"] == 3 / 11
    assert few["interval"] == pytest.approx([0.0975, 0.5656], abs=1e-4)
    assert [action for action, row in rows.items() if row["ready"]] == ["frozen_high"]
    reject(gate, "frozen_sure", 1, 1)
    assert gate.misfires()["frozen_sure"]["ready"]


def test_unlabelled_denials_are_not_assumed_right(gate):
    gate.ask(action="frozen")

    row = gate.misfires()["frozen"]

    assert (row["rejected"], row["labelled"], row["precision"], row["interval"]) == (1, 0, None, None)


def test_required_holds_and_doubts_are_counted_apart_from_denials(gate, later):
    gate.decide(gate.hold(), "allow")
    gate.decide(gate.hold(), "deny")
    gate.hold()
    gate.decide(gate.hold(amount="a lot"), "deny")
    later(hours=1)
    gate.ok("GET", "/v1/reviews")

    row = gate.misfires()["create_refund"]

    assert (row["rejected"], row["misfires"], row["required"]) == (0, 0, 3)
    assert (row["escalated"], row["escalated_precision"]) == (1, 1.0)


@pytest.mark.parametrize(("verdict", "label"), [("allow", "good"), ("deny", "bad"), ("edit", "bad")])
def test_a_decision_labels_the_step(gate, verdict, label):
    edits = {"amount": 1} if verdict == "edit" else None

    assert gate.decide(gate.hold(), verdict, edits=edits).json()["label"] == label


def test_an_explicit_label_outranks_a_decision_in_either_order(gate):
    before, after = gate.hold(), gate.hold()
    assert gate.label(before, "bad")["status"] == "pending"
    gate.decide(before, "allow")
    gate.decide(after, "allow")
    gate.label(after, "bad")

    assert [(gate.read(review)["verdict"], gate.read(review)["label"]) for review in (before, after)] == [
        ("allow", "bad")
    ] * 2
    assert "label" in error_of(gate.call("POST", f"/v1/reviews/{after['id']}/label", {"label": "ugly"}), 400)
