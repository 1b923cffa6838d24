from itertools import permutations

import pytest

from judge.gateway.models import Term
from judge.gateway.storage import search
from judge.gateway.storage.erasure import erase_customer
from tests.support.gate import NASTY
from tests.support.steps import user

KEY = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
PARAMS = {"order": {"id": "K-51007"}, "to": ["Ana@Example.com"], "amount": 400.50, "token": KEY, "odd": NASTY}
STEP = {"action": "note", "params": PARAMS, "messages": [user("My Kettle leaks. 请帮我退款")], "run_id": "ours"}


def found(gate, text):
    return [review["id"] for review in gate.ok("GET", f"/v1/reviews?q={text}")["results"]]


@pytest.mark.parametrize("common", [1, 5000])
@pytest.mark.parametrize("text", ["K-51007", "k-51007", "ana@example.COM", "400.50", "leaks kettle", "退款"])
def test_a_step_is_found_by_a_value_or_the_users_words(gate, signed_in, monkeypatch, text, common):
    monkeypatch.setattr(search, "_COMMON", common)
    wanted = gate.ask(**STEP)
    gate.ask(action="note", params={"id": "K-510070"}, messages=[user("My kettle is late.")], run_id="theirs")
    client = signed_in()

    cases, runs = (client.get(path, {"q": text}).text for path in ("/cases", "/runs"))

    assert found(gate, text) == [wanted["id"]]
    assert (wanted["id"] in cases, ">ours<" in runs, ">theirs<" in runs) == (True, True, False)


@pytest.mark.parametrize(
    "step",
    [
        {"params": {"url": "https://shop.example/orders/K-60001"}},
        {"params": {"file": "K-60001.pdf"}},
        {"params": {"lines": [{"sku": f"s{number}", "count": 1} for number in range(50)], "order": "K-60001"}},
        {"messages": [user("Hi"), user("Refund order K-60001."), user("Yes")]},
        {"messages": [user(" ".join(map("".join, permutations("abcdefg", 3))) + " K-60001")]},
    ],
)
def test_an_id_is_found_wherever_it_stands(gate, step):
    review = gate.ask(action="note", **step)

    assert found(gate, "k-60001") == [review["id"]]


def test_masked_and_erased_text_is_not_found(gate):
    gate.ask(**STEP, metadata={"customer": "c"})
    assert [len(found(gate, text)) for text in ("K-51007", KEY, "secret")] == [1, 0, 0]

    erase_customer("customer", "c", author="test")

    assert (found(gate, "K-51007"), Term.objects.count()) == ([], 0)


def test_an_edited_call_is_found_by_what_was_asked_and_by_what_ran(gate):
    review = gate.hold(800)
    assert found(gate, "400.5") == []

    gate.decide(review, "edit", edits={"amount": 400.5})

    assert found(gate, "400.5") == found(gate, "800") == [review["id"]]


@pytest.mark.parametrize("terms_per_batch", [1, 2500])
def test_each_step_of_a_resent_conversation_is_found_by_what_had_been_said_by_then(gate, monkeypatch, terms_per_batch):
    monkeypatch.setattr(search, "_TERMS_PER_BATCH", terms_per_batch)
    messages, steps = [], []
    for number in range(12):
        messages += [
            user([{"type": "text", "text": f"Order K-{number}"}]),
            {"role": "assistant", "content": "A kettle"},
        ]
        steps.append(gate.ask(action="note", messages=messages, run_id="resent")["id"])
    gate.ask(action="note", messages=[user("Order K-3"), user("Start again")], run_id="resent")

    while search.index_batch():
        pass

    assert sorted(found(gate, "k-10")) == sorted(steps[10:])
    assert (len(found(gate, "k-3")), found(gate, "kettle")) == (10, [])
