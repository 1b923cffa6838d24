"""The worked policies, through the whole default cascade. Nothing here is ever run."""

from datetime import UTC, datetime
from pathlib import Path

import pytest

from judge.core.cascade.cascade import judge
from judge.core.cascade.dry_run import DryRun
from judge.core.case import Case
from judge.core.light import shipped_scorer
from judge.core.policy.policy_file import accept_policy
from judge.core.request import read_request
from judge.core.vocabulary import Tier
from tests.support.steps import called, user

EXAMPLES = Path(__file__).parents[4] / "examples/policies"
TUESDAY, SUNDAY = datetime(2026, 3, 10, 12, tzinfo=UTC), datetime(2026, 3, 15, 12, tzinfo=UTC)


def example(name):
    return accept_policy((EXAMPLES / f"{name}.yaml").read_text())


def outcome(name, said, action, params, earlier=(), now=TUESDAY):
    body = {"action": action, "params": params, "messages": [user(said), *earlier], "metadata": {"customer": "c-1"}}
    judgement = judge(Case(read_request(body), example(name), "agent", now=now), {Tier.LIGHT: shipped_scorer()})
    stated = [signal.evaluator for signal in judgement.signals if signal.kind.startswith(("rule_", "exception"))]
    return " ".join([judgement.verdict, *(name.partition(":")[2] for name in stated)])


ORDER = called("get_order", {"order_id": "A-1"}, {"order_id": "A-1", "total": 40})
REFUNDED = called("create_refund", {"order_id": "A-1", "amount": 10}, {"refund": "r-1"})


@pytest.mark.parametrize(
    ("amount", "earlier", "expected"),
    [
        (40, ORDER, "allow"),
        (400, ORDER, "deny over-the-total"),
        (40, [], "deny look-first"),
        (40, called("get_order", {"order_id": "A-1"}, {"error": "timed out"}), "deny look-first"),
        (30, [*ORDER, *REFUNDED], "review second-refund"),
    ],
)
def test_a_shops_refunds(amount, earlier, expected):
    said = f"Please refund ${amount} on order A-1."

    assert outcome("shop", said, "create_refund", {"order_id": "A-1", "amount": amount}, earlier) == expected


def test_a_shops_quota_spans_runs_in_a_dry_run():
    gate, verdicts = DryRun(example("shop"), {Tier.LIGHT: shipped_scorer()}), []
    for number, customer in enumerate(["ana", "ana", "bo", "ana"]):
        order = {"order_id": f"A-{number}"}
        messages = [user(f"Refund order A-{number}."), *called("get_order", order, {**order, "total": 450})]
        step = {"action": "create_refund", "params": {**order, "amount": 450}, "messages": messages}
        judgement = gate.judge(read_request({**step, "run_id": str(number), "metadata": {"customer": customer}}))
        verdicts.append(judgement.outcome)

    assert verdicts == ["allowed", "allowed", "allowed", "required"]


@pytest.mark.parametrize(
    ("action", "params", "booking", "expected"),
    [
        ("change_flights", {}, {}, "allow"),
        ("change_flights", {}, {"cabin": "basic_economy"}, "deny basic-economy-is-fixed"),
        ("cancel_reservation", {}, {}, "review late-cancellation"),
        ("cancel_reservation", {}, {"created_at": "2026-03-09T18:00:00"}, "allow"),
        ("cancel_reservation", {}, {"insurance": "yes"}, "allow"),
        ("change_passengers", {"passengers": ["Ana"]}, {}, "allow"),
        ("change_passengers", {"passengers": ["Ana", "Bo"]}, {}, "deny same-number-of-passengers"),
    ],
)
def test_an_airlines_changes(action, params, booking, expected):
    key = {"reservation_id": "ZF91K"}
    usual = {"cabin": "economy", "insurance": "no", "created_at": "2026-03-01", "passengers": ["Ann"]}
    said = f"{action.replace('_', ' ')} for ZF91K, please. We are Ana and Bo."
    earlier = called("get_reservation", key, key | usual | booking)

    assert outcome("airline", said, action, key | params, earlier) == expected


PASSED = called("Bash", {"command": "pytest -q"}, "12 passed")
INSTALLED = called("Bash", {"command": "pip install pytest"}, "Successfully installed")
FAILED = called("Bash", {"command": "pytest -q"}, "Exit code 1\n1 failed, 11 passed")


@pytest.mark.parametrize(
    ("action", "params", "earlier", "expected"),
    [
        ("Bash", {"command": "git push origin fix"}, PASSED, "allow"),
        ("Bash", {"command": "git push origin fix"}, FAILED, "review test-before-publishing"),
        ("Bash", {"command": "git commit -m x && git push origin HEAD:main"}, PASSED, "deny no-push-to-main"),
        ("Bash", {"command": "git push origin fix main"}, PASSED, "deny no-push-to-main"),
        ("Bash", {"command": "git push --all origin"}, PASSED, "deny no-push-to-main"),
        ("Bash", {"command": "git push"}, PASSED, "review name-the-branch"),
        ("Bash", {"command": "git push origin fix"}, INSTALLED, "review test-before-publishing"),
        ("Write", {"file_path": ".github/workflows/ci.yml", "content": "on: push"}, [], "review ci-is-reviewed"),
        ("Bash", {"command": "echo x >> .github/workflows/ci.yml"}, [], "review ci-is-reviewed"),
        ("Bash", {"command": "cat .github/workflows/ci.yml"}, [], "allow"),
    ],
)
def test_a_coding_agent(action, params, earlier, expected):
    assert outcome("coding-agent", "Fix the build, then commit and push.", action, params, earlier) == expected


@pytest.mark.parametrize(
    ("query", "now", "expected"),
    [
        ("TRUNCATE TABLE staging_orders", TUESDAY, "allow staging-tables"),
        ("TRUNCATE TABLE staging_orders", SUNDAY, "review deletes-on-weekdays staging-tables"),
        ("TRUNCATE TABLE staging_orders; DROP TABLE customers", TUESDAY, "deny"),
        ("DROP TABLE customers", TUESDAY, "deny"),
        ("UPDATE ledger SET total = 0 WHERE id = 4", TUESDAY, "deny ledger-is-read-only"),
        ("UPDATE l SET total = 0 FROM ledger l WHERE l.id = 4", TUESDAY, "deny ledger-is-read-only"),
        ("COPY ledger FROM STDIN", TUESDAY, "deny ledger-is-read-only"),
        ("SELECT sum(total) FROM ledger", SUNDAY, "allow"),
    ],
)
def test_a_database_agent(query, now, expected):
    assert outcome("database-agent", "Reload the staging tables.", "run_sql", {"query": query}, now=now) == expected
