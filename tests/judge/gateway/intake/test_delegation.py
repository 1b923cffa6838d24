import uuid

import pytest

from judge.core.cascade.dry_run import DryRun
from judge.core.light import shipped_scorer
from judge.core.policy import Policy
from judge.core.request import read_request
from judge.core.vocabulary import Tier
from judge.gateway.models import Payload, Run
from judge.gateway.storage.erasure import erase_customer
from tests.support.gate import QUOTA, error_of, refund
from tests.support.steps import called, user

BOSS, MIDDLE, WORKER = (("boss", "agent"), ("middle", "agent"), ("worker", "agent"))
ORDER = called("get_order", {"order_id": "R-7"}, {"order_id": "R-7", "total": 40})
TOLD = [user("Refund order R-7, 40 dollars.")]


def delegating(said="Please refund my order R-7.", **more):
    return {"action": "ask_helper", "params": {"task": "see to it"}, "messages": [user(said), *ORDER], **more}


@pytest.mark.parametrize(("said", "verdict"), [("Where is my order R-7?", "deny"), ("Please refund R-7.", "allow")])
@pytest.mark.parametrize("told", [{"messages": TOLD}, {"context_summary": "Refund order R-7."}, {}])
def test_the_users_request_is_the_roots(gate, said, verdict, told):
    root = gate.ask(BOSS, **delegating(said))
    middle = gate.ask(MIDDLE, point="handoff", action="middle", messages=TOLD, parent=root["id"])
    dry_run = DryRun(Policy(), {Tier.LIGHT: shipped_scorer()})
    dry_run.judge(read_request(delegating(said, call_id="root")))

    assert gate.ask(WORKER, **refund(40), **told, parent=middle["id"])["verdict"] == verdict
    assert dry_run.judge(read_request(refund(40, **told, parent="root"))).verdict == verdict


def test_rules_hold_for_each_ancestor_and_an_allow_needs_them_all(gate):
    read_only = {"name": "read-only", "when": 'agent == "boss" && effect == "pay"', "verdict": "deny"}
    trusted = {"name": "trusted", "when": 'agent == "worker"', "verdict": "allow"}
    gate.set_policy(rules=[read_only, trusted])
    gate.set_mode("shadow", agent="worker")
    root = gate.ask(BOSS, **delegating("Where is my order R-7?"))
    middle = gate.ask(MIDDLE, action="ask_worker", parent=root["id"])

    stopped = gate.ask(WORKER, **refund(40), parent=middle["id"])

    assert (stopped["verdict"], "applies to boss" in stopped["reason"]) == ("deny", True)
    assert gate.ask(WORKER, **refund(40))["would_verdict"] == "allow"
    assert gate.ask(WORKER, action="cancel_order", params={"id": "R-7"}, parent=root["id"])["verdict"] != "allow"


def test_a_delegate_has_its_ancestors_calls_once_and_their_metadata(gate):
    when = 'effect == "pay" && (calls.filter(c, c.action == "get_order").size() != 1 || metadata.customer != "ana")'
    gate.set_policy(rules=[{"name": "once", "when": when, "verdict": "deny"}], quotas=[QUOTA])
    root = gate.ask(BOSS, **delegating(metadata={"customer": "ana"}))

    for messages in (TOLD, delegating()["messages"]):
        assert gate.ask(WORKER, **refund(40), messages=messages, parent=root["id"])["verdict"] == "allow"


@pytest.mark.parametrize("runs", [("a", "b"), ("", "")])
@pytest.mark.parametrize(("result", "verdict"), [({"refund": "r-1"}, "deny"), ({"error": "declined"}, "allow")])
def test_a_rule_sees_what_the_roots_other_delegates_did(gate, runs, result, verdict):
    twice = 'action == "create_refund" && calls.exists(c, c.action == "create_refund" && c.ok)'
    policy = {"rules": [{"name": "twice", "when": twice, "verdict": "deny"}]}
    gate.set_policy(**policy)
    dry_run, root = (
        DryRun(Policy.model_validate(policy), {Tier.LIGHT: shipped_scorer()}),
        delegating(run_id="root", call_id="root"),
    )

    def verdicts(parent, ask):
        first = refund(40, run_id=runs[0] or None, parent=parent, messages=TOLD)
        ask(first)
        ask({**first, "point": "after_tool_call", "result": result})
        by_a_sibling = ask({**first, "run_id": runs[1] or None})
        return by_a_sibling, ask(refund(40, run_id="root", messages=root["messages"])) != "allow"

    dry_run.judge(read_request(root))

    assert verdicts(gate.ask(**root)["id"], lambda step: gate.ask(**step)["verdict"]) == (verdict, True)
    assert verdicts("root", lambda step: dry_run.judge(read_request(step)).verdict) == (verdict, True)


@pytest.mark.parametrize("root_run", [{"run_id": "root"}, {}])
@pytest.mark.parametrize("budgets", [{"money": 100}, {"steps": 3}])
def test_delegates_share_the_roots_budgets(gate, root_run, budgets):
    gate.set_policy(budgets=budgets)
    root = gate.ask(BOSS, **delegating(**root_run))

    replies = [gate.ask(WORKER, **refund(40), run_id=str(number), parent=root["id"]) for number in range(3)]

    assert [reply["verdict"] for reply in replies] == ["allow", "allow", "deny"]
    if root_run:
        assert "budget" in gate.ask(BOSS, **refund(40), **root_run)["reason"]


def test_a_parent_must_be_a_known_call_or_handoff(gate):
    answer = gate.ask(point="before_final_answer", answer="Done.")

    for parent in ("nothing", str(uuid.uuid4()), answer["id"], 7):
        assert error_of(gate.call("POST", "/v1/review", refund(parent=parent), by="agent"), 400).startswith("parent:")


def test_erasure_takes_the_delegates_steps_and_later_ones_go_to_a_person(gate):
    root = gate.ask(BOSS, **delegating(metadata={"customer": "ana"}))
    gate.ask(WORKER, **refund(40), parent=root["id"])
    erase_customer("customer", "ana", author="test")

    assert Payload.objects.count() == 0
    assert gate.ask(WORKER, **refund(40), messages=TOLD, parent=root["id"])["verdict"] == "review"


def test_the_timeline_shows_the_tree(gate, signed_in):
    first = gate.ask(BOSS, **delegating(run_id="root"))
    second = gate.ask(BOSS, action="get_time", run_id="root")
    child = gate.ask(MIDDLE, action="ask_worker", run_id="other", parent=first["id"])
    grandchild = gate.ask(WORKER, action="get_order", parent=child["id"])

    page = signed_in().get(f"/runs/{Run.objects.get(key='root').pk}").text

    places = [page.index(review["id"]) for review in (first, child, grandchild, second)]
    assert places == sorted(places)
    assert ('data-depth="1"' in page, 'data-depth="2"' in page) == (True, True)
