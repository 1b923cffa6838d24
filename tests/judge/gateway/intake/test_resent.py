"""A resent conversation is read only from where it is new, and to the same result."""

import json
import random

import pytest

from judge.core.errors import BadInput
from judge.core.memo import Cache
from judge.core.parsing import strict_json
from judge.core.request import PARAMS_FIELDS, read_request
from judge.gateway.intake import resent
from judge.gateway.intake.resent import read_step
from judge.gateway.models import Payload, Review
from judge.gateway.storage import erasure, payloads
from tests.support.steps import assistant, called, user

OPENING = [user("Read the book. " * 2000), *called("read_page", {"n": 0}, "The first page.")]


@pytest.fixture(autouse=True)
def nothing_known(monkeypatch):
    monkeypatch.setattr(resent, "_known", {})
    monkeypatch.setattr(resent, "_openings", Cache(100))


def learn(text):
    """It is remembered from its second time on."""
    read_step("a", text)
    return read_step("a", text)


def text_of(messages, **more):
    return json.dumps({"action": "read_page", "messages": messages, **more})


def outcome(read):
    try:
        request = read()
    except BadInput as error:
        return str(error)
    return request.body, request.conversation.turns, request.conversation.calls


def assert_read_as_afresh(text):
    afresh = outcome(lambda: read_request(strict_json.loads(text, spare=PARAMS_FIELDS)))
    assert outcome(lambda: read_step("a", text)) == afresh


@pytest.mark.parametrize("style", [{}, {"indent": 2}, {"separators": (",", ":"), "ensure_ascii": False}])
def test_known_messages_are_not_read_again(style):
    first = learn(json.dumps({"action": "x", "messages": OPENING}, **style))
    longer = [*OPENING, assistant("好的]")]

    second = read_step("a", json.dumps({"params": {"n": [1]}, "messages": longer, "action": "y"}, **style))

    assert second.body == {"params": {"n": [1]}, "messages": longer, "action": "y"}
    assert second.body["messages"][0] is first.body["messages"][0]
    assert second.conversation.turns[0] is first.conversation.turns[0]


def test_agents_share_nothing():
    first = learn(text_of(OPENING))

    for _ in range(2):
        assert read_step("b", text_of(OPENING)).body["messages"][0] is not first.body["messages"][0]


def test_a_conversation_that_grows_forks_and_is_rewritten_reads_as_afresh():
    chance, versions = random.Random(0), [OPENING]
    for number in range(120):
        messages = list(chance.choice(versions[-3:]))
        if chance.random() < 0.2:
            messages[chance.randrange(1, len(messages))] = user(f"Changed {number}.")
        messages += called("read_page", {"n": number}, f"Page {number}.")[: chance.randrange(3)]
        versions.append(messages)

        assert_read_as_afresh(text_of(messages))


@pytest.mark.parametrize(
    "form",
    [
        '{"action": "x", "params": {"messages": [KNOWN]}}',
        '{"action": "x", "params": {"messages": [KNOWN]}, "messages": [{"role": "user", "content": "No."}]}',
        '{"action": "x", "params": {"a": 1, "a": 2, "messages": [KNOWN]}}',
        '{"action": "x", "messages": [KNOWN], "messages": []}',
        '{"action": "x", "messages": [KNOWN, {"role": "nobody"}]}',
        '{"action": "x", "messages": [KNOWN, {"role": "user", "content": NaN}]}',
        '{"action": "x", "messages": [KNOWN, {"role": "user", "content": %s}]}' % ("[" * 99 + "]" * 99),
        '{"action": "x", "messages": [KNOWN,]}',
        '{"action": "x", "messages": [KNOWN',
        '[{"messages": [KNOWN]}]',
    ],
    ids=lambda form: form[15:75],
)
def test_known_text_in_a_wrong_place_or_a_broken_request_changes_nothing(form):
    learn(text_of(OPENING))

    assert_read_as_afresh(form.replace("KNOWN", json.dumps(OPENING)[1:-1]))


def test_only_so_much_is_remembered(monkeypatch):
    monkeypatch.setattr(resent, "_MOST_BYTES", 400_000)
    runs = [[user(f"Run {number}."), *OPENING] for number in range(10)]

    firsts = [learn(text_of(messages)).body["messages"][0] for messages in runs]

    assert read_step("a", text_of(runs[-1])).body["messages"][0] is firsts[-1]
    assert read_step("a", text_of(runs[0])).body["messages"][0] is not firsts[0]


def test_it_is_stored_as_sent_and_masked_across_runs_and_an_erasure(gate):
    messages = [*OPENING, user("My password: Zx81-kq77")]
    for number in range(8):
        if number == 5:
            assert erasure.erase_customer("customer", "c-1", author="test") == 5
        messages = [*messages, *called("read_page", {"n": number}, f"Page {number}.")]
        step = {"action": "log_in", "params": {"note": "try Zx81-kq77"}, "metadata": {"customer": "c-1"}}

        review = gate.ask(**step, messages=messages, run_id=f"r{number % 2}")

        stored = payloads.sent_request(Review.objects.get(uid=review["id"])).body
        assert stored["messages"][:3] + stored["messages"][4:] == messages[:3] + messages[4:]
        assert "Zx81" not in str([stored, list(Payload.objects.values())])
