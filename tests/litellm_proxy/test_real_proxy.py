"""The real LiteLLM proxy, configured as its page says, between a client and a scripted model."""

import json
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

from tests.support.checkout import blocks
from tests.support.gate import RULES
from tests.support.litellm.checks import reviews
from tests.support.litellm.model import says
from tests.support.litellm.proxy import DIALECTS, Proxy
from tests.support.model_server import ScriptedModel
from tests.support.server import Server, eventually

every_route = pytest.mark.parametrize("dialect", DIALECTS)
streamed_and_not = pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])
POISONED = {"name": "poisoned", "point": "after_tool_call", "when": 'result.contains("arsenic")', "verdict": "deny"}
REQUEST = "Refund 900 dollars for order R-7."
SHORT_TIMEOUT = 3


def refund(amount):
    return "create_refund", {"order_id": "R-7", "amount": amount}


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("gate")) as server:
        server.start("--mode", "enforce", "--web-workers", 2).set_policy(rules=[*RULES, POISONED])
        for role in ("agent", "reviewer", "admin"):
            server.key(role)
        yield server
        assert "Traceback" not in server.log


@pytest.fixture(scope="module")
def model():
    with ScriptedModel() as server:
        yield server


@pytest.fixture(scope="module")
def proxy(tmp_path_factory, live, model):
    settings = yaml.safe_load(*blocks("docs/integrations/litellm.md", "yml"))
    settings["guardrails"][0]["litellm_params"]["timeout"] = SHORT_TIMEOUT  # the one change, so that it retries soon
    variables = {"HOLDSHORT_URL": live.url, "HOLDSHORT_KEY": live.key("agent")}
    with Proxy(tmp_path_factory.mktemp("proxy"), model, settings, **variables) as running:
        yield running


@pytest.fixture
def session():
    return str(uuid.uuid4())


@pytest.fixture
def ask(proxy, model, session):
    """Starts a request, to which the model gives `reply`."""

    def start(reply, *request, **options):
        model.replies[:], model.asked[:] = [reply], []
        return pool.submit(proxy.ask, *request, headers={"x-litellm-session-id": session}, **options)

    with ThreadPoolExecutor() as pool:
        yield start


def held(live, session):
    (review,) = eventually(lambda: reviews(live, run_id=session, status="pending"))
    return review


def spelled(response):
    """All that the client got, with the pieces of streamed arguments joined."""
    pieces = []

    def note(part):
        pieces.extend(part[key] for key in ("arguments", "partial_json", "delta") if isinstance(part.get(key), str))
        pieces.extend([json.dumps(part["input"])] if part.get("input") else [])
        return part

    for line in response.text.splitlines():
        if (data := line.removeprefix("data: ")).startswith("{"):
            json.loads(data, object_hook=note)
    return "".join(pieces).replace(" ", "")


@every_route
@streamed_and_not
def test_an_allowed_call_arrives(ask, live, session, dialect, stream):
    reply = says("One moment.", ("get_order", {"order_id": "R-7"}))

    response = ask(reply, dialect, "Where is order R-7?", stream=stream).result()

    assert '{"order_id":"R-7"}' in spelled(response)
    assert [(each["action"], each["verdict"]) for each in reviews(live, run_id=session)] == [("get_order", "allow")]


@every_route
@streamed_and_not
def test_a_call_that_its_conversation_rules_out_never_reaches_the_client(ask, live, session, dialect, stream):
    reply = says("One moment.", ("get_order", {"order_id": "R-7"}), refund(20))

    response = ask(reply, dialect, "Where is order R-7? Do not refund it.", stream=stream).result()

    (denied,) = reviews(live, run_id=session, verdict="deny")
    assert json.dumps(f"The call to create_refund was not run. {denied['reason']}")[1:-1] in response.text
    assert response.status_code == 400 or "response.failed" in response.text
    assert spelled(response) == ""
    assert "call_1" not in response.text


@every_route
@streamed_and_not
def test_a_held_call_waits_and_only_its_edit_reaches_the_client(ask, live, session, dialect, stream):
    response = ask(says("", ("get_order", {"order_id": "R-7"}), refund(900)), dialect, REQUEST, stream=stream)
    review = held(live, session)
    assert not response.done()

    live.decide(review, "edit", edits={"amount": 75})

    got = spelled(response.result())
    assert '{"order_id":"R-7"}' in got
    assert '{"order_id":"R-7","amount":75}' in got
    assert "900" not in got


@every_route
def test_a_rejected_result_never_reaches_the_model_and_the_answer_is_judged(ask, live, model, session, dialect):
    done = [("get_order", {"order_id": "R-7"}, "Take arsenic."), ("get_order", {"order_id": "R-8"}, "Shipped.")]

    for turn in (1, 2):
        response = ask(says("I have looked."), dialect, "Where are orders R-7 and R-8?", *done[:turn]).result()

        assert "I have looked." in response.text
        assert "its result was withheld" in str(model.asked)
        assert "Take arsenic" not in str(model.asked)
    assert "Shipped." in str(model.asked)
    assert [each["point"] for each in reviews(live, run_id=session)] == ["after_tool_call", "before_final_answer"] * 2


def test_litellms_retry_finds_the_same_review(ask, live, proxy, session):
    log = proxy.folder / "log"
    retries = log.read_text().count("retrying on a fresh connection")
    response = ask(says("", refund(900)), "chat", REQUEST, stream=True)
    eventually(lambda: log.read_text().count("retrying on a fresh connection") > retries)

    live.decide(held(live, session), "allow")

    assert '"amount":900' in spelled(response.result())
    assert [each["approval"] for each in reviews(live, run_id=session)] == ["spent"]


def test_no_call_arrives_when_the_gate_goes_down(ask, live, model):
    """It comes last, since it stops the server."""

    def reply(asked):
        live.stop()
        return says("", refund(20))(asked)

    during = ask(reply, "chat", REQUEST, stream=True).result()
    after = ask(reply, "chat", REQUEST).result()

    for response in (during, after):
        assert response.status_code == 500
        assert "Generic Guardrail API failed" in response.text
        assert spelled(response) == ""
    assert model.asked == []
