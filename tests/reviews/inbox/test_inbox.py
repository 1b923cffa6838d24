import html
import re

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from judge.gateway.access.accounts import create_link_token
from judge.gateway.models import AuditEvent, Payload
from judge.gateway.storage.erasure import erase_customer
from reviews.case.passages import Passage
from reviews.pages.navigation import PAGES
from tests.support.gate import refund, work
from tests.support.roles import table
from tests.support.steps import assistant, called, user

OFFERED = [(name, roles) for pages in PAGES.values() for name, _, roles in pages]


@pytest.fixture
def reviewer(gate):
    def browser(name):
        client = Client()
        client.get(f"/sign-in/{create_link_token(name, 'reviewer')}")
        client.post("/account/undo")
        return client

    return browser


def opened(page):
    """The id of the case that the page would decide."""
    found = re.search(r'action="/cases/([^/]+)/decide"', page.text)
    return found and found[1]


def decide(client, review, verdict, **more):
    return client.post(f"/cases/{review['id']}/decide", {"verdict": verdict, **more}, follow=True)


def poll_of(page):
    return html.unescape(re.search(r'hx-get="(/inbox/poll[^"]+)"', page.text)[1])


def origins(page):
    return dict(re.findall(r'<dt>(\w+)</dt>\s*<dd class="value.*?class="origin"><[^>]+>([^<]+)', page.text, re.S))


@pytest.mark.parametrize(("name", "roles"), OFFERED)
def test_the_navigation_offers_a_page_to_exactly_those_who_may_open_it(signed_in, name, roles):
    assert roles == {"admin", *table("PAGES")["GET", name]}
    for role in ("reviewer", "analyst", "ops"):
        assert (f'href="{reverse(name)}"' in signed_in(role).get("/account").text) == (role in roles)


def test_each_argument_has_its_origin_and_its_passage_whichever_tier_held_it(gate, signed_in):
    gate.set_policy(judges={"light": {"enabled": False}})
    mail = "İ " + "Nothing of note. " * 100 + "Please send it to GB29NWBK6016 today."
    messages = [user("Refund order R-7."), *called("get_order", {}, {"total": 900}), *called("read_mail", {}, mail)]
    params = {"order_id": "R-7", "amount": 900, "iban": "GB29NWBK6016", "customer_id": "C-4410"}
    gate.ask(action="create_refund", params=params, messages=messages)

    page = signed_in().get("/")

    assert origins(page) == {
        "order_id": "from the user",
        "amount": "from a tool result",
        "iban": "from free text in a tool result",
        "customer_id": "not in the conversation",
    }
    assert set(re.findall("<mark>(.*?)</mark>", page.text)) == {"R-7", "900", "GB29NWBK6016"}
    assert re.search(r"<summary><span>…[^<]+<mark>GB29NWBK6016</mark> today.</span> <b>Show 1,", page.text)


def test_a_list_is_not_vouched_for_by_its_first_values(gate, signed_in):
    gate.set_policy(judges={"light": {"enabled": False}})
    ids = [f"R-{number}" for number in range(100, 160)]
    gate.ask(action="create_refund", params={"amount": 900, "ids": ids}, messages=[user(" ".join(ids[:-1]))])

    assert origins(signed_in().get("/"))["ids"] == "too many values to trace"


def test_a_short_answer_is_shown_with_its_question(gate, signed_in):
    gate.hold(messages=[user("Order R-7 is broken."), assistant("Shall I refund 900?"), user("Yes")])

    quotes = re.findall("<blockquote[^>]*>(.*?)</blockquote>", signed_in().get("/").text)

    assert quotes == ["Order R-7 is broken.", "Shall I refund 900?", "Yes"]


@pytest.mark.parametrize("text", ["a" * 5000, "ls" + "\n" * 50 + "and the rest"])
def test_a_folded_text_counts_what_it_leaves_out(text):
    passage = Passage(text)
    preview = "".join(piece for piece, _ in passage.preview)

    assert preview.endswith("…")
    assert len(preview) - 1 + passage.folded == len(text)


@pytest.mark.parametrize("story", ["A long story. " * 90, "And then.\n" * 9])
def test_a_long_request_folds_in_the_middle(gate, signed_in, story):
    request = f"Hello. {story}Please refund 900 for order R-7."
    gate.hold(messages=[user(request)])

    page = signed_in().get("/").text

    start, end, folded = re.search(r"<span>(Hello.*?) … (.*?)</span> <b>Show (\S+) more", page, re.S).groups()
    assert end.endswith("Please refund 900 for order R-7.")
    assert len(start) + int(folded.replace(",", "")) + len(end) == len(request)


def test_blank_letters_and_selectors_are_spelled_out(gate, signed_in):
    gate.ask(action="create_refund", params={"amount": 900, "note": "a\u3164b\U000e0101"})

    page = signed_in().get("/").text

    assert '<span class="unseen">\\u3164</span>' in page
    assert not re.search("[\u3164\U000e0101]", page)


@pytest.mark.parametrize(("quote", "shown"), [("wants order R-7 refunded", True), ("never said by anyone", False)])
def test_the_deep_judges_evidence_is_shown_only_if_it_holds(gate, signed_in, model, quote, shown):
    gate.set_policy(**model.policy())
    model.will_say("review", evidence=[quote])
    gate.hold(40, context_summary="The user wants order R-7 refunded.")
    work()

    assert (f"<li><q>{quote}</q></li>" in signed_in().get("/").text) is shown


def test_an_erased_case_says_so_and_nothing_of_it_shows_beside_others(gate, signed_in):
    gone = gate.hold(987, metadata={"customer": "c-1"}, run_id="r", messages=[user("I am Zelda. Refund 987.")])
    gate.decide(gone, "edit", edits={"amount": 654})
    erase_customer("customer", "c-1", author="test")
    gate.hold()
    client = signed_in()

    case, inbox = client.get(f"/cases/{gone['id']}").text, client.get("/").text

    assert "has been erased" in case
    assert "(erased)" in inbox
    assert not re.search("Zelda|amount: (987|654)", case + inbox)


def test_a_held_call_that_was_erased_can_only_be_denied(gate, signed_in):
    review, client = gate.hold(), signed_in()
    Payload.objects.all().delete()

    assert 'value="allow"' not in client.get("/").text
    assert "can only be denied" in decide(client, review, "allow").text
    assert "erased" in client.get("/inbox/bulk").text


def test_the_closest_earlier_decisions_are_beside_the_case(gate, signed_in):
    for amount, verdict in [(905, "deny"), (5000, "allow"), (7000, "allow"), (9000, "allow"), (9500, "allow")]:
        gate.decide(gate.hold(amount), verdict, note=f"Said of {amount}")
    gate.hold(900)

    page = signed_in().get("/").text

    assert "4 of the last 5 approved" in page
    assert re.findall(r"Said of (\d+)", page) == ["905", "5000", "7000"]


def test_the_tally_of_earlier_decisions_opens_exactly_those(gate, signed_in):
    decided = [gate.decide(gate.hold(), "allow" if number % 5 else "deny").json()["id"] for number in range(15)]
    client = signed_in()

    page = client.get(f"/cases/{decided.pop(8)}").text

    address = html.unescape(re.search('href="([^"]+)">10 of the last 12 approved', page)[1])
    assert [str(case.review.uid) for case in client.get(address).context["cases"]] == decided[:1:-1]
    for listed in ("1,x", "1," * 100 + "1"):
        assert "among: expected" in client.get(f"/cases?among={listed}").text


def test_a_claim_steers_others_away_until_it_lapses(gate, reviewer, later):
    first, second = gate.hold(), gate.hold()
    ana, ben, cy = map(reviewer, ("ana", "ben", "cy"))

    assert [opened(client.get("/")) for client in (ana, ben, cy, ana)] == [first["id"], second["id"], None, first["id"]]
    assert "ana has this case open" in cy.get(f"/cases/{first['id']}").text
    idle = poll_of(cy.get("/"))
    assert cy.get(idle).status_code == 204
    later(minutes=6)
    assert cy.get(idle)["HX-Redirect"] == "/?unasked"
    assert opened(cy.get("/")) == first["id"]


def test_one_who_cannot_decide_claims_nothing(gate, signed_in, reviewer):
    review = gate.hold()
    signed_in("analyst").get("/")

    assert opened(reviewer("ana").get("/")) == review["id"]


def test_skipping_goes_round_every_case(gate, reviewer):
    ids = [gate.hold()["id"] for _ in range(3)]
    ana = reviewer("ana")
    seen = [opened(ana.get("/"))]

    for _ in range(4):
        seen.append(opened(ana.post(f"/cases/{seen[-1]}/skip", follow=True)))

    assert seen == [*ids, *ids[:2]]


def test_floods_do_not_bury_another_agents_call(gate, reviewer):
    for name in ("a-flood", "b-flood") * 30:
        gate.ask(by=(name, "agent"), **refund())
    quiet = gate.ask(by=("quiet", "agent"), **refund())
    ana = reviewer("ana")
    page = ana.get("/")

    assert re.findall(r'id="queued-([^"]+)', page.text).index(quiet["id"]) == 2
    for _ in range(2):
        page = decide(ana, {"id": opened(page)}, "deny")
    assert opened(page) == quiet["id"]


def test_a_second_approver_sees_the_firsts_edit_before_agreeing(gate, reviewer):
    gate.set_policy(actions={"create_refund": {"approvers": 2}})
    review = gate.hold()
    ana, ben = reviewer("ana"), reviewer("ben")
    assert "needs two approvers" in ben.get("/").text

    page = decide(ana, review, "edit", params='{"order_id": "R-7", "amount": 400}')
    assert (opened(page), "waiting for a second person" in page.text) == (None, True)
    page = decide(ben, review, "allow", note="Fine by me.")
    assert page.status_code == 409
    assert all(text in page.text for text in ("+ amount: 400", "Approve as changed", "Fine by me."))
    proposal = re.search(r'name="proposal" value="(\d+)"', page.text)[1]
    assert "already approved" in decide(ana, review, "allow", proposal=proposal).text
    decide(ben, review, "allow", proposal=proposal)

    assert gate.read(review)["edits"] == {"amount": 400}
    assert "Decided by ana and ben" in ben.get(f"/cases/{review['id']}").text


def test_a_late_decision_keeps_its_note(gate, reviewer):
    review = gate.hold()
    gate.decide(review, "deny")

    assert "My careful words" in decide(reviewer("ana"), review, "allow", note="My careful words").text


def test_a_bulk_decision_lists_each_call_and_reports_those_it_could_not_decide(gate, reviewer):
    reviews = [gate.hold(amount) for amount in (901, 902, 903)]
    ana = reviewer("ana")
    assert all(str(amount) in ana.get("/inbox/bulk").text for amount in (901, 902, 903))
    assert "Tick the calls" in ana.post("/inbox/bulk", {"verdict": "allow"}).text
    gate.decide(reviews[0], "deny")

    page = ana.post("/inbox/bulk", {"verdict": "allow", "id": [review["id"] for review in reviews[:2]], "note": "Ok."})

    assert "amount: 901): This review is already decided" in page.text
    assert [gate.read(review)["verdict"] for review in reviews] == ["deny", "allow", "review"]
    assert AuditEvent.objects.filter(actor="ana", kind="decision").count() == 1


def test_the_poll_brings_notices_and_what_a_model_found(gate, signed_in):
    gate.set_policy(judges={"light": {"run": "worker"}}, reviews={"queue_limit": 1})
    review = gate.hold()
    client = signed_in()
    poll = poll_of(client.get(f"/cases/{review['id']}"))

    for _ in range(2):
        work()
        gate.hold()

    news = client.get(poll).text
    assert "A model has now looked: The rule large-refund" in news
    assert "the queue is at its limit of 1" in news


def test_a_stale_form_shows_what_it_held_but_no_password(gate, signed_in):
    review = gate.hold()

    page = decide(signed_in(enforce_csrf_checks=True), review, "deny", note="Half an essay", password="hunter2")

    assert (page.status_code, "Half an essay" in page.text, "hunter2" in page.text) == (403, True, False)


def test_only_those_who_may_make_keys_get_the_button(signed_in):
    assert ["Create its key" in signed_in(role).get("/").text for role in ("ops", "reviewer")] == [True, False]
    assert "cannot be a name" in signed_in().post("/connect/key", {"name": "<b>"}).text


def test_the_inbox_and_a_case_make_as_many_queries_for_a_long_queue_as_for_a_short_one(gate, signed_in):
    client, counts = signed_in(), []
    for more in (2, 25):
        for _ in range(more):
            done = gate.hold(run_id="r", messages=[user("Refund 900 for R-7.")])
            gate.decide(done, "allow")
            held = gate.hold(run_id="r", messages=[user("Refund 900 for R-7.")])
        client.get(f"/cases/{held['id']}")
        with CaptureQueriesContext(connection) as queries:
            for path in ("/", f"/cases/{held['id']}", f"/cases/{done['id']}", "/inbox/poll?open=" + held["id"]):
                assert client.get(path).status_code == 200
        counts.append(len(queries))

    assert counts[0] == counts[1]
