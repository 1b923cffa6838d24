import time

import pytest
from django.test import Client
from django.utils import timezone

from judge.core.vocabulary import Verdict
from judge.gateway.access import accounts
from judge.gateway.inbox import undoing
from judge.gateway.models import AuditEvent, Review
from judge.gateway.models.inbox import Delivery
from judge.gateway.models.slack import SlackClick
from judge.gateway.notifications import tasks
from tests.support.gate import error_of
from tests.support.identity_provider import IdentityProvider
from tests.support.slack import buttons, click, signed, words


def deciders():
    return list(AuditEvent.objects.filter(kind="decision").order_by("pk").values_list("actor", flat=True))


def refusal(slack):
    ((_, text),) = slack.ephemeral
    return text


@pytest.mark.parametrize(("button", "verdict", "label"), [("Approve", "allow", "good"), ("Deny", "deny", "bad")])
def test_a_click_decides_as_the_person(gate, slack, button, verdict, label):
    review, offered = slack.held()

    slack.press(offered[button], "ANA")

    assert (gate.read(review)["verdict"], Review.objects.get().label) == (verdict, label)
    assert (deciders(), slack.ephemeral) == (["ana@example.com"], [])
    assert ("by ana@example.com." in words(slack.about(review)), buttons(slack.about(review))) == (True, {})
    assert gate.redeem(review).status_code == (200 if verdict == "allow" else 409)


def test_a_click_is_acknowledged_without_asking_slack(slack):
    _, offered = slack.held()
    slack.calls.clear()

    assert (slack.send(click(offered["Approve"], "ANA")).status_code, slack.calls) == (200, [])


@pytest.mark.parametrize(
    ("email", "more", "said"),
    [
        ("zed@example.com", {}, "No holdshort account goes with your address, zed@example.com."),
        ("ops@example.com", {}, "needs the role reviewer or admin, and yours is ops"),
        ("gone@example.com", {}, "No holdshort account"),
        ("\u212aim@example.com", {}, "No holdshort account"),
        ("ana@example.com", {"team_id": "T2"}, "Only people of the workspace"),
        ("ana@example.com", {"is_bot": True}, "Only people of the workspace"),
        ("ana@example.com", {"deleted": True}, "Only people of the workspace"),
        ("ana@example.com", {"is_email_confirmed": False}, "no confirmed email address"),
        (None, {}, "users:read.email"),
    ],
)
def test_anyone_else_is_refused_and_told_why(gate, slack, email, more, said):
    for name, role in (("ops", "ops"), ("gone", "reviewer"), ("kim", "reviewer")):
        accounts.create_link_token(f"{name}@example.com", role)
    accounts.remove("gone@example.com", author="test")
    slack.add_user("ZED", email, **more)
    review, offered = slack.held()

    slack.press(offered["Approve"], "ZED")

    assert (gate.read(review)["status"], slack.ephemeral[0][0]) == ("pending", "ZED")
    assert said in refusal(slack)
    assert buttons(slack.about(review)) == offered


@pytest.mark.parametrize(("user", "team"), [("ANA", "T2"), ("NOBODY", "T1")])
def test_another_workspace_and_an_unknown_user_are_refused(slack, user, team):
    slack.press(slack.held()[1]["Approve"], user, team=team)

    assert (deciders(), "Only people of the workspace" in refusal(slack)) == ([], True)


def test_an_admin_says_who_is_who(slack):
    accounts.create_link_token("Cy", "admin")
    slack.configure(people={"Ana@Example.com": "cy", "ben@example.com": "nobody"})
    _, offered = slack.held()

    slack.press(offered["Approve"], "BEN")
    slack.press(offered["Approve"], "ANA")

    assert (deciders(), "No holdshort account" in refusal(slack)) == (["Cy"], True)


@pytest.mark.parametrize(
    ("claims", "decided_by"),
    [
        ({"email": "cy@example.com", "email_verified": True}, ["ada"]),
        ({"email": "cy@example.com"}, []),
        ({"preferred_username": "cy@example.com"}, []),
    ],
    ids=["verified", "unverified", "a name of their own choosing"],
)
def test_single_sign_on_counts_only_with_a_verified_address(slack, monkeypatch, claims, decided_by):
    sign_on(monkeypatch, claims)
    slack.add_user("CY", "CY@example.com")

    slack.press(slack.held()[1]["Approve"], "CY")

    assert deciders() == decided_by


def test_an_address_with_two_accounts_is_refused(slack, monkeypatch):
    sign_on(monkeypatch, {"email": "ana@example.com", "email_verified": True})

    slack.press(slack.held()[1]["Approve"], "ANA")

    assert (deciders(), "Several holdshort accounts" in refusal(slack)) == ([], True)


def sign_on(monkeypatch, claims):
    with IdentityProvider() as provider:
        for name, value in provider.variables.items():
            monkeypatch.setenv(name, value)
        provider.person |= {"groups": ["support"], **claims}
        browser = Client()
        assert browser.get(provider.approve(browser.get("/sign-in/oidc").url)).status_code == 302


def test_two_approvers_are_two_people_and_each_updates_the_message(gate, slack):
    review, offered = slack.held(6000)
    assert "unless two people approve" in words(slack.about(review))

    slack.press(offered["Approve"], "ANA")
    assert "ana@example.com approved. Someone else must agree." in words(slack.about(review))
    slack.press(buttons(slack.about(review))["Approve"], "ANA")
    assert (gate.read(review)["status"], "someone else's" in refusal(slack)) == ("pending", True)
    slack.press(offered["Approve"], "BEN")

    assert "Approved by ana@example.com and ben@example.com." in words(slack.about(review))
    assert gate.read(review)["verdict"] == "allow"


def test_nobody_approves_once_in_the_console_and_again_in_slack(gate, slack, signed_in):
    console = signed_in("reviewer")
    slack.configure(people={"ana@example.com": "reviewer"})
    review, offered = slack.held(6000)

    console.post(f"/cases/{review['id']}/decide", {"verdict": "allow"})
    slack.press(offered["Approve"], "ANA")

    assert (gate.read(review)["status"], deciders()) == ("pending", ["reviewer"])
    assert "You have already approved this, as reviewer." in refusal(slack)


def test_an_edit_that_the_message_never_showed_is_not_decided_from_it(gate, slack):
    review, offered = slack.held(6000)
    gate.decide(review, "edit", edits={"amount": 7000})

    slack.press(offered["Approve"], "ANA")

    assert (deciders(), buttons(slack.about(review))) == (["reviewer"], {})
    assert "changed the arguments" in refusal(slack)


@pytest.mark.parametrize("action", ["approve", "deny"])
def test_a_click_on_a_call_that_was_not_shown_whole_is_refused(slack, action):
    review, _ = slack.held(params={"amount": 900, "note": "x" * 4000})

    slack.press({"action_id": action, "value": review["id"]}, "ANA")

    assert (deciders(), "not shown whole" in refusal(slack)) == ([], True)


def test_a_click_after_the_deadline_is_refused(gate, slack):
    review, offered = slack.held()
    Review.objects.update(deadline=timezone.now())

    slack.press(offered["Approve"], "ANA")

    assert (gate.read(review)["verdict"], "by its deadline" in refusal(slack)) == ("deny", True)


def test_a_replay_does_nothing_even_if_it_would_now_count(slack):
    review, offered = slack.held()
    undoing.decide_soon(Review.objects.get(), Verdict.DENY, author="cy")
    payload = click(offered["Approve"], "ANA")
    slack.send(payload)
    slack.sweep()
    undoing.undo(undoing.undoable("cy").get())

    assert slack.send(payload).status_code == 200
    slack.sweep()

    assert (deciders(), "unless that is undone" in refusal(slack)) == ([], True)
    assert buttons(slack.about(review)) == offered


def test_the_first_click_wins_whichever_worker_is_quicker(gate, slack):
    review, offered = slack.held()
    for button, user in (("Deny", "ANA"), ("Approve", "BEN")):
        slack.send(click(offered[button], user))

    for delivery in Delivery.objects.order_by("-pk"):
        tasks.deliver(delivery.pk, 0)

    assert (gate.read(review)["verdict"], deciders()) == ("deny", ["ana@example.com"])
    assert slack.ephemeral == [
        ("BEN", "Your click did not count. This review is already decided: deny, by ana@example.com.")
    ]


@pytest.mark.parametrize(("seconds", "decided_by", "told"), [(3, ["ana@example.com"], 0), (31, [], 1)])
def test_a_click_outlasts_only_a_short_outage(slack, later, seconds, decided_by, told):
    _, offered = slack.held()
    slack.statuses["users.info"] = 500
    slack.press(offered["Approve"], "ANA")
    assert deciders() == []

    slack.statuses.clear()
    later(seconds=seconds)
    slack.sweep()

    assert (deciders(), len(slack.ephemeral)) == (decided_by, told)


def test_a_refusal_that_no_retry_can_mend_is_told_at_once(slack, signed_in):
    _, offered = slack.held()
    slack.scopes.remove("users:read")

    slack.press(offered["Approve"], "ANA")

    assert ("the app needs users:read" in refusal(slack), "again" in refusal(slack)) == (True, False)
    assert (deciders(), Delivery.objects.count()) == ([], 0)
    assert "the app needs users:read" in signed_in("ops").get("/").text


def test_clicks_are_forgotten(slack, later):
    slack.press(slack.held()[1]["Deny"], "ANA")
    assert SlackClick.objects.count() == 1
    later(hours=25)
    slack.sweep()

    assert SlackClick.objects.count() == 0


@pytest.mark.parametrize(
    "spoil",
    [
        lambda payload: signed(payload, secret="another"),
        lambda payload: signed(payload, at=int(time.time()) - 360),
        lambda payload: signed(payload, at=int(time.time()) + 360),
        lambda payload: signed(payload, at="soon"),
        lambda payload: signed(payload, at="9" * 400),
        lambda payload: (signed(payload)[0].replace("BEN", "ANA"), signed(payload)[1]),
        lambda payload: (b"\xff", signed(payload)[1]),
        lambda payload: (signed(payload)[0], {}),
    ],
    ids=["secret", "stale", "early", "no number", "huge number", "changed", "not text", "unsigned"],
)
def test_a_request_that_slack_did_not_just_sign_is_refused(gate, slack, spoil):
    response = gate.send("POST", "/slack/clicks", *spoil(click(slack.held()[1]["Approve"], "BEN")))

    assert ("X-Slack-Signature" in error_of(response, 403), SlackClick.objects.count()) == (True, 0)


def test_without_a_secret_everything_is_refused(gate, slack, monkeypatch, signed_in):
    payload = click(slack.held()[1]["Approve"], "ANA")
    monkeypatch.setenv("SLACK_SIGNING_SECRET", "")

    assert "not set" in error_of(slack.send(payload, secret=""), 403)
    assert "SLACK_SIGNING_SECRET is not set for the web process" in signed_in("ops").get("/").text
    gate.set_policy()
    assert "signing_secret_env" in error_of(slack.send(payload), 403)
    assert SlackClick.objects.count() == 0


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"actions": None}, "actions: expected an array"),
        ({"actions": [5]}, "actions[]: expected an object"),
        ({"actions": [{"action_id": "approve", "value": "x"}]}, "no such review"),
        ({"user": {"id": 5}}, "user.id: expected a string"),
        ({"team": None}, "team: expected an object"),
    ],
)
def test_a_payload_that_cannot_be_read_names_its_fault(slack, change, said):
    assert said in error_of(slack.send(click(slack.held()[1]["Approve"], "ANA") | change), 400)


def test_broken_json_is_refused_and_other_interactions_are_ignored(slack):
    other_button = click({"action_id": "other", "value": ""}, "ANA")

    assert {slack.send(each).status_code for each in ("{", "[]")} == {400}
    assert {slack.send(each).status_code for each in ({"type": "shortcut"}, other_button)} == {200}
