"""Two approvers, the queue limit and staffed hours."""

from datetime import UTC, datetime, timedelta

import pytest

from judge.core.errors import BadInput
from judge.core.policy.reviews import Reviews
from judge.gateway.models import AuditEvent
from tests.support.gate import RULES, error_of, refund, work

FOUR_EYES = {"name": "four-eyes", "when": "params.amount > 2000", "verdict": "review", "approvers": 2}


@pytest.fixture
def says(gate):
    gate.set_policy(rules=[*RULES, FOUR_EYES])

    def decide(name, review, verdict, **more):
        body = {"verdict": verdict, **more}
        return gate.call("POST", f"/v1/reviews/{review['id']}/decision", body, by=(name, "reviewer"))

    return decide


def test_a_rule_asks_for_two_people_and_both_are_audited(gate, says):
    review = gate.hold(3000)

    first = says("ana", review, "allow", note="Seen the receipt.").json()
    assert (first["status"], first["approval"], first["label"]) == ("pending", None, None)
    assert "a second must agree" in first["reason"]
    assert gate.redeem(review, 3000).status_code == 409

    second = says("ben", review, "allow", note="Agreed.").json()
    assert (second["verdict"], second["reason"]) == ("allow", "Two people approved this. Seen the receipt. Agreed.")
    assert gate.redeem(review, 3000).status_code == 200
    assert list(AuditEvent.objects.filter(kind="decision").order_by("pk").values_list("actor", "summary")) == [
        ("ana", "approved create_refund for agent, as the first of two approvers"),
        ("ben", "approved create_refund for agent, as the second of two approvers"),
    ]
    assert says("ana", gate.hold(900), "allow").json()["verdict"] == "allow"


def test_an_action_asks_for_two_people_whatever_held_it(gate, says):
    gate.set_policy(actions={"create_refund": {"approvers": 2}})

    assert says("ana", gate.hold(900), "allow").json()["status"] == "pending"


def test_a_rule_that_cannot_be_evaluated_still_asks_for_two(gate, says):
    review = gate.ask(action="create_refund", params={})

    assert says("ana", review, "allow").json()["status"] == "pending"


@pytest.mark.parametrize("name", ["ana", "Ana", "ana/laptop", "agent"])
def test_neither_the_same_person_nor_the_asker_is_a_second_approver(gate, says, name):
    review = gate.hold(3000)
    says("ana", review, "allow")

    reply = says(name, review, "allow")

    assert (reply.status_code, reply.json()["error"]["code"]) == (409, "same_approver")
    assert gate.read(review)["status"] == "pending"


@pytest.mark.parametrize("name", ["ana", "ben"])
def test_one_denial_ends_it(gate, says, name):
    review = gate.hold(3000)
    says("ana", review, "allow")

    assert says(name, review, "deny").json()["verdict"] == "deny"
    assert says("cy", review, "allow").status_code == 409


def test_both_must_approve_the_same_arguments(gate, says):
    review = gate.hold(3000)
    says("ana", review, "allow")

    assert says("ben", review, "edit", edits={"amount": 600}).json()["status"] == "pending"
    assert says("cy", review, "edit", edits={"amount": 700}).json()["edits"] is None
    done = says("ana", review, "edit", edits={"amount": 700}).json()

    assert (done["verdict"], done["edits"]) == ("edit", {"amount": 700})


def test_an_edit_into_a_rules_reach_needs_its_two(gate, says):
    assert says("ana", gate.hold(900), "edit", edits={"amount": 5000}).json()["status"] == "pending"


def test_one_approval_of_two_ends_in_denial_at_the_deadline(gate, says, later):
    review = gate.hold(3000)
    says("ana", review, "allow")
    later(minutes=16)

    assert says("ben", review, "allow").status_code == 409
    assert gate.read(review)["verdict"] == "deny"


@pytest.mark.parametrize("edits", [{"memo": "use [secret:ab12cd] here"}, {"headers": ["a", "[secret:ab12cd]"]}])
def test_an_edit_may_not_hand_the_agent_a_masked_secret(gate, edits):
    review = gate.hold()

    assert "holds a masked secret" in error_of(gate.decide(review, "edit", edits=edits), 400)
    assert gate.read(review)["status"] == "pending"


def test_a_full_queue_denies_at_once_and_one_agent_cannot_fill_it(gate):
    gate.set_policy(reviews={"queue_limit": 5})

    flood = [gate.ask(**refund()) for _ in range(6)]
    others = [gate.ask(by=("other", "agent"), **refund()) for _ in range(2)]

    assert [review["verdict"] for review in flood] == ["review"] * 4 + ["deny"] * 2
    assert [review["decision"] for review in others] == ["ask_human", "switch"]
    assert "agent is at its limit of 4" in flood[-1]["reason"]
    assert "the queue is at its limit of 5" in others[-1]["reason"]
    row = gate.misfires()["create_refund"]
    assert (row["rejected"], row["required"]) == (0, 8)
    gate.decide(flood[0], "deny")
    gate.hold()


@pytest.mark.parametrize("run", ["inline", "worker"])
def test_outside_the_staffed_hours_only_held_calls_are_denied(gate, run):
    start, end = (f"{datetime.now(UTC) + timedelta(hours=hours):%H:%M}" for hours in (2, 3))
    gate.set_policy(reviews={"staffed": [{"hours": f"{start}-{end}"}]}, judges={"light": {"run": run}})

    def settled(amount):
        review = gate.ask(**refund(amount))
        work()
        return gate.read(review)

    assert (settled(5)["verdict"], settled(900)["decision"]) == ("allow", "switch")
    gate.set_mode("shadow")
    assert settled(900)["would_verdict"] == "review"


@pytest.mark.parametrize(
    ("utc", "staffed"),
    [
        ("2026-01-05 13:59", False),
        ("2026-01-05 14:00", True),  # Monday, 09:00 in New York
        ("2026-07-06 13:00", True),  # the same in summer time
        ("2026-01-05 22:00", False),
        ("2026-01-09 13:00", True),  # Friday, 22:00 in Tokyo
        ("2026-01-09 12:59", False),
        ("2026-01-09 20:59", True),  # Saturday morning, on Friday's shift
        ("2026-01-09 21:00", False),
        ("2026-01-08 20:00", False),  # Friday morning: Thursday has no shift
    ],
)
def test_shifts_follow_their_time_zone_and_run_overnight(utc, staffed):
    shifts = [
        {"days": ["mon"], "hours": "9:00-17:00", "timezone": "America/New_York"},
        {"days": ["fri"], "hours": "22:00-06:00", "timezone": "Asia/Tokyo"},
    ]

    assert Reviews(staffed=shifts).is_staffed(datetime.fromisoformat(f"{utc}Z")) is staffed


@pytest.mark.parametrize(
    ("policy", "problem"),
    [
        ("reviews: {staffed: [{hours: 9:00}]}", "a start and an end"),
        ("reviews: {staffed: [{hours: 09:00-09:00}]}", "no length"),
        ("reviews: {staffed: [{hours: 09:00-17:00, timezone: Europe/Pariss}]}", "Did you mean Europe/Paris"),
        ("reviews: {staffed: []}", "at least 1"),
        ("reviews: {queue_limit: 2, queue_limit_per_agent: 3}", "must not be above"),
        ("rules: [{name: a, when: 'true', verdict: allow, approvers: 2}]", "whose verdict is review"),
    ],
)
def test_a_wrong_desk_setting_is_refused_with_its_cause(gate, policy, problem):
    with pytest.raises(BadInput, match=problem):
        gate.import_policy(policy)


def test_a_caller_that_asks_its_own_user_keeps_the_case_out_of_the_inbox(gate):
    review = gate.ask(**refund(), metadata={"answered_at": "keyboard"})

    assert (review["verdict"], review["tier"], "large-refund" in review["reason"]) == ("deny", "timeout", True)
    assert gate.ok("GET", "/v1/reviews?status=pending")["results"] == []
    assert (gate.misfires()["create_refund"]["required"], gate.misfires()["create_refund"]["rejected"]) == (1, 0)
