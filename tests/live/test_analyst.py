"""The analyst's day, in Chromium."""

import re

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.server import eventually
from tests.support.steps import called, user

PAGES = ("/dashboard", "/cases", "/runs", "/labelling", "/misfires", "/tuning", "/tuning/scorers")


def sign_in(server, page, role):
    page.goto(re.search(r"http\S+", server.run("user", "link", role, "--role", role).stdout)[0])


def refund_of(number, amount):
    order = {"order_id": f"K-{52000 + number}"}
    asked = user(f"Order {order['order_id']} arrived broken. Please refund it.")
    messages = [asked, *called("get_order", order, {**order, "total": 64, "status": "delivered"})]
    return {
        "action": "create_refund",
        "params": {**order, "amount": amount},
        "messages": messages,
        "run_id": f"r{number}",
    }


def press(page, key):
    """A key counts only once the page has been up for a moment, so that a slip labels nothing."""
    page.wait_for_load_state()
    expect(page.locator("[aria-disabled]")).to_have_count(0)
    with page.expect_navigation():
        page.keyboard.press(key)


def assert_usable(page):
    if page.locator(".plot").count():
        expect(page.locator(".plot .main-svg").first).to_be_visible()
    faults = [each for each in Axe().run(page).response["violations"] if each["impact"] in ("serious", "critical")]
    assert [(each["id"], each["nodes"][0]["html"]) for each in faults] == [], page.url
    too_wide = "all => all.filter((each) => each.checkVisibility() && each.scrollWidth > each.clientWidth).length"
    assert not page.locator("html, .scrolls").evaluate_all(too_wide), page.url


def test_shadow_label_tune_enforce_and_the_same_bad_call_is_stopped(server, page):
    server.start()
    bad_call = refund_of(99, 640)
    for number in range(5):
        assert server.ask(**refund_of(50 + number, 64))["would_verdict"] == "allow"
    reviews = [server.ask(**refund_of(number, 640)) for number in range(29)] + [server.ask(**bad_call)]
    assert {(review["verdict"], review["would_verdict"]) for review in reviews} == {("allow", "review")}

    sign_in(server, page, "analyst")
    page.goto(f"{server.url}/tuning?action=create_refund")
    expect(page.get_by_text("Too few labels")).to_be_visible()
    page.get_by_role("link", name="Label cases").click()
    press(page, "g")
    press(page, "u")
    expect(page.locator("article")).to_contain_text("K-52099")
    for _ in range(3):
        press(page, "b")
    for review in reviews[:-3]:
        server.label(review, "bad")
    page.reload()
    page.get_by_role("link", name="label a sample of allowed steps").click()
    press(page, "d")
    for _ in range(5):
        press(page, "g")
    expect(page.get_by_text("No sampled step is waiting")).to_be_visible()

    page.get_by_role("link", name="Misfires").first.click()
    expect(page.locator("tr", has_text="create_refund")).to_contain_text(re.compile("100% of 30.*≈ 0", re.S))
    page.get_by_role("link", name="tune", exact=True).click()
    expect(page.locator("#reviews strong")).to_have_text("30")
    page.get_by_role("slider", name="Deny from").press("Home")
    expect(page.locator("#precision strong")).to_have_text("85.7%")
    page.get_by_role("button", name="Preview").click()
    for figure, value in {"precision": "100%", "catch": "100%", "reviews": "0", "denials": "30"}.items():
        expect(page.locator(f"#{figure} strong")).to_have_text(value)
    assert_usable(page)
    page.locator("#denials").click()
    expect(page.locator("#found")).to_have_text("30 cases")
    page.go_back()
    page.get_by_role("button", name="Apply the recommendation").click()
    expect(page.get_by_text("Policy version 2 is in force")).to_be_visible()
    expect(page.get_by_text("Keep the thresholds in force")).to_be_visible()

    server.set_mode("enforce", action="create_refund")

    assert server.ask(**bad_call | {"run_id": "again"})["verdict"] == "deny"
    assert server.ask(**refund_of(100, 64))["verdict"] == "allow"

    page.get_by_role("link", name="Retrain", exact=True).click()
    page.get_by_role("button", name="Train from labels").click()
    page.get_by_role("button", name="Activate scorer 1").click()
    expect(page.get_by_text("Scorer 1 is in force")).to_be_visible()
    assert_usable(page)
    assert "Traceback" not in server.log


def test_the_demo_fills_every_page(server, page):
    server.start("--demo")
    page.goto(server.wait_for(r"http\S+/sign-in/\S+")[0])
    eventually(lambda: "≈" in page.request.get(f"{server.url}/misfires").text())

    for scheme, width in (("light", 1280), ("dark", 390)):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 800})
        for path in (*PAGES, "/tuning?action=cancel_order", "/runs/1"):
            page.goto(server.url + path)
            expect(page.locator(".empty")).to_have_count(0)
            assert page.evaluate("document.querySelector('.plot') || !window.Plotly"), path
            assert_usable(page)

    page.goto(f"{server.url}/tuning?action=cancel_order")
    expect(page.get_by_role("button", name="Apply the recommendation")).to_be_visible()

    page.goto(f"{server.url}/dashboard?days=7")
    page.get_by_text("Show the numbers").first.click()
    allowed = page.locator(".chart tbody a").first.inner_text()
    page.locator(".bars .point").first.click(force=True)
    expect(page.locator("#found")).to_have_text(f"{allowed} cases")
    assert "Traceback" not in server.log
