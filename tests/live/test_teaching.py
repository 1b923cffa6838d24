"""Teaching the gate in Chromium, with no YAML typed, and the editor for those who do type it."""

from playwright.sync_api import expect

from tests.live.test_analyst import assert_usable, sign_in
from tests.support.gate import refund
from tests.support.steps import called, user, voucher


def assert_usable_at_any_width(page):
    for width in (390, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        assert_usable(page)


def test_a_noisy_action_goes_from_its_false_alarms_to_none_and_keeps_every_catch(server, page):
    server.start("--mode", "enforce")

    def traffic(start):
        good = [server.ask(**voucher(number)) for number in range(start, start + 6)]
        return good, [server.ask(**voucher(number, order_id="Z-9999")) for number in range(start, start + 4)]

    for reviews, label in zip(traffic(0), ("good", "bad"), strict=True):
        for review in reviews:
            assert review["verdict"] != "allow"
            server.label(review, label)

    sign_in(server, page, "analyst")
    page.get_by_role("link", name="Misfires").click()
    page.get_by_role("link", name="Fix 6 false alarms").click()
    expect(page.get_by_text("frees 6 good, loses 0 of 4 bad").first).to_be_visible()
    assert_usable_at_any_width(page)
    page.get_by_role("button", name="Propose").first.click()
    expect(page.get_by_text("Proposed to ops")).to_be_visible()

    sign_in(server, page, "ops")
    page.get_by_role("link", name="Policy").click()
    page.get_by_role("link", name="Proposals 1").click()
    assert_usable_at_any_width(page)
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_text("Policy version 2 is in force")).to_be_visible()
    page.goto(f"{server.url}/misfires/fixes?action=issue_voucher")
    expect(page.get_by_text("No false alarms are left")).to_be_visible()
    page.get_by_role("link", name="Tools").click()
    expect(page.get_by_label("ledger_account")).to_have_value("agent")
    assert_usable_at_any_width(page)

    good, bad = traffic(100)
    assert [review["verdict"] == "allow" for review in (*good, *bad)] == [True] * 6 + [False] * 4


def test_a_miss_becomes_a_rule_and_the_editor_helps(server, page):
    server.start("--mode", "enforce")
    order = called("get_order", {"order_id": "R-7"}, {"order_id": "R-7", "total": 40})
    step = refund(400, messages=[user("Refund 400 dollars on order R-7."), *order])
    miss = server.ask(**step)
    server.label(miss, "bad")

    sign_in(server, page, "ops")
    page.goto(miss["url"])
    page.get_by_role("link", name="Start a rule").click()
    first = page.get_by_role("group", name="Condition 1")
    first.get_by_label("Field").select_option("params.amount")
    first.get_by_label("Compared with").select_option(label="record of order_id: total (40)")
    expect(page.get_by_text("stops 1 of 1 bad")).to_be_visible()
    assert_usable_at_any_width(page)
    page.get_by_role("button", name="Add in shadow").click()
    expect(page.get_by_role("button", name="Enforce")).to_be_visible()
    assert_usable_at_any_width(page)
    assert server.ask(**step)["verdict"] == "allow"
    page.get_by_role("button", name="Enforce").click()
    expect(page.get_by_text("Switched the rule")).to_be_visible()
    assert server.ask(**step)["verdict"] == "review"

    page.get_by_role("link", name="Editor").click()
    draft = page.get_by_label("Policy, as YAML")
    draft.fill("rules:\n  - name: big\n    verdict: deny\n    when: ")
    for start in ('action == "cr', " && params.am"):
        draft.press_sequentially(start)
        expect(page.get_by_role("listbox", name="Names")).to_be_visible()
        draft.press("Tab")
    draft.press_sequentially(" > $200")
    assert draft.input_value().endswith('action == "create_refund" && params.amount > $200')
    expect(page.get_by_text("no currency sign")).to_be_visible()
    expect(page.get_by_role("region", name="Help")).to_be_in_viewport()
