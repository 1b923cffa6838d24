import json

import pytest
from standardwebhooks import Webhook

from judge.core.errors import BadInput
from judge.core.policy import Policy, destinations
from judge.gateway.inbox.expiry import expire_overdue
from judge.gateway.models.inbox import Delivery, Notice
from judge.gateway.notifications import deliveries, tasks
from tests.support.gate import refund, work
from tests.support.receiver import NEXT_SECRET, SECRET, receiving
from tests.support.steps import user


@pytest.fixture
def listening():
    with receiving() as server:
        yield server


@pytest.fixture
def receiver(gate, listening, monkeypatch, settings):
    """A webhook in the policy. `sweep()` does the workers' part, and returns the verified messages that it brought."""
    server = listening
    settings.PUBLIC_URL = "https://gate.example"
    monkeypatch.setenv("HOOK_SECRET", SECRET)
    monkeypatch.setattr(tasks.deliver, "delay", tasks.deliver)
    gate.set_policy(notifications=server.notifications)

    def sweep():
        before = len(server.got)
        tasks.sweep()
        with monkeypatch.context() as patch:
            patch.setattr("standardwebhooks.webhooks.timedelta", lambda **_: deliveries.PAUSES[-1] * 100)
            return [Webhook(SECRET).verify(body, headers) for headers, body in server.got[before:]]

    server.sweep = sweep
    return server


def test_a_hold_and_its_decision_are_each_told_once_and_signed(gate, receiver):
    review = gate.hold(run_id="r1", call_id="c1", metadata={"thread_id": "t-9"})

    (held,) = receiver.sweep()
    gate.decide(review, "edit", edits={"amount": 400}, note="Half.")
    (decided,) = receiver.sweep()

    assert (held["type"], held["data"]["verdict"], held["data"]["count"]) == ("review.held", "review", 1)
    assert (set(decided), decided["type"]) == ({"type", "timestamp", "data"}, "review.decided")
    assert decided["data"] == {
        "id": review["id"],
        "url": f"https://gate.example/cases/{review['id']}",
        "agent": "agent",
        "action": "create_refund",
        "run_id": "r1",
        "call_id": "c1",
        "verdict": "edit",
        "decision": "retry",
        "reason": "A person approved this call with changed arguments. Half.",
        "edits": {"amount": 400},
        "approval": "open",
        "metadata": {"thread_id": "t-9"},
    }
    assert receiver.sweep() == []


def test_an_expiry_is_told_and_old_notices_are_forgotten(gate, receiver, later):
    gate.hold()
    receiver.sweep()
    later(minutes=16)
    expire_overdue()

    assert [(told["type"], told["data"]["verdict"]) for told in receiver.sweep()] == [("review.expired", "deny")]
    later(hours=2)
    assert (receiver.sweep(), Notice.objects.count()) == ([], 0)


def test_a_models_decision_is_told_unless_it_came_before_the_webhook(gate, receiver):
    for notifications in ({}, receiver.notifications):
        gate.set_policy(notifications=notifications, judges={"light": {"run": "worker"}})
        review = gate.hold(5, messages=[user("Please refund 5 for order R-7.")])
        work()

    (told,) = receiver.sweep()

    assert (told["type"], told["data"]["id"], told["data"]["verdict"]) == ("review.decided", review["id"], "allow")


def test_steps_that_never_waited_are_not_told(gate, receiver):
    gate.ask(**refund(5))
    gate.ask(action="frozen")
    gate.set_mode("shadow")
    gate.ask(**refund(900))

    assert (receiver.sweep(), Notice.objects.count()) == ([], 0)


def test_a_flood_of_holds_is_grouped_and_its_decisions_are_not(gate, receiver, later):
    counts, reviews = [], []
    for _ in range(10):
        reviews.append(gate.hold())
        counts += [told["data"]["count"] for told in receiver.sweep()]
    later(seconds=31)
    (group,) = receiver.sweep()

    assert (counts, group["data"]["count"]) == ([1, 1, 1], 7)
    assert [each["id"] for each in (group["data"], *group["data"]["others"])] == [each["id"] for each in reviews[3:]]
    for review in reviews:
        gate.decide(review, "deny")
    assert [told["data"]["id"] for told in receiver.sweep()] == [review["id"] for review in reviews]


@pytest.mark.parametrize("status", [500, 302])
def test_a_failure_is_tried_again_under_the_same_id(gate, receiver, later, status):
    gate.hold()
    receiver.status = status

    assert [len(receiver.sweep()), len(receiver.sweep())] == [1, 0]
    receiver.status = 204
    later(seconds=3)
    assert len(receiver.sweep()) == 1
    assert len({headers["webhook-id"] for headers, _ in receiver.got}) == 1
    assert not Delivery.objects.exists()


def test_a_delivery_that_the_broker_lost_is_sent_again_and_only_once(gate, receiver, later, monkeypatch):
    gate.hold()
    lost = []
    with monkeypatch.context() as patch:
        patch.setattr(tasks.deliver, "delay", lambda *arguments: lost.append(arguments))
        assert receiver.sweep() == []
    later(seconds=61)

    assert len(receiver.sweep()) == 1
    tasks.deliver(*lost[0])
    assert len(receiver.got) == 1


def test_a_missing_secret_is_named_and_nothing_goes_unsigned(gate, receiver, later, monkeypatch):
    monkeypatch.delenv("HOOK_SECRET")
    gate.hold()

    for pause in [*deliveries.PAUSES, deliveries.PAUSES[0]]:
        assert receiver.sweep() == []
        later(seconds=pause.total_seconds())

    failure = deliveries.latest_failure()
    assert failure.due_at is None
    assert failure.error == "notifications.webhooks[0]: the environment variable HOOK_SECRET is not set for the worker"


def test_an_endpoint_that_is_gone_gets_nothing_until_the_policy_changes(gate, receiver):
    receiver.status = 410
    told = []
    for version in range(3):
        if version == 2:
            gate.set_policy(notifications=receiver.notifications, reviews={"timeout": 60})
        gate.hold()
        told.append(len(receiver.sweep()))

    assert told == [1, 0, 1]


def test_two_secrets_both_sign_while_one_replaces_the_other(gate, receiver, monkeypatch):
    monkeypatch.setenv("HOOK_SECRET", f"{NEXT_SECRET} {SECRET}")
    gate.hold()

    (told,) = receiver.sweep()

    headers, body = receiver.got[0]
    assert Webhook(NEXT_SECRET).verify(body, headers) == told


def test_apprise_gets_a_link_to_the_case_and_no_markup_from_the_agent(gate, receiver, monkeypatch):
    monkeypatch.setenv("CHAT_URL", f"json://{receiver.host}/chat")
    rules = [{"name": "all", "when": "true", "verdict": "review"}]
    gate.set_policy(rules=rules, notifications={"apprise": [{"url_env": "CHAT_URL"}]})
    review = gate.ask(action="pay <!channel> @everyone")
    tasks.sweep()
    gate.decide(review, "deny")
    tasks.sweep()

    (message,) = (json.loads(body) for _, body in receiver.got)
    assert message["title"] == "Held: pay ‹!channel› @ everyone for agent"
    assert message["message"].endswith(f"https://gate.example/cases/{review['id']}")


def test_ops_hear_at_once_of_calls_turned_away_and_then_every_five_minutes(gate, receiver, later):
    receiver.notifications["webhooks"][0]["events"] = ["desk.turned_away"]
    gate.set_policy(notifications=receiver.notifications, reviews={"queue_limit": 1})
    told = []
    for _ in range(5):
        gate.ask(**refund())
        told += receiver.sweep()
    later(minutes=6)
    told += receiver.sweep()

    assert [(each["data"]["count"], each["data"]["reason"]) for each in told] == [
        (count, "the queue is at its limit of 1") for count in (1, 3)
    ]


def test_destinations_lists_every_url_and_variable():
    notifications = {
        "webhooks": [{"url": "https://a.example/hook", "secret_env": "A"}, {"url_env": "B_URL", "secret_env": "B"}],
        "apprise": ["json://c.example", {"url_env": "D"}],
    }

    assert destinations(Policy.model_validate({"notifications": notifications})) == {
        "https://a.example/hook signed with $A",
        "$B_URL signed with $B",
        "json://c.example",
        "$D",
    }


@pytest.mark.parametrize(
    ("notifications", "problem"),
    [
        ({"webhooks": [{"url": "https://a.example"}]}, "secret_env: this key is required"),
        ({"webhooks": [{"url": "https://a.example", "secret_env": "whsec_abcd"}]}, "not the secret itself"),
        ({"webhooks": [{"secret_env": "A"}]}, "give either url, or url_env"),
        ({"apprise": [{"url": "json://a.example", "events": ["held"]}]}, "review.held"),
        ({"apprise": [{"uri": "json://a.example"}]}, "Did you mean url"),
    ],
)
def test_a_wrong_destination_is_refused_by_name(gate, notifications, problem):
    with pytest.raises(BadInput, match=problem):
        gate.set_policy(notifications=notifications)


def test_a_receiver_that_asks_for_a_pause_gets_it(gate, receiver, later):
    receiver.status, receiver.retry_after = 429, "100"
    gate.hold()

    assert len(receiver.sweep()) == 1
    later(seconds=90)
    assert receiver.sweep() == []
    later(seconds=11)
    assert len(receiver.sweep()) == 1
