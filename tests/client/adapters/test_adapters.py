"""One suite for every adapter."""

import pytest

from holdshort_client import Holdshort, ToolRejected
from tests.support.client import frameworks
from tests.support.client.parts import spy_on
from tests.support.server import free_port


@pytest.fixture(params=frameworks.ALL, ids=lambda kind: kind.__name__)
def agent(request, client, desk, tmp_path):
    return lambda *turns, gate=client, **options: request.param(gate, desk.run_id, tmp_path, turns, **options)


def test_an_allowed_call_runs_and_the_gate_sees_the_conversation_and_the_tools(agent, client, monkeypatch):
    steps, run = spy_on(client, monkeypatch), agent([40], [50])

    assert run.start() == {"call_0_40": "Refunded 40 on R-7.", "call_1_50": "Refunded 50 on R-7."}
    assert [step.get("point") for step in steps] == [None, "after_tool_call"] * 2
    said = [(message["role"], message.get("content")) for message in steps[2]["messages"] if message.get("content")]
    assert said == [("system", frameworks.SYSTEM), ("user", frameworks.REQUEST), ("tool", "Refunded 40 on R-7.")]
    (offered,) = (each["function"] for each in steps[2]["tools"])
    assert (offered["description"], set(offered["parameters"]["properties"])) == (
        "Refund an order.",
        {"order_id", "amount"},
    )
    assert len({step["run_id"] for step in steps}) == 1


def test_a_denied_tool_runs_zero_times_and_the_model_is_told_to_retry_and_then_to_switch(agent):
    run = agent(*[[20000 + turn] for turn in range(4)])

    first, *_, last = run.start().values()

    assert run.ran == []
    assert "huge-refund" in first
    assert first.endswith("try again.")
    assert last.endswith("Try another approach.")


def test_terminate_ends_the_run(agent):
    run = agent(*[[20000 + turn] for turn in range(6)], [40])

    with pytest.raises(ToolRejected) as caught:
        run.start()

    assert (caught.value.decision, run.ran) == ("terminate", [])


def test_of_two_parallel_calls_each_gets_its_own_result(agent, desk):
    run = agent([600, 700])
    desk.will("deny", {"amount": 600}, note="Not this one.")
    desk.will("allow", {"amount": 700})

    results = run.start()

    assert run.ran == [700]
    assert "Not this one." in results["call_0_600"]
    assert results["call_0_700"] == "Refunded 700 on R-7."


def test_an_edited_call_runs_as_edited_and_the_model_is_told(agent, desk):
    run = agent([900])
    desk.will("edit", edits={"amount": 450})

    assert "A person edited the arguments" in run.start()["call_0_900"]
    assert run.ran == [450]


def test_a_resumed_run_asks_nobody_twice_and_runs_each_tool_once(agent, desk):
    run = agent([30], [40, 600, 700], durable=True)

    assert run.start() is None
    assert run.resume() is None  # resuming is not approving
    desk.decide("allow", {"amount": 600})
    assert run.resume() is None
    desk.decide("deny", {"amount": 700}, note="Not this one.")
    results = run.resume()

    assert sorted(run.ran) == [30, 40, 600]
    assert sorted(each["params"]["amount"] for each in desk.seen("before_tool_call")) == [30, 40, 600, 700]
    assert results["call_1_600"] == "Refunded 600 on R-7."
    assert "Not this one." in results["call_1_700"]


def test_an_outage_runs_nothing(agent):
    run = agent([40], gate=Holdshort(f"http://127.0.0.1:{free_port()}", "key", observe=False))

    assert "unavailable" in run.start()["call_0_40"]
    assert run.ran == []


def test_a_low_risk_call_that_a_person_denied_does_not_run_when_resumed_in_an_outage(agent, client, desk, monkeypatch):
    ask, run = client.ask, agent([600], durable=True)
    monkeypatch.setattr(client, "ask", lambda *call, **options: ask(*call, **{**options, "low_risk": True}))
    assert run.start() is None
    desk.decide("deny")
    if not isinstance(run, frameworks.OpenAILoop):  # the others know in any process that they were paused
        client._asker._stopped.clear()
    client.close()
    monkeypatch.setattr(client._transport, "url", f"http://127.0.0.1:{free_port()}")

    results = run.resume()

    assert run.ran == []
    assert results is None or "unavailable" in results["call_0_600"]


def test_observing_runs_everything(agent, live, desk):
    with Holdshort(live.url, live.key("agent"), observe=True) as gate:
        run = agent([20000], gate=gate)

        assert run.start() == {"call_0_20000": "Refunded 20000 on R-7."}
        assert gate.flush(60)
    assert desk.seen("before_tool_call")[0]["would_verdict"] == "deny"
