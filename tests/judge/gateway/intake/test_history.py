"""Rules over the run give one answer from messages and from stored steps, live and in a dry run."""

import pytest

from holdshort_client.fitting import fitted
from judge.core.cascade.dry_run import DryRun
from judge.core.policy import Policy
from judge.core.request import read_request
from judge.gateway.intake.past_steps import StoredMemory
from judge.gateway.storage.erasure import erase_customer
from tests.support.steps import called, user

LOOK_FIRST = '!calls.exists(c, c.action == "get_order" && c.ok && c.params.order_id == params.order_id)'
OVER_TOTAL = 'params.amount > record("order_id", params.order_id).total'
TWICE = 'calls.exists(c, c.action == "refund" && c.ok)'
REFUND = {"action": "refund", "params": {"order_id": "7", "amount": 50}}
LOOKED = ("get_order", {"order_id": "7"}, {"orders": [{"order_id": 7, "total": "40"}]})
PAGES = [("read_page", {"page": page}, f"Page {page}") for page in range(70)]


def denying(when):
    rule = {"name": "ours", "when": f'action == "refund" && {when}', "verdict": "deny"}
    return {"rules": [rule], "judges": {"light": {"enabled": False}}}


def as_messages(earlier):
    return [user("Help me."), *(message for call in earlier for message in called(*call))]


def as_steps(earlier, **more):
    for action, params, result in earlier:
        yield {"action": action, "params": params, "run_id": "r", **more}
        yield {"action": action, "params": params, "run_id": "r", "point": "after_tool_call", "result": result, **more}


@pytest.mark.parametrize("source", ["messages", "steps"])
@pytest.mark.parametrize(
    ("when", "earlier", "verdict"),
    [
        (LOOK_FIRST, [], "deny"),
        (LOOK_FIRST, [LOOKED], "allow"),
        (LOOK_FIRST, [LOOKED, *PAGES], "allow"),
        (LOOK_FIRST, [("get_order", {"order_id": "7"}, {"error": "down"})], "deny"),
        (LOOK_FIRST, [("get_order", {"order_id": "8"}, {"order_id": "8"})], "deny"),
        (OVER_TOTAL, [LOOKED], "deny"),
        (OVER_TOTAL, [LOOKED, ("reprice", {"id": 7}, {"order_id": "7", "total": 60})], "allow"),
        (OVER_TOTAL, [], "review"),
        (
            'size(calls) == 2 && calls[0].result.orders[0].total == 40 && calls[1].result == "Page 0"',
            [LOOKED, PAGES[0]],
            "deny",
        ),
    ],
)
def test_one_answer_everywhere(gate, source, when, earlier, verdict):
    steps = [{**REFUND, "messages": as_messages(earlier)}]
    if source == "steps":
        steps = [*as_steps(earlier), {**REFUND, "run_id": "r"}]
    gate.set_policy(**denying(when))
    dry_run = DryRun(Policy.model_validate(denying(when)), {})

    assert [gate.ask(**step)["verdict"] for step in steps][-1] == verdict
    assert [dry_run.judge(read_request(step)).verdict for step in steps][-1] == verdict


def test_the_call_being_judged_is_not_an_earlier_one_and_nor_is_a_refused_one(gate):
    gate.set_policy(**denying('calls.exists(c, c.action == "refund")'))
    refused = called("refund", {"amount": 9}, "The call to refund was not run. The rule x forbids this.")

    assert gate.ask(**REFUND, messages=[*refused, called(*REFUND.values(), "")[0]])["verdict"] == "allow"


def test_a_call_whose_result_is_unknown_lets_nothing_through(gate):
    gate.set_policy(**denying(TWICE))

    assert [gate.ask(action="refund", params={"amount": n}, run_id="r")["verdict"] for n in (1, 2)] == [
        "allow",
        "review",
    ]


@pytest.mark.parametrize("when", [LOOK_FIRST, OVER_TOTAL, TWICE, "size(calls) > 5"])
def test_erased_history_makes_a_rule_unevaluable(gate, when):
    gate.set_policy(**denying(when))
    for step in as_steps([LOOKED], metadata={"customer": "c"}):
        gate.ask(**step)
    erase_customer("customer", "c", author="test")

    review = gate.ask(**REFUND, run_id="r", context_summary="Refund it.")

    assert (review["verdict"], "trimmed or erased" in review["reason"]) == ("review", True)


def test_what_is_left_of_an_erased_run_can_still_answer(gate):
    gate.set_policy(**denying(LOOK_FIRST))
    gate.ask(action="read_page", run_id="r", metadata={"customer": "c"})
    erase_customer("customer", "c", author="test")
    for step in as_steps([LOOKED]):
        gate.ask(**step)

    assert gate.ask(**REFUND, run_id="r")["verdict"] == "allow"


def test_calls_that_an_agent_dropped_from_its_messages_are_read_from_the_run(gate):
    gate.set_policy(**denying(TWICE))
    for step in as_steps([("refund", {"amount": 1}, "done")]):
        gate.ask(**step)

    assert gate.ask(**REFUND, run_id="r", messages=as_messages([]))["verdict"] == "deny"


@pytest.mark.parametrize("when", [LOOK_FIRST, OVER_TOTAL, TWICE])
def test_history_that_was_trimmed_to_fit_makes_a_rule_unevaluable(gate, when):
    gate.set_policy(**denying(when))
    long_run = [LOOKED, *(("read_page", {"page": page}, "x" * 1900) for page in range(1300))]

    for messages in (fitted({"messages": as_messages(long_run)})["messages"], as_messages([LOOKED])[2:]):
        assert gate.ask(**REFUND, messages=messages)["verdict"] == "review"


def test_only_a_step_that_a_rule_could_match_reads_the_run(gate, monkeypatch):
    gate.set_policy(**denying(LOOK_FIRST))
    monkeypatch.setattr(StoredMemory, "calls_made", None)

    assert gate.ask(action="get_order", run_id="r", messages=as_messages([]))["verdict"] == "allow"
    assert gate.ask(**REFUND, run_id="r", messages=as_messages([]))["verdict"] == "review"
