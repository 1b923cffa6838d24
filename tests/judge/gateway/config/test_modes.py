import pytest

from judge.core.errors import BadInput
from judge.gateway.config.configure import apply_start_options, set_policy
from judge.gateway.config.setup import current_setup
from judge.gateway.selectors import inbox
from tests.support.gate import RULES, refund
from tests.support.steps import tool


def told(review):
    return review["mode"], review["verdict"], review["would_verdict"]


def test_a_new_install_is_in_shadow_mode(db):
    assert current_setup().mode_for("any", "thing") == "shadow"


def test_shadow_allows_at_once_and_never_fills_the_inbox(gate):
    gate.set_mode("shadow")

    held, denied = gate.ask(**refund(), wait=30), gate.ask(action="frozen")

    assert (held["status"], held["decision"], held["would_final"]) == ("decided", "continue", True)
    assert [told(held), told(denied)] == [("shadow", "allow", "review"), ("shadow", "allow", "deny")]
    assert not inbox().exists()
    assert gate.decide(held, "deny").status_code == 409


def test_the_narrowest_setting_wins_and_null_removes_it(gate):
    scopes = [{"agent": "agent"}, {"action": "frozen"}, {"agent": "agent", "action": "frozen"}]
    modes = ["shadow", "enforce", "shadow"]
    for scope, mode in zip(scopes, modes, strict=True):
        gate.set_mode(mode, **scope)
        assert gate.ask(action="frozen")["mode"] == mode
    assert gate.ask(action="frozen", by=("other", "agent"))["mode"] == "enforce"
    for scope, mode in zip(reversed(scopes), ["enforce", "shadow", "enforce"], strict=True):
        gate.set_mode(None, **scope)
        assert gate.ask(action="frozen")["mode"] == mode


def test_a_review_keeps_the_mode_it_arrived_under(gate):
    review = gate.hold()
    gate.set_mode("shadow")

    assert told(gate.read(review)) == ("enforce", "review", "review")


def test_final_answers_start_in_shadow_until_the_policy_says_otherwise(gate):
    answer = {"point": "before_final_answer", "answer": "not JSON", "schema": {"type": "object"}}
    assert told(gate.ask(**answer)) == ("shadow", "allow", "deny")

    gate.set_policy(points={"before_final_answer": {"mode": None}})

    assert told(gate.ask(**answer)) == ("enforce", "deny", "deny")


def test_a_rule_in_shadow_is_counted_while_the_other_checks_stay_enforced(gate):
    gate.set_policy(rules=[RULES[0], {**RULES[1], "mode": "shadow"}, {**RULES[2], "mode": "shadow"}])

    assert told(gate.ask(action="frozen")) == ("enforce", "allow", "deny")
    assert gate.misfires()["frozen"]["rejected"] == 1
    assert told(gate.ask(action="frozen", tools=[tool("frozen", required=["id"])])) == ("enforce", "deny", "deny")
    held = gate.ask(**refund(20000))
    assert told(held) == ("enforce", "review", "deny")
    assert [s["evaluator"] for s in held["signals"] if s["meta"].get("shadowed")] == ["rule:huge-refund"]


def test_an_allow_rule_in_shadow_lets_nothing_through(gate):
    gate.set_policy(rules=[{"name": "trial", "when": "true", "verdict": "allow", "mode": "shadow"}])

    assert told(gate.ask(**refund(40), context_summary="The user asks where R-7 is.")) == ("enforce", "deny", "allow")


def test_an_enforced_rule_acts_alone_in_shadow_mode(gate):
    gate.set_policy(rules=[{**RULES[0], "mode": "enforce"}, *RULES[1:]])
    gate.set_mode("shadow")

    assert told(gate.ask(**refund(20000))) == ("enforce", "review", "deny")
    assert told(gate.ask(action="frozen")) == ("shadow", "allow", "deny")


def test_the_emergency_switch_outranks_everything(gate):
    gate.set_policy(rules=[{**RULES[2], "mode": "enforce"}], points={"before_tool_call": {"mode": "enforce"}})

    gate.ok("PUT", "/v1/emergency", {"on": True})
    assert told(gate.ask(action="frozen")) == ("shadow", "allow", "deny")
    gate.ok("PUT", "/v1/emergency", {"on": False})
    assert told(gate.ask(action="frozen")) == ("enforce", "deny", "deny")


def test_start_options_apply_only_when_they_change(gate):
    def start(mode, timeout):
        apply_start_options(mode=mode, policy_text=timeout and f"reviews: {{timeout: {timeout}}}", url="")
        return current_setup().mode_for(), current_setup().policy.reviews.timeout

    assert start("shadow", 10) == ("shadow", 10)
    gate.set_mode("enforce")
    set_policy("reviews: {timeout: 20}", author="ops")
    assert start("shadow", 10) == start(None, None) == start("shadow", 10) == ("enforce", 20)
    assert start("enforce", 30) == ("enforce", 30)
    assert start("shadow", 30) == ("shadow", 30)


def test_an_empty_file_does_not_wipe_the_rules_but_an_empty_mapping_does(gate):
    with pytest.raises(BadInput, match="is empty"):
        gate.import_policy("\n")
    assert gate.ask(action="frozen")["verdict"] == "deny"

    gate.import_policy("{}")

    assert gate.ask(action="frozen")["verdict"] == "allow"
