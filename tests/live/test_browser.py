import json

from playwright.sync_api import expect

from tests.gate import refund


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_the_demo_from_the_held_refund_to_the_agent_going_on(server, page):
    server.start("--demo")
    page.goto(server.wait_for(r"http\S+/sign-in/\S+")[0])

    case = page.locator("article")
    for shown in ("cracked boiler", "create_refund", "1249", "large-refund"):
        expect(case).to_contain_text(shown)
    server.wait_for(r"create_refund\(order_id='K-48215'.*\ngate   deny: .*\nagent  get_shipment")
    assert "refunded" not in server.log

    button(page, "Approve").click()

    expect(page.get_by_text("Nothing is waiting")).to_be_visible()
    server.wait_for(r"I have refunded \$1,249.00")

    page.get_by_role("link", name="Misfires").click()
    page.locator("tr", has_text="run_sql").locator("a[href$=rejected]").click()
    button(page, "Bad step").first.click()
    expect(button(page, "Bad step").first).to_have_attribute("aria-pressed", "true")
    page.get_by_role("link", name="Misfires").click()
    expect(page.locator("tr", has_text="run_sql").locator("strong")).to_have_text("100%")
    assert [path.name for path in (server.folder / "data").iterdir()] == ["demo"]
    assert "Traceback" not in server.log


def test_a_reviewers_day(server, page):
    server.start().set_policy()
    page.goto(server.wait_for(r"http\S+/sign-in/\S+")[0] + "?next=/modes")
    button(page, "Enforce").first.click()
    expect(button(page, "Enforce").first).to_have_attribute("aria-pressed", "true")
    page.get_by_role("link", name="Inbox").click()

    first = server.hold(801)
    note = page.get_by_label("Note for the agent")
    note.fill("Half a tho")
    second, third = server.hold(802), server.hold(803)
    expect(page.locator("#queue a")).to_have_count(3)
    expect(note).to_have_value("Half a tho")
    expect(note).to_be_focused()

    button(page, "Edit").click()
    page.get_by_label("Arguments, as JSON").fill(json.dumps(refund(20000)["params"]))
    button(page, "Approve edited call").click()
    expect(page.locator("article").get_by_role("alert")).to_contain_text("huge-refund")
    page.get_by_label("Arguments, as JSON").fill(json.dumps(refund(400)["params"]))
    button(page, "Approve edited call").click()
    expect(page.locator("article")).to_contain_text("802")
    assert server.read(first)["edits"] == {"amount": 400}
    assert "Half a tho" in server.read(first)["reason"]

    server.decide(second, "allow")
    expect(page.locator("article")).to_contain_text("already decided: allow, by reviewer")
    expect(button(page, "Deny")).to_be_disabled()
    page.get_by_role("link", name="Go to the next").click()
    button(page, "Deny").click()
    expect(page.get_by_text("Nothing is waiting")).to_be_visible()
    assert server.read(third)["verdict"] == "deny"

    page.get_by_role("link", name="API").click()
    expect(page.get_by_text("Spend a person's approval")).to_be_visible()
