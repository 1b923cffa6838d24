import html
import re
from datetime import timedelta

import pytest
from django.template.loader import render_to_string
from django.utils import timezone

from judge.core.errors import BadInput
from judge.core.policy import Policy
from judge.core.policy.policy_file import accept_policy
from judge.gateway.access.roles import Forbidden
from judge.gateway.config.admin_only_keys import check_admin_only_keys
from judge.gateway.config.setup import current_setup
from judge.gateway.models.inbox import Delivery
from judge.gateway.models.slack import SlackClick
from judge.gateway.notifications.slack import checkup
from tests.support.server import free_port

SETTINGS = {"channel": "C1", "bot_token_env": "BOT", "app_token_env": "APP"}


def faults():
    return checkup.faults(current_setup().policy.notifications.slack)


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ("channel: '#reviews', bot_token_env: B, app_token_env: A", "the channel's ID"),
        ("channel: C1, bot_token_env: B", "no click can arrive"),
        ("channel: C1, bot_token_env: xoxb-dummy, app_token_env: A", "bot_token_env"),
        (f"channel: C1, bot_token_env: B, signing_secret_env: {'ab12' * 8}", "not the secret itself"),
    ],
)
def test_settings_that_cannot_work_are_refused(settings, said):
    with pytest.raises(BadInput, match=said):
        accept_policy(f"notifications: {{slack: {{{settings}}}}}")


@pytest.mark.parametrize(
    "change",
    [{"channel": "C2"}, {"bot_token_env": "HOME"}, {"api_url": "http://127.0.0.1:1/"}, {"people": {"a@b.c": "admin"}}],
)
def test_only_an_admin_may_change_them(change):
    before, after = (Policy.model_validate({"notifications": {"slack": SETTINGS | each}}) for each in ({}, change))

    check_admin_only_keys(before, after, by="admin")
    check_admin_only_keys(before, before.model_copy(deep=True), by="ops")
    with pytest.raises(Forbidden, match=r"notifications\.slack"):
        check_admin_only_keys(before, after, by="ops")


@pytest.mark.parametrize(
    ("spoil", "in_the_console", "in_doctor"),
    [
        (lambda slack, patch: patch.delenv("SLACK_BOT_TOKEN"), "SLACK_BOT_TOKEN is not set", "SLACK_BOT_TOKEN is not"),
        (lambda slack, patch: patch.setenv("SLACK_BOT_TOKEN", "xoxb-old"), "the token is wrong", "invalid_auth"),
        (lambda slack, patch: patch.setenv("SLACK_BOT_TOKEN", "“xoxb-1”"), "more than a token", "more than a token"),
        (lambda slack, patch: setattr(slack, "is_member", False), "invite the app", "has not been invited"),
        (lambda slack, patch: slack.scopes.remove("chat:write"), "needs chat:write", "needs chat:write"),
        (lambda slack, patch: slack.configure(channel="C2"), "channel_not_found", "channel_not_found"),
        (
            lambda slack, patch: slack.configure(api_url=f"http://127.0.0.1:{free_port()}/"),
            "could not be reached",
            "could not be reached",
        ),
    ],
    ids=["variable", "token", "quoted token", "invitation", "scope", "channel", "address"],
)
def test_ops_see_why_nothing_is_posted(gate, slack, monkeypatch, later, signed_in, spoil, in_the_console, in_doctor):
    assert faults() == []
    spoil(slack, monkeypatch)
    gate.hold()
    for _ in range(3):
        slack.sweep()
        later(seconds=11)

    page = signed_in("ops").get("/").text
    assert (in_the_console in page, "xoxb" in page) == (True, False)
    assert in_doctor in faults()[0]


def test_ops_see_why_clicks_do_not_count_until_one_does(slack, signed_in):
    slack.scopes.remove("users:read")
    _, offered = slack.held()
    slack.press(offered["Approve"], "ANA")
    SlackClick.objects.update(created_at=timezone.now() - timedelta(seconds=31))
    Delivery.objects.update(due_at=timezone.now())
    slack.sweep()

    assert "users.info with missing_scope (the app needs users:read)" in signed_in("ops").get("/").text
    assert "missing_scope" not in signed_in("reviewer").get("/").text
    slack.scopes.append("users:read")
    slack.press(offered["Approve"], "ANA")
    assert "missing_scope" not in signed_in("ops").get("/").text


def test_doctor_finds_what_would_only_stop_clicks(slack, monkeypatch):
    slack.scopes.remove("users:read.email")
    monkeypatch.delenv("SLACK_SIGNING_SECRET")
    slack.configure(app_token_env="SLACK_BOT_TOKEN", people={"cy@example.com": "cy"})

    causes = ("users:read.email", "SLACK_SIGNING_SECRET", "apps.connections.open with invalid_auth", "people: cy")
    assert [cause in fault for cause, fault in zip(causes, faults(), strict=True)] == [True] * 4
    assert slack.messages == []


def test_the_connect_pages_snippet_is_a_policy():
    fragment = render_to_string("access/connect/slack.html", {"base_url": "https://gate.example"})

    assert accept_policy(html.unescape(re.search(r"<pre.*?>(.*)</pre>", fragment, re.DOTALL)[1])).notifications.slack
    assert "https://gate.example/slack/clicks" in fragment
