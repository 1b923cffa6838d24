import csv
import html
import io
import re
import threading
from urllib.parse import parse_qsl, urlsplit

import pytest

from judge.gateway.analysis.filters import filtered
from judge.gateway.analysis.scope import EVERYTHING
from judge.gateway.analysis.traffic import Agreement, traffic
from judge.gateway.models import AuditEvent, Label, Review, Run, TierVerdict
from judge.site.demo.history import send_history
from reviews.analysis.spreadsheet import cell
from reviews.pages.charts import Series, bars
from reviews.tasks import roll_up
from tests.support.steps import user

MARKUP = "frozen<script>alert(1)</script>\u202e\x00"
PAGES = ("/cases", "/misfires", "/dashboard", "/runs", "/tuning", "/labelling", "/tuning/scorers")


def table(response):
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))


def shown_case(page):
    return re.search(r'name="case" value="([^"]+)"', page.text)[1]


@pytest.mark.parametrize("rolled_up", [False, True])
def test_every_count_opens_exactly_its_cases(past, gate, signed_in, rolled_up):
    gate.hold(messages=[user("Please refund 900 for order R-7.")])
    if rolled_up:
        roll_up()
    gate.label({"id": Review.objects.filter(outcome="rejected").first().uid}, "good")
    client = signed_in()
    paths = ["/dashboard", "/dashboard?days=7&agent=demo-orders", "/runs", "/tuning", "/tuning?action=cancel_order"]
    paths += [f"/misfires?by={by}&days=10" for by in ("action", "rule", "evaluator", "tier")]

    for path in paths:
        counts = re.findall(r'<a href="(/cases\?[^"]*)">([\d,]+)</a>', client.get(path).text)
        assert counts, path
        for address, amount in counts:
            query = dict(parse_qsl(urlsplit(html.unescape(address)).query))
            assert filtered(query).count() == int(amount.replace(",", "")), address
        assert re.search(rf'id="found"[^>]*>{amount} case', client.get(html.unescape(address)).text)


def test_an_empty_install_shows_every_page_without_plotly(signed_in):
    client = signed_in()

    for path in (*PAGES, "/tuning?action=unseen"):
        page = client.get(path)
        assert (page.status_code, "charts.js" in page.text) == (200, False), path


def test_what_an_agent_sent_is_shown_as_text(gate, signed_in):
    gate.set_policy(rules=[], thresholds={"escalate": 0, "deny": 0})
    gate.ask(action=MARKUP, params={"a": MARKUP}, run_id=MARKUP, metadata={MARKUP: MARKUP}, messages=[user(MARKUP)])
    client = signed_in()
    tuning = html.unescape(re.search(r'href="(/tuning\?action=[^"]+)"', client.get("/tuning").text)[1])

    for path in ("/runs", f"/runs/{Run.objects.get().pk}", "/tuning", tuning, "/labelling"):
        page = client.get(path).text
        assert "&lt;script&gt;alert" in page, path
        assert not re.search("<script>|[\x00\u202e]", page), path
    assert bars("", ["<a href='/'>"], [Series("x", [1])]).figure["data"][0]["x"] == ["&lt;a href='/'&gt;"]


def test_cases_and_runs_are_found_by_metadata(gate, signed_in):
    wanted = gate.ask(action="frozen", run_id="Ticket-1", metadata={"customer": "C-1", "link": "a=b"})
    gate.ask(action="frozen", run_id="other", metadata={"referrer": "C-1"})
    client = signed_in()

    def found(text):
        return [review["id"] for review in gate.ok("GET", f"/v1/reviews?q={text}")["results"]]

    assert len(found("C-1")) == 2
    assert found("customer%3DC-1") == found("a%3Db") == found("Ticket-1") == found(wanted["id"]) == [wanted["id"]]
    for text in ("ticket", "customer%3DC-1"):
        assert re.findall(r'/runs/\d+"><code>(.*?)<', client.get(f"/runs?q={text}").text) == ["Ticket-1"]
    assert client.get(f"/runs/{10**30}").status_code == 404


def test_lists_tell_a_call_from_its_result_and_say_what_a_run_was_about(gate, signed_in):
    call = {"action": "get_order", "params": {"id": "R-7"}, "run_id": "one", "messages": [user("Where is R-7?")]}
    gate.ask(**call)
    gate.ask(**call, point="after_tool_call", result="shipped")
    client = signed_in()

    for path in ("/cases", f"/runs/{Run.objects.get().pk}"):
        assert set(re.findall('"mono">(.*?)<', client.get(path).text)) == {"id: R-7", "id: R-7 → shipped"}
    assert "Where is R-7?" in client.get("/runs").text


def test_the_queue_labels_skips_and_goes_back(gate, signed_in):
    oldest, middle, newest = (gate.ask(action="frozen")["id"] for _ in range(3))
    gate.hold(amount="a lot")
    client = signed_in("analyst")

    def follow(page, key):
        return client.get(html.unescape(re.search(rf'href="([^"]+)" data-key="{key}"', page.text)[1]))

    assert shown_case(client.get("/labelling")) == newest
    second = client.post("/labelling", {"case": newest, "label": "bad"}, follow=True)

    assert [shown_case(page) for page in (second, follow(second, "s"), follow(second, "u"))] == [middle, oldest, newest]
    assert gate.misfires()["frozen"]["confirmed"] == 1
    assert AuditEvent.objects.get(kind="label").actor == "analyst"


def test_the_dashboards_latency_tokens_and_cache_hits(gate):
    for number in range(1, 101):
        gate.ask(action="frozen")
        usage = {"ms": number * 1.234, "tokens": 10, "cached": number <= 25}
        TierVerdict.objects.filter(review=Review.objects.latest("pk")).update(**usage)
    roll_up()

    figures = traffic(EVERYTHING)

    assert (figures.tiers["rules"].p50, figures.tiers["rules"].p99) == (62, 120)
    assert (figures.tokens, figures.cache_hits.share, figures.outcomes["rejected"].share) == (1000, 0.25, 1)
    assert filtered({"looked": "rules", "min_ms": "62.0"}).count() == 51


def test_kappa():
    assert Agreement(rightly_allowed=20, rightly_denied=15, missed=5, misfires=10, unsure=3).kappa == 0.4
    assert Agreement(9, 0, 0, 0, 0).kappa is None


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "007", "1e5", "TRUE", "SEPT2", "＝1"])
def test_a_spreadsheet_keeps_text_as_text(text):
    assert cell(text).startswith("'")


def test_tables_export(gate, signed_in):
    gate.label(gate.ask(action="frozen", run_id="a;=1"), "bad")
    gate.ask(action='=LINK("x"),退款', messages=[user("Hello")])
    client = signed_in()

    frozen, formula = table(client.get("/misfires?format=csv"))

    assert (frozen["action"], frozen["precision"], frozen["interval_high"]) == ("frozen", "1.0", "1.0")
    assert formula["action"] == table(client.get("/tuning?format=csv"))[0]["action"] == '\'=LINK("x"),退款'
    assert [row["run_id"] for row in table(client.get("/cases?label=bad&format=csv"))] == ["a;'=1"]
    assert table(client.get("/dashboard?format=csv"))[0]["looked"] == "2"


def test_the_demos_past_is_marked_leaves_nothing_held_and_is_sent_once(past):
    steps = Review.objects.count()
    send_history(threading.Event(), runs=60)

    assert Review.objects.count() == filtered({"q": "source=demo"}).count() == steps
    assert len({day for day, _ in traffic(EVERYTHING).days}) >= 14
    assert set(Label.objects.values_list("author", flat=True)) == {"demo (model-labelled)"}
    assert not Review.objects.exclude(waiting_on="").exists()
