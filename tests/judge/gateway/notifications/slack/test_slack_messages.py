import json
from datetime import datetime

import pytest

from judge.core.vocabulary import Verdict
from judge.gateway.inbox import undoing
from judge.gateway.inbox.decisions import decide
from judge.gateway.inbox.expiry import expire_overdue
from judge.gateway.models import Review
from judge.gateway.models.inbox import Delivery
from judge.gateway.models.slack import SlackClick, SlackMessage
from judge.gateway.notifications import deliveries, tasks
from judge.gateway.notifications.slack import following
from judge.gateway.storage.erasure import erase_customer
from tests.support.gate import NASTY, refund
from tests.support.slack import StandIn, buttons, texts, words
from tests.support.steps import assistant, user


def stored(review):
    return Review.objects.get(uid=review["id"])


def titles(slack):
    (versions,) = slack.history.values()
    return [version["text"] for version in versions]


def hold_with(slack, **params):
    review = slack.gate.ask(action="create_refund", params={"amount": 900, **params})
    slack.sweep()
    return review


def test_a_held_call_is_posted_once_with_all_that_a_reviewer_needs(slack):
    review, offered = slack.held(messages=[user("Refund 900 for order R-7, please.")])
    slack.sweep()

    (message,) = slack.messages
    assert texts(message["blocks"], "plain_text") == [
        "Held for approval",
        "agent wants to call create_refund",
        "Refund 900 for order R-7, please.",
        'order_id: "R-7"\namount: 900',
        stored(review).grounds,
        "Approve",
        "Deny",
    ]
    assert f"someone approves by <!date^{int(datetime.fromisoformat(review['deadline']).timestamp())}^" in words(
        message
    )
    assert f"<https://gate.example/cases/{review['id']}|Open the case>" in words(message)
    assert (list(offered), slack.calls) == (["Approve", "Deny"], ["chat.postMessage"])


def test_a_yes_is_shown_with_what_it_answers(slack):
    review, _ = slack.held(messages=[user("Order R-7 came broken."), assistant("Refund 900?"), user("yes")])

    assert texts(slack.about(review)["blocks"], "plain_text")[2:5] == ["Order R-7 came broken.", "Refund 900?", "yes"]


@pytest.mark.parametrize("filler", ["Well.", "Well.\u200b " * 400])
def test_all_that_the_user_said_is_shown_or_said_to_be_left_out(slack, filler):
    said = ["hello", filler, "Refund 900 on order R-7, no more."]
    review, offered = slack.held(messages=[*map(user, said), assistant("Shall I go ahead?"), user("yes")])

    shown = words(slack.about(review))
    assert (said[0] in shown, said[2] in shown, list(offered)) == (True, True, ["Approve", "Deny"])
    assert ("left out" in shown) == (filler != "Well.")


@pytest.mark.parametrize(
    ("step", "shown"),
    [
        ({"point": "before_final_answer", "answer": "It is refunded."}, "It is refunded."),
        ({"point": "after_tool_call", "action": "get_order", "result": {"total": 5}}, '{"total": 5}'),
        ({"action": "Bash", "params": {"command": "ls"}, "cwd": "/srv/shop"}, "/srv/shop"),
    ],
)
def test_any_step_is_shown_with_what_is_to_be_decided(gate, slack, step, shown):
    rule = {"name": "all", "when": "true", "verdict": "review", "point": step.get("point", "before_tool_call")}
    enforced = {"before_final_answer": {"mode": "enforce"}}
    gate.set_policy(rules=[rule], points=enforced, notifications={"slack": slack.settings})
    review = gate.ask(**step)
    slack.sweep()

    assert shown in texts(slack.about(review)["blocks"], "plain_text")


def test_steps_that_never_wait_are_not_posted(gate, slack):
    gate.ask(**refund(5))
    gate.set_mode("shadow")
    gate.ask(**refund(900))
    slack.sweep()

    assert slack.calls == []


def test_secrets_are_masked(slack):
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
    review, _ = slack.held(params={"amount": 900, "token": token}, messages=[user(f"Refund 900 with {token}")])

    assert token not in json.dumps(slack.messages)
    assert words(slack.about(review)).count("[secret:") >= 2


def test_an_agents_text_stays_text(gate, slack):
    markup = "<!channel> <@U1> *bold* :tada: <https://example.org|Open the case>"
    gate.set_policy(
        rules=[{"name": "all", "when": "true", "verdict": "review"}], notifications={"slack": slack.settings}
    )
    gate.ask(action=markup, params={markup: markup}, messages=[user(markup)])
    slack.sweep()

    (message,) = slack.messages
    assert sum(text.count(markup) for text in texts(message["blocks"], "plain_text")) == 4
    assert "channel" not in " ".join([message["text"], *texts(message["blocks"], "mrkdwn")])
    sent = json.dumps(message)
    assert sent.count('"plain_text"') == sent.count('"emoji": false')
    assert (message["unfurl_links"], message["unfurl_media"]) == (False, False)


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        ("a\u202eb\u200bc\u3164\U000e0041", r'"a\u202eb\u200bc\u3164\udb40\udc41"'),
        ("5\namount: 5", r'"5\namount: 5"'),
        ("a && b &gt; c", r'"a && b \u0026gt; c"'),
        (NASTY, '"a\\u0000b\\ud800c\ufdd00041"'),
    ],
    ids=["invisible", "line break", "entity", "unstorable"],
)
def test_an_argument_cannot_look_like_another(slack, value, shown):
    review = hold_with(slack, note=value)

    assert f"amount: 900\nnote: {shown}" in texts(slack.about(review)["blocks"])
    assert json.loads(shown) == value


@pytest.mark.parametrize(("length", "offered"), [(2980, ["Approve", "Deny"]), (2981, [])])
def test_buttons_come_only_with_the_whole_call(slack, length, offered):
    message = slack.about(hold_with(slack, note="x" * length))

    assert (list(buttons(message)), "xxx" in words(message)) == (offered, bool(offered))
    assert slack.calls == ["chat.postMessage"]


@pytest.mark.parametrize(
    "step",
    [
        {"messages": [user("Refund 900 for R-7. " * 200)]},
        {"params": {"amount": 900, "note": "\u200b" * 600}},
        {"truncated": True},
    ],
    ids=["the request", "once it is spelled out", "cut by its sender"],
)
def test_what_is_too_long_offers_only_the_link(slack, step):
    review, offered = slack.held(**step)

    assert (offered, "too long to show whole" in words(slack.about(review))) == ({}, True)


def test_a_message_that_slack_finds_too_long_falls_back_to_the_link(gate, slack):
    slack.longest_message = 1000
    review = hold_with(slack, note="x" * 2000)
    assert buttons(slack.about(review)) == {}

    gate.decide(review, "deny")
    slack.sweep()

    assert slack.calls == ["chat.postMessage", "chat.postMessage", "chat.update"]


@pytest.mark.parametrize(
    ("verdict", "more", "said"),
    [
        ("allow", {}, "Approved by reviewer."),
        ("deny", {}, "Denied by reviewer."),
        ("edit", {"edits": {"amount": 400}}, "Approved by reviewer, with changed arguments."),
    ],
)
def test_a_decision_made_elsewhere_takes_the_buttons_away(gate, slack, verdict, more, said):
    review, _ = slack.held()
    gate.decide(review, verdict, **more)
    slack.sweep()

    (message,) = slack.messages
    assert (buttons(message), said in words(message), "Denied unless" in words(message)) == ({}, True, False)


def test_a_bulk_decision_in_the_console_updates_each_message(slack, signed_in):
    reviews = [slack.held(amount)[0] for amount in (900, 901)]

    signed_in("reviewer").post("/inbox/bulk", {"verdict": "deny", "id": [review["id"] for review in reviews]})
    slack.sweep()

    assert [message["text"] for message in slack.messages] == ["Denied", "Denied"]


def test_an_undo_brings_the_buttons_back(slack, later):
    review, _ = slack.held()
    undoing.decide_soon(stored(review), Verdict.DENY, author="cy")
    slack.sweep()
    assert buttons(slack.about(review)) == {}
    undoing.undo(undoing.undoable("cy").get())
    slack.sweep()
    assert list(buttons(slack.about(review))) == ["Approve", "Deny"]

    undoing.decide_soon(stored(review), Verdict.ALLOW, author="cy")
    later(seconds=6)
    expire_overdue()
    slack.sweep()

    assert titles(slack) == ["Held for approval", "Being decided", "Held for approval", "Approved"]


def test_expiry_updates_the_message_and_ends_the_following(slack, later):
    slack.held()
    later(minutes=16)
    expire_overdue()
    slack.sweep()

    assert (titles(slack), buttons(slack.messages[0])) == (["Held for approval", "Expired"], {})
    assert not SlackMessage.objects.get().is_followed


@pytest.mark.parametrize("is_approved", [False, True])
def test_a_withdrawal_updates_the_message(gate, slack, is_approved):
    review, offered = slack.held()
    if is_approved:
        slack.press(offered["Approve"], "ANA")
    gate.ok("POST", f"/v1/reviews/{review['id']}/withdraw", by="agent")
    slack.sweep()

    assert titles(slack) == ["Held for approval", *["Approved"] * is_approved, "Withdrawn"]


@pytest.mark.parametrize(("is_spent", "title"), [(True, "Approved"), (False, "Approved, but never used")])
def test_an_approval_that_lapses_says_so(gate, slack, later, is_spent, title):
    review, offered = slack.held()
    slack.press(offered["Approve"], "ANA")
    if is_spent:
        gate.redeem(review)
    later(minutes=16)
    slack.sweep()

    assert titles(slack)[-1] == title


def test_a_decision_during_the_first_post_follows_it(gate, slack, monkeypatch):
    from slack_sdk.web import WebClient

    review, post = gate.hold(), WebClient.chat_postMessage

    def overtaken(client, **message):
        decide(stored(review), Verdict.DENY, author="cy")
        tasks.sweep()
        return post(client, **message)

    monkeypatch.setattr(WebClient, "chat_postMessage", overtaken)
    slack.sweep()

    assert (slack.calls, titles(slack)) == (["chat.postMessage", "chat.update"], ["Held for approval", "Denied"])


def test_a_retried_update_says_how_things_stand_by_then(gate, slack, later):
    review, offered = slack.held(6000)
    slack.statuses["chat.update"] = 500
    slack.press(offered["Approve"], "ANA")
    gate.decide(review, "deny")
    slack.statuses.clear()
    later(seconds=3)
    slack.sweep()

    assert titles(slack) == ["Held for approval", "Denied"]


def test_a_call_that_ended_during_an_outage_is_not_posted(gate, slack, later):
    slack.statuses["chat.postMessage"] = 500
    ended, waiting = gate.hold(), gate.hold(901)
    slack.sweep()
    gate.decide(ended, "deny")
    slack.statuses.clear()
    later(seconds=3)
    slack.sweep()

    assert (slack.messages, Delivery.objects.count()) == ([slack.about(waiting)], 0)


def test_a_message_that_was_deleted_is_no_failure(gate, slack):
    review, _ = slack.held()
    slack.history.clear()
    gate.decide(review, "deny")
    slack.sweep()

    assert (slack.calls, Delivery.objects.count()) == (["chat.postMessage", "chat.update"], 0)


def test_a_message_is_updated_where_it_was_posted(gate, slack):
    review, _ = slack.held()
    slack.configure(channel="C2")
    gate.decide(review, "deny")
    slack.sweep()

    assert titles(slack) == ["Held for approval", "Denied"]


def test_a_rate_limit_is_heeded_and_costs_no_tries(gate, slack, later):
    slack.statuses["chat.postMessage"] = 429
    review = gate.hold()
    for _ in range(2 * 12):
        slack.sweep()
        later(seconds=4)
    assert (len(slack.calls), deliveries.latest_failure()) == (12, None)
    slack.statuses.clear()
    slack.sweep()

    assert slack.messages == [slack.about(review)]


def test_a_rate_limit_that_lasts_is_shown_to_ops(gate, slack, later):
    slack.statuses["chat.postMessage"] = 429
    gate.hold()
    for minutes in (11, 1, 1, 1):
        slack.sweep()
        later(minutes=minutes)

    assert "ratelimited" in deliveries.latest_failure().error


def test_a_burst_takes_turns_and_every_call_gets_its_buttons(gate, slack, later):
    reviews = [gate.hold(600 + number) for number in range(14)]
    slack.sweep()
    assert len(slack.messages) == following.BURST
    later(seconds=11)
    slack.sweep()

    assert [buttons(message)["Deny"]["value"] for message in slack.messages] == [review["id"] for review in reviews]


def test_a_flood_is_pointed_to_in_one_message(gate, slack, later):
    for number in range(45):
        gate.hold(600 + number)
    slack.sweep()
    later(seconds=31)
    slack.sweep()

    (pointer,) = [message for message in slack.messages if not buttons(message)]
    assert (len(slack.messages), pointer["text"]) == (11, "35 more calls are held")
    assert "<https://gate.example/|Open the inbox>" in words(pointer)
    assert list(slack.held()[1]) == ["Approve", "Deny"]


def test_old_updates_go_a_few_at_a_time_and_after_a_new_call(gate, slack, monkeypatch):
    for review in [slack.held(600 + number)[0] for number in range(5)]:
        gate.decide(review, "deny")
    monkeypatch.setattr(following, "MOST_UNDER_WAY", 2)
    gate.hold()
    slack.calls.clear()
    tasks.sweep()
    assert slack.calls == ["chat.postMessage", "chat.update", "chat.update"]
    slack.sweep()

    assert [message["text"] for message in slack.messages] == [*["Denied"] * 5, "Held for approval"]


@pytest.mark.parametrize("is_decided", [False, True])
def test_erasure_takes_the_call_out_of_slack_and_finds_none_of_it_here(slack, is_decided):
    review, offered = slack.held(metadata={"customer": "c-1"}, messages=[user("Refund 900 for order R-7.")])
    if is_decided:
        slack.press(offered["Deny"], "ANA")
        slack.sweep()
    assert "R-7" not in str([list(table.objects.values()) for table in (SlackMessage, SlackClick, Delivery)])

    erase_customer("customer", "c-1", author="test")
    slack.sweep()

    assert ("R-7" in words(slack.about(review)), "has been erased" in words(slack.about(review))) == (False, True)
    assert (titles(slack)[-1], "in time" in words(slack.about(review))) == ("Denied" if is_decided else "Closed", False)


def test_the_stand_in_refuses_what_block_kit_would():
    section = {"type": "section", "text": {"type": "plain_text", "text": "x" * 3001}}
    with StandIn() as slack:
        answer = slack.answer("chat.postMessage", "Bearer xoxb-dummy", {"blocks": [section]})

    assert answer["error"] == "invalid_blocks"
