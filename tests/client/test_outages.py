"""A scripted server stands in here, since a real one cannot be made to misbehave on cue."""

import logging
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from holdshort_client import ApiError, Holdshort, HoldshortError, ReviewPending, ToolRejected, asking
from tests.support.client.parts import reply
from tests.support.model_server import HANG, Raw
from tests.support.server import free_port


@pytest.fixture
def scripted(model):
    return Holdshort(model.url, "key", wait=0, grace=1, observe=False)


def tool(gate, **options):
    return gate.guarded_tool(name="pay", **options)(lambda: "ran")


@pytest.mark.parametrize("trouble", [429, 500, 503, HANG], ids=["429", "500", "503", "hang"])
def test_in_an_outage_only_a_low_risk_tool_runs(model, scripted, trouble, caplog):
    model.otherwise = trouble

    with pytest.raises(ToolRejected, match="holdshort at"):
        tool(scripted)()
    assert tool(scripted, risk="low")() == "ran"
    assert "unjudged" in caplog.text


def test_a_server_that_is_down_runs_nothing():
    with pytest.raises(ToolRejected, match="unavailable"):
        tool(Holdshort(f"http://127.0.0.1:{free_port()}", "key", observe=False))()


def test_a_retry_repeats_the_same_call_and_the_same_redemption(model, scripted):
    model.replies = [503, reply(approval="open"), 502, reply()]

    assert tool(scripted)() == "ran"
    first, second, third, fourth = model.asked
    assert (first["call_id"], third["attempt_id"]) == (second["call_id"], fourth["attempt_id"])


def test_shadow_mode_is_remembered_for_a_minute_and_for_that_tool(model, scripted, monkeypatch):
    model.replies = [reply(mode="shadow")]
    tool(scripted)()

    assert tool(scripted)() == "ran"
    assert not scripted.check("other").allowed
    now = time.monotonic
    monkeypatch.setattr(asking.time, "monotonic", lambda: now() + 61)
    assert not scripted.check("pay").allowed


def test_an_enforced_reply_ends_the_memory_of_shadow_mode(model, scripted):
    model.replies = [reply(mode="shadow"), reply()]

    assert [scripted.check("pay").allowed for _ in range(3)] == [True, True, False]


def test_an_approval_that_cannot_be_redeemed_runs_nothing(model, scripted):
    model.replies = [reply(approval="open")]

    with pytest.raises(ToolRejected):
        tool(scripted, risk="low")()


def test_a_held_call_outlasts_an_outage_and_is_not_let_through_by_it(model, scripted):
    def answer_and_go(asked):
        model.shutdown()
        model.socket.close()
        return reply("review")

    model.replies = [answer_and_go]

    with pytest.raises(ReviewPending):
        tool(scripted, risk="low", wait=0.5)()


@pytest.mark.parametrize("answer", [401, 403, 302, Raw(b"<html>"), Raw({"verdict": "yes", "id": "1"})], ids=str)
def test_a_refusal_or_nonsense_never_runs_the_tool(model, scripted, answer):
    model.replies = [reply(mode="shadow"), answer]
    tool(scripted)()

    with pytest.raises(ApiError):
        tool(scripted, risk="low")()


@pytest.mark.parametrize(("url", "key", "named"), [("localhost:8000", "k", "URL"), ("http://127.0.0.1:1", "", "KEY")])
def test_bad_settings_are_named(url, key, named, monkeypatch):
    monkeypatch.delenv("HOLDSHORT_KEY", raising=False)

    with pytest.raises(HoldshortError, match=f"HOLDSHORT_{named}"):
        tool(Holdshort(url, key, observe=False), risk="low")()


def test_connections_are_reused_and_shared_safely(client):
    def connections():
        return {each.sock.getsockname() for each in client._transport._idle}

    client.check("get_time")
    first = connections()
    client.check("get_time")
    assert connections() == first

    with ThreadPoolExecutor(8) as pool:
        names = [f"get_item_{number}" for number in range(40)]
        assert [review.reply["action"] for review in pool.map(client.check, names)] == names


def test_observing_never_waits_or_raises(model, caplog):
    release = threading.Event()
    model.otherwise = lambda asked: release.wait() and 401
    gate = Holdshort(model.url, "key", observe=True)

    class Unprintable:
        def __repr__(self):
            raise RuntimeError

    with caplog.at_level(logging.WARNING), gate.run("Pay.") as run:
        assert tool(gate)() == "ran"
        assert gate.handoff("step", {}) == {}
        assert run.check_answer(Unprintable()).allowed
        release.set()
        assert gate.flush(60)
    assert [each.get("point") for each in model.asked] == [None, "after_tool_call", "handoff"]
    assert caplog.text.count("dropping reports") == 1


def test_an_observed_process_runs_a_denied_tool_and_reports_it(desk, variables):
    script = (
        "import holdshort_client as h; gate = h.Holdshort()\n"
        "print(gate.guarded_tool(name='frozen')(lambda: 'ran')()); gate.flush(60)"
    )

    assert (
        subprocess.check_output([sys.executable, "-c", script], env={**variables, "HOLDSHORT_OBSERVE": "1"}) == b"ran\n"
    )
    assert [each["would_verdict"] for each in desk.seen()] == ["deny"]
