import pytest

from judge.core.policy.policy_edit import with_value
from judge.core.policy.policy_file import accept_policy

PLACE = ("actions", "refund", "thresholds")


@pytest.mark.parametrize(
    "text",
    [
        "# Ours.\n",
        "# Ours.\nactions:\n",
        "actions:\n  refund: {risk: high}  # Ours.\nrules:\n  - {name: 'no', when: 'true', verdict: deny}\n",
        "# Ours.\nactions:\n  refund:\n    thresholds: {deny: 0.9}\n",
    ],
)
def test_an_edit_changes_one_value_and_keeps_the_comments(text):
    edited = with_value(text, PLACE, {"escalate": 0.00001})

    assert "# Ours." in edited
    assert accept_policy(edited).for_action("refund").thresholds.model_dump() == {"escalate": 0.00001, "deny": None}
    assert accept_policy(edited).rules == accept_policy(text).rules


def test_an_edit_does_not_reach_through_an_anchor():
    edited = accept_policy(with_value("actions: {refund: &high {risk: high}, pay: *high}", PLACE, {"deny": 0.5}))

    assert [edited.for_action(name).thresholds.deny for name in ("refund", "pay")] == [0.5, None]
