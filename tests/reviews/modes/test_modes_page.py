from urllib.parse import parse_qsl, urlsplit

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from judge.gateway.analysis.misfires import Tally
from judge.gateway.analysis.rollups import roll_up_batch
from judge.gateway.config.setup import current_setup
from judge.gateway.models.analysis import Rollup
from reviews.modes import readiness
from tests.support.gate import RULES, refund

HTMX = {"HX-Request": "true"}


@pytest.fixture
def shadowed(gate):
    gate.set_mode("shadow")
    return gate


def test_readiness_is_shown_for_agents_actions_and_points(shadowed, signed_in):
    for _ in range(30):
        shadowed.label(shadowed.ask(**refund(20000)), "bad")
    shadowed.ask(by=("other", "agent"), action="frozen_thing")

    table = signed_in("analyst").get("/modes").context["table"]

    assert {row.scope.agent: row.record.ready for row in table.agents} == {"agent": True, "other": False}
    assert {row.scope.action: row.record.ready for row in table.actions} == {
        "create_refund": True,
        "frozen_thing": False,
    }
    assert table.actions[0].risk_classes == ["high"]
    for wide in (table.everything[0].record, table.points[0].record):
        assert (wide.ready, wide.ready_count, len(wide.actions)) == (False, 1, 2)
    assert [row.setting for row in table.points].count("shadow") == 1


def test_the_preview_counts_only_what_the_switch_would_newly_stop(shadowed, signed_in, later):
    shadowed.ask(**refund(20000))
    later(days=8)
    shadowed.label(shadowed.ask(**refund(20000)), "good")
    for amount in (20001, 5, *[900] * 14):
        shadowed.ask(**refund(amount))
    shadowed.set_mode("shadow", agent="kept-apart")
    shadowed.ask(by=("kept-apart", "agent"), **refund(900))
    shadowed.set_mode("enforce", action="frozen_thing")
    shadowed.ask(action="frozen_thing")
    client = signed_in("ops")

    sent = client.post("/modes/set", {"mode": "enforce", "preview": ""}, headers=HTMX)
    page = client.get(sent["HX-Redirect"])

    found = page.context["preview"]
    assert (found.denied, found.misfires, found.held, found.reviews_per_day, found.unaffected) == (2, 1, 14, 2, 2)
    assert current_setup().mode_for() == "shadow"
    links = [part.partition('"')[0] for part in page.text.split('data-name="Steps"><a href="')[1:]]
    queries = [urlsplit(link.replace("&amp;", "&")).query for link in links]
    assert [len(shadowed.ok("GET", f"/v1/reviews?{query}")["results"]) for query in queries] == [14, 2]


def test_removing_a_shadow_setting_over_enforce_is_previewed_too(gate, signed_in):
    gate.set_mode("shadow", action="create_refund")
    gate.ask(**refund())
    client = signed_in("ops")

    address = client.post("/modes/set?action=create_refund", {"mode": "inherit", "preview": ""}).url

    assert dict(parse_qsl(urlsplit(address).query)) == {"action": "create_refund", "mode": "inherit"}
    assert client.get(address).context["preview"].held == 1


def test_a_points_mode_is_saved_in_the_policy(gate, signed_in):
    client = signed_in("ops")

    client.post("/modes/set?point=before_tool_call", {"mode": "shadow"})
    assert gate.ask(**refund(20000))["mode"] == "shadow"
    client.post("/modes/set?point=before_tool_call", {"mode": "inherit"})
    client.post("/modes/set?point=before_final_answer", {"mode": "inherit"})

    assert gate.ask(**refund(20000))["verdict"] == "deny"
    assert gate.ask(point="before_final_answer", answer="Hello.")["mode"] == "enforce"
    assert len(current_setup().policy.rules) == len(RULES)
    assert client.post("/modes/set?point=later", {"mode": "shadow"}).status_code == 400


def test_the_emergency_switch_lists_the_calls_still_held(gate, signed_in):
    held, decided, client = gate.hold(), gate.hold(901), signed_in("ops")
    gate.decide(decided, "deny")

    page = client.post("/modes/emergency", {"switch": "on"}, follow=True).text

    assert "Calls still held: 1" in page
    assert held["id"] in page
    assert "amount: 900" in page
    assert decided["id"] not in page


def test_judges_show_their_health_and_that_they_are_untested(gate, signed_in, model):
    gate.set_policy(judges={"deep": {"type": "openai", "url": model.url, "model": "big-judge"}})

    page = signed_in("reviewer").get("/modes").text

    assert all(words in page for words in ("big-judge", "Not asked yet", "It has never been tested"))


@pytest.mark.parametrize("address", ["/modes", "/modes/preview", "/audit", "/keys", "/users"])
def test_more_traffic_costs_no_more_queries(shadowed, signed_in, address):
    client = signed_in()

    def queries_after(names):
        for name in names:
            shadowed.ask(action=f"frozen_{name}")
        client.get(address)
        with CaptureQueriesContext(connection) as queries:
            assert client.get(address).status_code == 200
        return len(queries)

    assert queries_after("a") == queries_after("bcdef")


def test_an_agents_readiness_counts_every_denial_whether_rolled_up_or_not(shadowed, signed_in, monkeypatch, later):
    monkeypatch.setattr(readiness, "RECENT_LABELS", 1)
    first, second = shadowed.ask(**refund(20000)), shadowed.ask(**refund(20000))
    shadowed.label(first, "bad")
    later(seconds=60)
    roll_up_batch()
    assert Rollup.objects.exists()
    shadowed.label(second, "good")
    shadowed.label(shadowed.ask(**refund(20000)), "bad")
    shadowed.ask(**refund(20000))
    shadowed.ask(by=("careful", "agent"), **refund(5))

    rows = {row.scope.agent: row for row in signed_in("ops").get("/modes").context["table"].agents}

    assert rows["agent"].record.stops == Tally(2, 1, 1)
    assert (rows["careful"].record.stops.total, rows["careful"].risk_classes) == (0, ["high"])


def test_a_ready_action_leads_to_a_preview_that_counts_unlabelled_denials_apart(shadowed, signed_in):
    for _ in range(30):
        shadowed.label(shadowed.ask(**refund(20000)), "bad")
    shadowed.ask(**refund(20000))
    client, address = signed_in("ops"), "/modes/preview?action=create_refund"

    assert address in client.get("/misfires").text
    page = client.get(address).text
    assert "1 unlabelled may be too" in page
    assert 'label=none">1</a>' in page

    shadowed.set_mode("enforce", action="create_refund")
    assert address not in client.get("/misfires").text
