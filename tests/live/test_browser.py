import json
import re
from urllib.parse import urljoin

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.gate import refund
from tests.support.server import PATIENCE, Server, eventually
from tests.support.steps import user


@pytest.fixture(scope="module")
def enforcing(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("desk")) as server:
        server.start("--mode", "enforce").set_policy()
        server.ask(**refund(5))
        yield server
        assert "Traceback" not in server.log


@pytest.fixture
def desk(enforcing, page):
    """The server, with `page` at a reviewer's empty inbox and on a clock that the test can move."""
    page.clock.install()
    page.goto(link_for(enforcing))
    set_undo(page, on=False)
    yield enforcing
    for review in enforcing.ok("GET", "/v1/reviews?status=pending")["results"]:
        enforcing.decide(review, "deny")


def link_for(server):
    printed = server.run("user", "link", "ana", "--role", "reviewer").stdout
    return server.url + re.search(r"/sign-in/\S+", printed)[0]


def set_undo(page, *, on):
    token = next(cookie["value"] for cookie in page.context.cookies() if cookie["name"] == "holdshort_csrf")
    page.request.post(
        urljoin(page.url, "/account/undo"), form={"csrfmiddlewaretoken": token, **({"undo": "on"} if on else {})}
    )
    page.reload()


def press(page, *keys):
    """As a person would: after reading the page."""
    page.wait_for_load_state()
    for key in keys:
        page.clock.run_for(1000)
        page.keyboard.press(key)


def assert_sound(page):
    """No serious fault for axe and nothing too wide: on a phone in the dark, and at a desk in the light."""
    for width, scheme in ((390, "dark"), (1280, "light")):
        page.set_viewport_size({"width": width, "height": 720})
        page.emulate_media(color_scheme=scheme)
        faults = Axe().run(page).response["violations"]
        assert [fault for fault in faults if fault["impact"] in ("serious", "critical")] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width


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

    assert_sound(page)
    button(page, "Approve").click()

    expect(page.get_by_text("Nothing is waiting")).to_be_visible()
    server.wait_for(r"I have refunded \$1,249.00")

    assert [path.name for path in (server.folder / "data").iterdir()] == ["demo"]
    assert "Traceback" not in server.log


def test_a_new_install_connects_its_first_agent(server, page):
    server.start()
    page.goto(server.wait_for(r"http\S+/sign-in/\S+")[0])
    assert_sound(page)
    button(page, "Create its key").click()
    expect(page.get_by_text("Waiting for the first step")).to_be_visible()
    assert_sound(page)

    shown = page.locator("#connect-curl").inner_text()
    url, key, body = re.fullmatch(r"""curl (\S+) -H "Authorization: (.+)" -d '([^']+)'""", shown).groups()
    assert server.send("POST", url, body, {"Authorization": key}).json()["would_verdict"] == "deny"

    page.get_by_role("link", name="See the verdict").click()
    expect(page.locator("article")).to_contain_text("Would deny")
    assert_sound(page)
    page.get_by_role("link", name="API").click()
    expect(page.get_by_text("Spend a person's approval")).to_be_visible()


def test_a_reviewers_day_by_keyboard(desk, page):
    case, note = page.locator("article"), page.get_by_label("Note for the agent")
    assert_sound(page)
    first = desk.hold(801, messages=[user("Please refund 801 for order R-7.")])
    expect(case).to_contain_text("801")
    for part in (case.locator("blockquote").first, case.locator(".arguments"), button(page, "Approve")):
        expect(part).to_be_in_viewport(ratio=1)
    assert_sound(page)

    press(page, "?")
    expect(page.get_by_role("dialog")).to_contain_text("Skip")
    press(page, "a", "Escape", "n")
    page.keyboard.type("Half as sad")
    second, third, fourth = (desk.hold(amount) for amount in (802, 803, 804))
    expect(page.locator("#queue a")).to_have_count(4)
    expect(note).to_have_value("Half as sad")
    expect(note).to_be_focused()

    press(page, "Escape", "e")
    for amount, answer in ((20000, "huge-refund"), (400, re.compile(r"amount\s*802"))):
        expect(page.get_by_label("Arguments, as JSON")).to_be_focused()
        press(page, "Control+a")
        page.keyboard.insert_text(json.dumps(refund(amount)["params"]))
        press(page, "Control+Enter")
        expect(case).to_contain_text(answer)
    assert desk.read(first)["edits"] == {"amount": 400}
    assert desk.read(first)["reason"].endswith("Half as sad")

    desk.decide(second, "allow")
    expect(case).to_contain_text("already decided: allow, by reviewer")
    expect(page.locator("#case-state")).to_have_text("Approved")
    expect(case).not_to_contain_text("denied in")
    expect(button(page, "Deny")).to_be_disabled()
    for key, amount in (("s", "803"), ("s", "804"), ("a", "803")):
        press(page, key)
        expect(case.locator(".arguments")).to_contain_text(amount)
    press(page, "d")
    expect(page.get_by_text("Nothing is waiting")).to_be_visible()
    assert [desk.read(review)["verdict"] for review in (third, fourth)] == ["deny", "allow"]


def test_a_held_or_doubled_key_decides_one_case(desk, page):
    reviews = [desk.hold(amount) for amount in (811, 812, 813)]
    arguments = page.locator(".arguments")
    expect(arguments).to_contain_text("811")
    page.wait_for_load_state()
    page.clock.run_for(1000)

    page.keyboard.down("a")
    expect(arguments).to_contain_text("812")
    page.wait_for_load_state()
    page.clock.run_for(1000)
    page.keyboard.down("a")  # still down, so this is a repeat
    page.keyboard.up("a")
    press(page, "d")
    expect(arguments).to_contain_text("813")

    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + PATIENCE)
    page.reload()
    page.keyboard.press("d")  # the second half of a double press, landing on a page that has only just appeared
    page.clock.resume()
    press(page, "a")
    expect(page.get_by_text("Nothing is waiting")).to_be_visible()
    assert [desk.read(review)["verdict"] for review in reviews] == ["allow", "deny", "allow"]


def test_a_second_tap_decides_nothing_and_the_first_can_be_undone(desk, page):
    set_undo(page, on=True)
    reviews = [desk.hold(amount) for amount in (851, 852)]
    arguments = page.locator(".arguments")
    expect(arguments).to_contain_text("851")
    press(page, "Shift")
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 10)

    button(page, "Approve").click()
    expect(arguments).to_contain_text("852")
    page.wait_for_load_state()
    page.clock.run_for(700)
    button(page, "Approve").click(force=True)
    page.get_by_role("button", name="Undo").click()

    expect(page.get_by_text("Undone.")).to_be_visible()
    assert [desk.read(review)["verdict"] for review in reviews] == ["review", "review"]
    page.clock.resume()
    button(page, "Deny").click()
    expect(arguments).to_contain_text("852")
    page.close()
    assert desk.read(reviews[0], "?wait=50")["verdict"] == "deny"


def test_stray_typing_and_a_dropped_edit_decide_nothing(desk, page):
    reviews = [desk.hold(amount) for amount in (861, 862)]
    arguments, edited = page.locator(".arguments"), page.get_by_label("Arguments, as JSON")
    expect(arguments).to_contain_text("861")
    press(page, "Shift")
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 10)

    page.keyboard.type("asked dad")
    page.clock.resume()
    expect(page.get_by_label("Note for the agent")).to_have_value("asked dad")
    press(page, "Escape", "e")
    edited.fill('{"amount": 1}')
    with page.expect_event("dialog") as asked:
        page.once("dialog", lambda dialog: dialog.dismiss())
        press(page, "Escape", "Escape")
    assert ("Drop your edit" in asked.value.message, edited.input_value()) == (True, '{"amount": 1}')

    for key, amount in (("j", "862"), ("k", "861")):
        press(page, key)
        expect(arguments).to_contain_text(amount)
    expect(page.get_by_label("Note for the agent")).to_have_value("asked dad")
    press(page, "Escape", "a")
    expect(arguments).to_contain_text("862")
    assert desk.read(reviews[0])["edits"] == {"order_id": None, "amount": 1}

    below = desk.hold(863)
    expect(page.locator("#queue a")).to_have_count(2)
    press(page, "j")
    expect(arguments).to_contain_text("863")
    press(page, "d")
    expect(arguments).to_contain_text("862")
    assert [desk.read(review)["verdict"] for review in (reviews[1], below)] == ["review", "deny"]


def test_several_are_decided_at_once_and_a_latecomer_is_not(desk, page):
    listed = [desk.hold(amount) for amount in (821, 822)]
    expect(page.locator(".arguments")).to_contain_text("821")
    press(page, "b")
    expect(button(page, "Deny 0 calls")).to_be_disabled()
    late = desk.hold(823)
    press(page, "x")
    assert_sound(page)
    expect(button(page, "Deny 2 calls")).to_be_enabled()
    button(page, "Deny 2 calls").press("Enter")

    expect(page.get_by_text("Denied 2 calls.")).to_be_visible()
    assert [desk.read(review)["verdict"] for review in (*listed, late)] == ["deny", "deny", "review"]


def test_what_was_typed_outlives_a_lost_connection_and_a_new_sign_in(desk, page):
    review = desk.hold(831)
    note, trouble = page.get_by_label("Note for the agent"), page.locator("#trouble")
    note.fill("Checked by phone.")

    page.context.set_offline(True)
    button(page, "Approve").click()
    expect(trouble).to_contain_text("nothing was sent")
    page.context.clear_cookies()
    page.context.set_offline(False)
    button(page, "Approve").click()
    expect(trouble).to_contain_text("You are signed out")
    expect(note).to_have_value("Checked by phone.")

    page.context.request.get(link_for(desk))
    button(page, "Approve").click()
    expect(page.get_by_text("Nothing is waiting")).to_be_visible()
    assert desk.read(review)["reason"].endswith("Checked by phone.")


@pytest.mark.parametrize("path", ["/account", "/"])
def test_a_reviewer_who_is_elsewhere_is_notified(desk, page, path):
    # A headless browser has no notification centre, and always has the focus.
    page.add_init_script("""
        document.hasFocus = () => false;
        window.told = [];
        window.Notification = class {
          static permission = "granted";
          static requestPermission = async () => "granted";
          constructor(title) { this.title = title; told.push(this); }
        };""")
    page.reload()
    button(page, "Notify me").click()
    expect(button(page, "Notifications on")).to_be_visible()
    with page.expect_response("**/inbox/pulse"):
        page.goto(desk.url + path)

    review = desk.hold(841)

    if path == "/":
        expect(page.locator(".arguments")).to_contain_text("841")
    assert eventually(lambda: page.evaluate("told.map((each) => each.title)")) == ["Held: create_refund for agent"]
    with page.expect_popup() as opened:
        page.evaluate("told[0].onclick() && null")
    expect(opened.value).to_have_url(review["url"])


def test_lists_and_the_menu_are_walked_by_keyboard(desk, page):
    older, _ = desk.ask(**refund(6)), desk.ask(**refund(7))
    page.goto(f"{desk.url}/cases")

    press(page, "g", "j", "j", "j", "k", "b")
    expect(page.locator("[name=label][aria-pressed=true]#bad-" + older["id"])).to_be_visible()
    expect(page.locator(".rows > li").first.locator("[aria-pressed=true]")).to_have_count(0)
    press(page, "Enter")
    expect(page).to_have_url(f"{desk.url}/cases/{older['id']}")

    press(page, "m", "j", "Enter")
    expect(page).to_have_url(f"{desk.url}/runs")


def test_on_a_phone_filters_unfold_and_a_backward_period_stays_in_the_form(desk, page):
    desk.ask(action="get_order")
    page.set_viewport_size({"width": 390, "height": 720})
    page.goto(f"{desk.url}/cases?action=create_refund")
    expect(page.get_by_label("Action", exact=True)).to_be_hidden()

    button(page, "More").click()
    page.get_by_label("Action", exact=True).select_option("get_order")
    page.get_by_label("From, in UTC").fill("2020-02-02")
    page.get_by_label("Until, in UTC").fill("2020-02-01")
    expect(page.locator("[name=until]:invalid")).to_be_visible()
    page.get_by_label("Until, in UTC").fill("")
    button(page, "Apply").click()

    expect(page.locator("h1")).to_have_text("Cases of get_order")
    assert page.url.count("action=") == 1
    expect(page.get_by_label("From, in UTC")).to_be_visible()


def test_a_filter_applies_at_once_by_pointer_but_not_at_each_arrow_key(desk, page):
    desk.ask(action="frozen")
    page.goto(f"{desk.url}/labelling")
    menu = page.get_by_label("Action", exact=True)
    menu.press("ArrowDown")
    expect(menu).to_have_value("create_refund")

    menu.dispatch_event("pointerdown")
    menu.select_option("frozen")

    expect(page).to_have_url(f"{desk.url}/labelling?queue=stopped&action=frozen")
    page.go_back()
    expect(page).to_have_url(f"{desk.url}/labelling")
