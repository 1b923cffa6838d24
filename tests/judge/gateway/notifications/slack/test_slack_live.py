"""The page's example on a real `holdshort serve`."""

import json
import threading

import pytest
import yaml

from tests.support.checkout import blocks
from tests.support.gate import RULES
from tests.support.server import PATIENCE, Server, at_once, eventually
from tests.support.slack import PAGE, VARIABLES, StandIn, buttons, click, signed, words


@pytest.fixture(scope="module")
def workspace():
    with StandIn() as slack:
        slack.add_user("ANA", "ana@example.com")
        slack.add_user("BEN", "ben@example.com")
        yield slack


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("slack"), **VARIABLES) as server:
        server.start("--mode", "enforce")
        for name in ("ana", "ben@example.com"):
            server.run("user", "link", name, "--role", "reviewer")
        yield server


def configure(live, workspace, **changes):
    policy = yaml.safe_load(blocks(PAGE, "yaml")[0])
    policy["notifications"]["slack"] |= {"api_url": workspace.url, **changes}
    live.import_policy(yaml.safe_dump({"rules": RULES, **policy}))


def held(live, workspace):
    review = live.hold()
    return review, buttons(eventually(lambda: workspace.about(review)))


def decide_by_socket(live, workspace):
    review, offered = held(live, workspace)
    envelope = workspace.push(click(offered["Approve"], "ANA"))
    eventually(lambda: envelope in workspace.acknowledged)
    assert live.read(review, "?wait=50")["verdict"] == "allow"
    eventually(lambda: "Approved by ana." in words(workspace.about(review)))


def test_socket_mode_decides_and_outlasts_a_lost_connection(live, workspace):
    configure(live, workspace)
    first = eventually(lambda: workspace.sockets)[0]
    decide_by_socket(live, workspace)

    first.send(json.dumps({"type": "disconnect", "reason": "refresh_requested"}))
    second = eventually(lambda: first not in workspace.sockets and workspace.sockets)[0]
    second.close()
    eventually(lambda: second not in workspace.sockets and workspace.sockets)

    decide_by_socket(live, workspace)
    assert "ok    slack" in live.run("doctor").stdout
    assert "Traceback" not in live.log


def test_socket_mode_follows_the_policy_and_says_why_it_cannot_connect(live, workspace):
    configure(live, workspace, app_token_env="SLACK_BOT_TOKEN")

    live.wait_for("Socket Mode cannot connect: Slack answered apps.connections.open with invalid_auth")
    eventually(lambda: not workspace.sockets)
    assert "fail  slack" in live.run("doctor", status=1).stdout


def test_signed_clicks_are_acknowledged_while_slack_is_slow_and_count_once(live, workspace):
    configure(live, workspace, app_token_env=None, signing_secret_env="SLACK_SIGNING_SECRET")
    review, offered = held(live, workspace)
    answering = threading.Event()
    workspace.before["users.info"] = lambda: answering.wait(PATIENCE)
    first = signed(click(offered["Deny"], "BEN"))

    assert {each.status_code for each in at_once(lambda _: live.send("POST", "/slack/clicks", *first), 5)} == {200}
    eventually(lambda: "users.info" not in workspace.before)
    assert live.read(review)["status"] == "pending"
    at_once(lambda _: live.send("POST", "/slack/clicks", *signed(click(offered["Approve"], "ANA"))), 5)
    answering.set()

    eventually(lambda: len(workspace.ephemeral) == 5 and "Denied by ben@example.com." in words(workspace.about(review)))
    entries = live.ok("GET", "/v1/audit")["results"]
    assert [entry["who"] for entry in entries if entry.get("review") == review["id"]] == ["ben@example.com"]
