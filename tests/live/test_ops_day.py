import json

import pytest
import yaml
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.gate import RULES, refund
from tests.support.identity_provider import IdentityProvider

NO_SMALL = {"name": "no-small", "when": 'action == "create_refund" && params.amount < 10', "verdict": "deny"}
DRAFT = yaml.safe_dump({"rules": [*RULES, NO_SMALL]})


@pytest.fixture(autouse=True)
def agreeing(request):
    if "page" in request.fixturenames:
        request.getfixturevalue("page").on("dialog", lambda dialog: dialog.accept())


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name).first.click()
    page.wait_for_load_state()


def check_access(page):
    """axe, in both schemes, and nothing wider than a phone."""
    page.wait_for_load_state()
    for scheme, width in (("dark", 390), ("light", 1280)):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 800})
        faults = Axe().run(page).response["violations"]
        serious = [fault for fault in faults if fault["impact"] in ("serious", "critical")]
        assert [(fault["id"], fault["nodes"][0]["html"]) for fault in serious] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_an_ops_day(server, page):
    server.start().set_policy()
    page.goto(server.run("user", "link", "olga", "--role", "ops").stdout.strip() + "?next=/modes")
    server.label(server.ask(**refund(5)), "good")
    for amount in (900, 20000):
        assert server.ask(**refund(amount))["verdict"] == "allow"
    page.reload()

    press(page.locator("tr", has_text="create_refund"), "Enforce")
    expect(page.locator(".stat strong")).to_have_text(["1", "0", "1", "1"])
    check_access(page)
    press(page, "Switch to enforce")
    expect(page.get_by_text("Switched create_refund to enforce")).to_be_visible()
    assert server.ask(**refund(20000))["verdict"] == "deny"

    server.hold()
    press(page, "Emergency switch")
    expect(page.locator("#held")).to_contain_text("Calls still held: 1")
    assert server.ask(**refund(20000))["verdict"] == "allow"
    check_access(page)
    press(page, "End the emergency")
    expect(page.locator("#held")).to_have_count(0)

    follow(page, "Policy")
    editor = page.get_by_label("Policy, as YAML")
    editor.fill("rules: []\nbudgetz: {}\n")
    expect(page.locator(".gutter .wrong")).to_have_text("2")
    check_access(page)
    editor.fill(DRAFT)
    page.reload()
    expect(editor).to_have_value(DRAFT)
    page.get_by_label("Note for the history").fill("No small refunds")
    expect(page.get_by_text("The draft is valid")).to_be_visible()
    press(page, "Replay")
    expect(page.get_by_text("The draft stops 1 step that people found good")).to_be_visible()
    check_access(page)

    follow(page, "Edit or save the draft")
    server.set_policy(budgets={"steps": 77})
    press(page, "Save")
    expect(page.get_by_role("region", name="Changed meanwhile")).to_contain_text("steps: 77")
    expect(editor).to_have_value(DRAFT)
    expect(page.get_by_label("Note for the history")).to_have_value("No small refunds")
    editor.fill(f"{DRAFT}# more\n")
    expect(page.get_by_text("it is not saved")).to_be_visible()
    expect(page.get_by_role("region", name="Changed meanwhile")).to_be_visible()
    press(page, "Save over version 3")
    expect(page.get_by_text("Version 4 is in force")).to_be_visible()
    assert server.ask(**refund(5))["verdict"] == "deny"

    follow(page, "Versions")
    check_access(page)
    follow(page, "Version 3")
    check_access(page)
    press(page, "Roll back to this")
    expect(page.get_by_text("in force, as version 5")).to_be_visible()
    assert server.ask(**refund(5))["verdict"] == "allow"

    follow(page, "Editor")
    expect(page.locator("#restored")).to_be_hidden()
    press(page, "Keep 90 days")
    expect(page.get_by_role("region", name="Changes")).to_contain_text("days: 90")
    follow(page, "Audit log")
    page.get_by_label("Kind").select_option("emergency")
    press(page, "Apply")
    expect(page.locator("tbody tr")).to_contain_text(["switch off", "held for a person", "switch on"])
    check_access(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="Export JSON Lines").click()
    by_command = server.run("audit", "export").stdout.splitlines()
    assert download.value.path().read_text().splitlines() == [line for line in by_command if '"emergency"' in line]

    page.goto(f"{server.url}/modes")
    server.ok("PUT", "/v1/emergency", {"on": True})
    expect(page.locator("#held")).to_be_visible()
    assert "Traceback" not in server.log


def test_an_admins_day_with_single_sign_on(server, page):
    with IdentityProvider() as provider:
        provider.person["groups"] = ["gate-admins"]
        server.environment |= provider.variables
        server.start()
        page.goto(f"{server.url}/keys")
        check_access(page)
        follow(page, "Continue with Example ID")
        follow(page, "It is me")

    page.get_by_label("Name").fill("support")
    press(page, "Create key")
    key = {"Authorization": f"Bearer {page.locator('#secret').inner_text()}"}
    assert server.send("POST", "/v1/review", json.dumps(refund()), key).status_code == 200
    check_access(page)
    press(page, "Revoke support")
    expect(page.get_by_text("No keys in force")).to_be_visible()
    assert server.send("POST", "/v1/review", json.dumps(refund()), key).status_code == 401

    follow(page, "Users")
    page.get_by_label("Name", exact=True).fill("admin")
    press(page, "Add user")
    expect(page.get_by_text("already an account named admin")).to_be_visible()
    page.get_by_label("Name", exact=True).fill("rita")
    press(page, "Add user")
    rita = page.context.browser.new_page()
    rita.goto(page.locator("#secret").inner_text())
    check_access(page)
    page.get_by_label("Role of rita", exact=True).select_option("ops")
    press(page, "Save the role of rita")
    expect(page.get_by_text("rita now has the role ops")).to_be_visible()
    assert rita.goto(f"{server.url}/audit").status == 200
    press(page, "Remove rita")
    expect(page.get_by_text("rita is removed")).to_be_visible()
    rita.reload()
    expect(rita.get_by_role("heading", name="Sign in")).to_be_visible()
    assert "Traceback" not in server.log


def test_a_replay_from_a_terminal(server):
    server.start().set_policy()
    reviews = [server.ask(**refund(5)) for _ in range(3)]
    server.label(reviews[0], "good")
    (server.folder / "draft.yaml").write_text(DRAFT)

    told = server.run("policy", "replay", "draft.yaml").stdout
    listed = server.run("policy", "replay", "draft.yaml", "--json").stdout

    assert "Newly stopped: 3 (people said: 0 bad, 1 good, 2 unlabelled)" in told
    assert [json.loads(line)["url"] for line in listed.splitlines()] == [review["url"] for review in reviews[::-1]]
    assert "no-small" not in server.run("policy", "export").stdout
