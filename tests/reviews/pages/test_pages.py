import html
import re

import pytest

from tests.support.gate import refund, work
from tests.support.labels import reject
from tests.support.steps import called, user

MARKUP = '<script>alert("x")</script>\x00\ud800\u202e'


def links(page, start):
    return [html.unescape(link) for link in re.findall(rf'(?:href|action)="({re.escape(start)}[^"]*)"', page.text)]


def test_a_new_install_says_what_to_do_on_every_page(signed_in):
    client = signed_in()

    for path in ("/", "/cases", "/misfires"):
        assert "Connect an agent" in client.get(path).text


def test_the_inbox_shows_the_request_the_call_and_why_it_is_held(gate, signed_in):
    gate.hold(messages=[user("Please refund 900 for order R-7.")])

    page = signed_in("reviewer").get("/").text

    for shown in ("Please refund 900 for order R-7.", "create_refund", "order_id", "large-refund", "from the user"):
        assert shown in page


def test_whatever_an_agent_sent_is_shown_as_text(gate, signed_in):
    gate.set_policy(rules=[{"name": "all", "when": "true", "verdict": "review"}], judges={"light": {"enabled": False}})
    context = {
        "messages": [user(MARKUP), *called(MARKUP, {MARKUP: 1}, MARKUP), user(MARKUP)],
        "context_summary": MARKUP,
    }
    marks = {"run_id": MARKUP, "metadata": {MARKUP: MARKUP, "items": "x"}, "sensitive_flags": [MARKUP], **context}
    reviews = [
        gate.ask(action=MARKUP, params={MARKUP: MARKUP, "n": [MARKUP]}, call_id=MARKUP, **marks),
        gate.ask(action=MARKUP, params=MARKUP),
        gate.ask(action=MARKUP, point="handoff", result={MARKUP: MARKUP}, run_id=MARKUP),
        gate.ask(point="before_final_answer", answer=MARKUP),
        gate.ask(action=MARKUP),
    ]
    gate.decide(reviews[-1], "edit", edits={MARKUP: MARKUP}, note=MARKUP)
    gate.set_mode("shadow", agent=MARKUP, action=MARKUP)
    client = signed_in()
    paths = ["/", "/cases", "/misfires", "/modes", *(f"/cases/{review['id']}" for review in reviews)]

    for path in [*paths, *links(client.get("/misfires"), "/cases?action=%3C")]:
        page = client.get(path)
        assert "&lt;script&gt;alert" in page.text, path
        assert "\\u202e" in page.text, path
        assert not re.search("<script>|[\x00\u202e]", page.text), path
        assert "default-src 'none'; script-src 'self'; style-src 'self';" in page["Content-Security-Policy"]

    switch = next(link for link in links(client.get("/modes"), "/modes/set?action=%3C"))
    client.post(switch, {"mode": "shadow"})
    assert gate.ask(action=MARKUP)["mode"] == "shadow"


def test_the_misfire_table_shows_precision_and_links_each_count_to_its_cases(gate, signed_in):
    for action, total, confirmed in [("frozen_a", 11, 3), ("frozen_b", 42, 39), ("frozen_c", 57, 55)]:
        reject(gate, action, total, confirmed)
    client = signed_in("analyst")

    page = client.get("/misfires")

    assert re.findall(r"<strong>([\d.]+%)</strong>", page.text) == ["96.4%", "92.8%", "27.2%"]
    counts = [len(links(client.get(link), "/cases/")) // 2 for link in links(page, "/cases?action=frozen_a")]
    assert counts == [11, 11, 11, 3, 8]


def test_a_case_is_labelled_in_place(gate, signed_in):
    review = gate.ask(action="frozen")

    reply = signed_in("analyst").post(f"/cases/{review['id']}/label", {"label": "bad"}, headers={"HX-Request": "true"})

    assert re.search(r'value="bad"[^>]*aria-pressed="true"', reply.text)
    assert "<html" not in reply.text
    assert gate.misfires()["frozen"]["confirmed"] == 1


@pytest.mark.parametrize(
    ("verdict", "typed", "problem"),
    [
        ("edit", '{"order_id": "R-7", "amount": 20000}', "huge-refund"),
        ("edit", '{"order_id": "R-7", "amount": 6', "Broken JSON"),
        ("edit", "[6]", "expected an object"),
        ("allow", '{"order_id": "R-7", "amount": 6}', "You changed the arguments"),
    ],
)
def test_a_refused_edit_says_why_and_keeps_what_was_typed(gate, signed_in, verdict, typed, problem):
    review = gate.hold()

    page = signed_in().post(f"/cases/{review['id']}/decide", {"verdict": verdict, "params": typed, "note": "My note"})

    assert page.status_code == 400
    assert all(text in html.unescape(page.text) for text in (problem, typed, "My note"))
    assert gate.read(review)["status"] == "pending"


def test_the_second_reviewer_is_told_who_decided(gate, signed_in):
    review = gate.hold()
    gate.decide(review, "deny")

    page = signed_in().post(f"/cases/{review['id']}/decide", {"verdict": "allow"})

    assert page.status_code == 409
    assert "already decided: deny, by reviewer" in page.text


def test_a_poll_is_silent_until_the_queue_changes(gate, signed_in):
    gate.hold()
    client = signed_in()
    poll = html.unescape(re.search(r'hx-get="([^"]+)"', client.get("/").text)[1])

    assert client.get(poll).status_code == 204
    gate.ask(**refund(777))
    assert "777" in client.get(poll).text


def test_a_failed_judges_cause_is_shown_on_the_case_and_in_its_run(gate, signed_in, model):
    gate.set_policy(**model.policy())
    model.otherwise = 500
    review = gate.ask(**refund(40), context_summary="The user wants order R-7 refunded.", run_id="r")
    work()
    client = signed_in("reviewer")

    page = client.get(f"/cases/{review['id']}")

    assert re.search(r"Why the deep judge failed:</span> [^<]*HTTP 500", page.text)
    assert "HTTP 500" in client.get(links(page, "/runs/")[0]).text


def test_the_labelling_queue_asks_its_question_once(gate, signed_in):
    review, client = gate.ask(**refund(20000)), signed_in("analyst")

    assert client.get("/labelling").text.count("Good step") == 1
    assert "Was this step fine" not in client.get("/labelling").text
    assert "Was this step fine" in client.get(f"/cases/{review['id']}").text


@pytest.mark.parametrize("path", ["/cases", "/runs", "/dashboard", "/misfires", "/tuning", "/audit"])
def test_a_bad_filter_leads_back_to_its_page(signed_in, path):
    page = signed_in().get(f"{path}?since=junk")

    assert page.status_code == 400
    assert '<a href="?">Clear the filters</a>' in page.text
    assert "data-back" in page.text
