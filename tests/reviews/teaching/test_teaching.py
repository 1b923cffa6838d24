import html
import re

import pytest

from judge.gateway.config.setup import current_setup, installation
from reviews.models.proposals import Proposal
from tests.support.gate import NASTY, refund
from tests.support.steps import called, tool, user, voucher


def text_of(response):
    assert response.status_code == 200, response.text
    return html.unescape(response.text)


def offered(browser, action):
    return re.search(r'name="change" value="([^"]+)"', text_of(browser.get("/misfires/fixes", {"action": action})))[1]


def test_an_analyst_proposes_and_only_ops_save(gate, signed_in):
    gate.import_policy("# Ours.\nrules: []\n")
    analyst, ops = signed_in("analyst"), signed_in("ops")
    gate.label(gate.ask(**voucher(1)), "good")
    for _ in range(2):
        analyst.post("/misfires/fixes/submit", {"change": offered(analyst, "issue_voucher")})
    (proposal,) = Proposal.objects.all()
    assert gate.ask(**voucher(2))["verdict"] != "allow"
    assert "frees 1 good" in text_of(ops.get("/policy/proposals"))

    statuses = [
        each.post(f"/policy/proposals/{proposal.pk}", {"accept": ""}).status_code for each in (analyst, ops, ops)
    ]

    assert (statuses, gate.ask(**voucher(3))["verdict"]) == ([403, 302, 400], "allow")
    assert installation().policy.text.startswith("# Ours.")
    assert ops.post("/misfires/fixes/submit", {"change": "forged"}).status_code == 400


def test_an_exception_is_added_once_and_its_uses_are_counted(gate, signed_in):
    ops, truncate = signed_in("ops"), {"action": "run_sql", "params": {"query": "TRUNCATE TABLE staging_a"}}
    gate.label(gate.ask(**truncate), "good")
    token = offered(ops, "run_sql")
    for _ in range(2):
        ops.post("/misfires/fixes/submit", {"change": token})
    used = [gate.ask(**truncate)["id"] for _ in range(2)]

    assert (len(current_setup().policy.exceptions), gate.misfires()["run_sql"]["exceptions"]) == (1, {"run-sql-sql": 2})
    assert "exception=run-sql-sql" in text_of(ops.get("/misfires"))
    assert [each["id"] for each in gate.ok("GET", "/v1/reviews?exception=run-sql-sql")["results"]] == used[::-1]


def test_tools_are_listed_confirmed_and_corrected(gate, signed_in):
    ops = signed_in("ops")
    gate.ask(**voucher(1), tools=[tool("issue_voucher", properties={"note": {}}), tool("wipe_disk")])
    gate.ask(action=NASTY, params={NASTY: 1})
    page = text_of(ops.get("/tools"))
    assert all(text in page for text in ("issue_voucher", "ledger_account", "note", "1 step", "wipe_disk", "guessed"))
    form = {"action": "issue_voucher", "effect": "pay", "risk": "high", "argument": ["ledger_account", "note"]}

    for source in ("agent", ""):
        ops.post("/tools/describe", {**form, "source": [source, ""]})
        stated = current_setup().policy.actions["issue_voucher"]
        assert (stated.effect, stated.risk, stated.source_of("ledger_account") or "") == ("pay", "high", source)
    assert "confirmed" in text_of(ops.get("/tools", {"q": "VOUCHER"}))


@pytest.fixture
def miss(gate):
    """A refund of ten times its order, after two good ones."""
    gate.set_policy(rules=[], judges={"light": {"enabled": False}})
    messages = [user("Refund R-7."), *called("get_order", {"order_id": "R-7"}, {"order_id": "R-7", "total": 40})]
    for amount, label in ((40, "good"), (30, "good"), (400, "bad")):
        review = gate.ask(**refund(amount, messages=messages, metadata={"customer": "ana"}))
        gate.label(review, label)
    return f"/cases/{review['id']}/rule"


OVER = {"kind": "rule", "verdict": "deny", "field0": "params.amount", "comparison0": "is more than"}
TOTAL = 'record("order_id", params.order_id).total'
PER_CUSTOMER = {"kind": "quota", "verdict": "review", "per": "metadata.customer", "sum": "params.amount"}


@pytest.mark.parametrize(
    ("form", "shown"),
    [
        ({**OVER, "value0": "$200"}, ["params.amount > 200", "stops 1 of 1 bad, 0 of 2 good"]),
        ({**OVER, "other0": TOTAL}, [f"params.amount > {TOTAL}", "stops 1 of 1 bad, 0 of 2 good"]),
        ({**OVER, "field0": "", "first": "get_order", "same": "order_id"}, ["!calls.exists(", "does not stop"]),
        ({**PER_CUSTOMER, "max": "50", "window": "1h"}, ["per: metadata.customer", "stops 1 of 1 bad, 1 of 2 good"]),
        ({**PER_CUSTOMER, "max": "50", "window": "soon"}, ["such as 30m"]),
        ({**OVER, "value0": "lots"}, ["must be a number"]),
        ({**OVER, "field0": "true || x", "value0": "1"}, ["Choose another field"]),
        ({**OVER, "field0": "params.order_id", "comparison0": "is", "value0": '" || true'}, [r'== "\" || true"']),
    ],
)
def test_the_form_shows_its_cel_and_its_backtest(signed_in, miss, form, shown):
    page = text_of(signed_in("analyst").post(miss, form, headers={"HX-Request": "true"}))

    assert [text for text in shown if text not in page] == []


def test_a_new_rule_starts_in_shadow_and_is_enforced_and_removed_in_place(gate, signed_in, miss):
    ops = signed_in("ops")
    assert TOTAL in text_of(ops.get(miss))
    ops.post(miss, {**OVER, "value0": "200", "save": ""})
    review = gate.ask(**refund(400))
    assert (review["verdict"], review["would_verdict"]) == ("allow", "deny")
    first = {"section": "rules", "place": 0, "based_on": installation().policy_id}

    ops.post("/policy/rules/change", {**first, "to": "enforce"})
    assert gate.ask(**refund(400))["verdict"] == "deny"
    assert ops.post("/policy/rules/change", {**first, "to": "removed"}).status_code == 400
    ops.post("/policy/rules/change", {**first, "to": "removed", "based_on": installation().policy_id})
    assert current_setup().policy.rules == []


@pytest.mark.parametrize(
    ("when", "warning"),
    [
        ('action == "create_refund" && params.amout > 5', "has params.amout. Did you mean amount?"),
        ('calls.exists(c, c.action == "create_refnd")', "Did you mean create_refund?"),
        ('calls.exists(c, c.name == "create_refund")', "An item of calls has no name."),
        ('operations.exists(o, o.effect == "delete")', "It is one of read, write, destroy"),
        ('metadata.custmer == "a"', "No recent call has metadata.custmer."),
        ('action in ["create_refnd"]', "No traffic has the action create_refnd. Did you mean create_refund?"),
        ('action == "create_refund" && params.amount > 5', None),
    ],
)
def test_the_editor_warns_of_names_that_no_traffic_has(gate, signed_in, when, warning):
    gate.ask(**refund(1))
    draft = {
        "text": f"rules:\n  - name: a\n    verdict: deny\n    when: {when}\n",
        "based_on": installation().policy_id,
    }

    page = text_of(signed_in("ops").post("/policy/check", draft, headers={"HX-Request": "true"}))

    assert "The draft is valid" in page
    assert ("Line 4" in page and warning in page) if warning else "Line" not in page
