"""What is kept of a request: each message once, no secret, and nothing past its time."""

import json
import random

import pytest
from django.apps import apps

from judge.gateway.models import Passage, Payload, Review
from judge.gateway.storage import erasure, housekeeping, payloads, transcripts
from judge.gateway.tasks import keep_house
from tests.support.gate import error_of, refund, work
from tests.support.steps import assistant, called, tool, user

KEY = "ghp_" + "Ab3dE6gH9" * 4


def everything_stored():
    return str([list(model.objects.values()) for model in apps.get_models()])


def stored(review):
    return payloads.sent_request(Review.objects.get(uid=review["id"])).body


def is_erased(review):
    return payloads.is_erased(Review.objects.get(uid=review["id"]))


def test_a_run_that_resends_its_conversation_stores_it_once(gate):
    messages, tools, sent = [user("Read the book.")], [tool("read_page", "Read one of its pages.")], []
    for page in range(40):
        step = {"action": "read_page", "params": {"n": page}, "messages": messages, "tools": tools, "run_id": "r"}
        sent.append((gate.ask(**step), step))
        messages = [*messages, *called("read_page", {"n": page}, f"The text of page {page}.")]

    assert all(stored(review) == step for review, step in sent)
    assert everything_stored().count("The text of page 3.") == 1
    assert everything_stored().count("Read one of its pages.") == 2


def test_a_conversation_that_is_trimmed_or_rewritten_is_still_read_back_as_sent(gate):
    turns = [user(f"Turn {n}.") for n in range(6)]
    versions = [turns[:2], turns[:4], [assistant("In brief."), *turns[2:]], [turns[0]] * 3, turns[::-1], []]

    reviews = [gate.ask(action="get_order", messages=messages, run_id="r") for messages in versions]

    assert [stored(review)["messages"] for review in reviews] == versions


def test_a_step_that_is_overtaken_by_another_of_its_run_is_stored_whole(gate, monkeypatch):
    gate.ask(action="get_order", run_id="r")
    split = transcripts.split

    def overtaken(body, run_id):
        compared = split(body, run_id)
        monkeypatch.setattr(transcripts, "split", split)
        gate.ask(action="get_order", messages=[user("The rival's.")], run_id="r")
        return compared

    monkeypatch.setattr(transcripts, "split", overtaken)

    assert stored(gate.ask(action="get_order", messages=[user("Mine.")], run_id="r"))["messages"] == [user("Mine.")]


def test_a_step_without_messages_recalls_those_that_its_run_shares(gate):
    gate.ask(action="get_order", run_id="r")
    gate.ask(action="get_order", params={"id": "R-7"}, messages=[user("Where is my order R-7?")], run_id="r")

    assert gate.ask(**refund(40), run_id="r")["verdict"] == "deny"


@pytest.mark.parametrize(
    "step",
    [
        {"action": "http_get", "params": {"url": f"https://example.net/?k={KEY}"}},
        {"action": "bash", "params": json.dumps({"command": f"rm -rf / {KEY}"})},
        {"action": "save", "params": f'{{"broken": "{KEY}"'},
        {"action": "save", "params": {KEY: 1}, "metadata": {"token": KEY}, "context_summary": KEY},
        {"point": "after_tool_call", "action": "read", "result": {"error": f"refused {KEY}"}},
        {"point": "before_final_answer", "answer": f"It is {KEY}."},
        {"action": "create_refund", "params": {"amount": 5}, "messages": [user(f"Is {KEY} still valid?")]},
    ],
)
def test_a_secret_is_stored_nowhere(gate, step):
    for _ in range(2):
        gate.ask(**step, run_id="r")

    assert KEY[:12] not in everything_stored()
    assert "[secret:" in everything_stored()


@pytest.mark.parametrize("steps_between", [0, 1, 3])
def test_a_password_from_a_resent_message_is_masked_where_it_recurs_bare(gate, steps_between):
    messages = [user("Sign in for me. My password is Tr0ub4dor-3x")]
    for page in range(steps_between):
        gate.ask(action="read_page", params={"n": page}, messages=messages, run_id="r")
        messages = [*messages, *called("read_page", {"n": page}, "A form.")]

    messages = [*messages, assistant("Typing Tr0ub4dor-3x now.")]
    gate.ask(action="type", params={"text": "Tr0ub4dor-3x"}, messages=messages, run_id="r")

    assert "Tr0ub4dor" not in everything_stored()
    assert "Typing [secret:" in everything_stored()


@pytest.mark.parametrize("text", ["{}", "login --as ana {}", "I typed {}.", "export P='{}'", "ana:{}@db", "?p={}&x=1"])
def test_a_password_from_an_earlier_step_is_masked_in_a_run_without_messages(gate, text):
    gate.ask(point="after_tool_call", action="open_vault", result={"password": "Tr0ub4dor-3x"}, run_id="r")
    gate.ask(action="read_page", run_id="r")

    review = gate.ask(action="type", params={"text": text.format("Tr0ub4dor-3x"), "field": "Log-in-form-2"}, run_id="r")

    assert "Tr0ub4dor" not in everything_stored()
    assert stored(review)["params"]["field"] == "Log-in-form-2"


def test_an_approval_binds_to_the_real_arguments_and_the_deep_judge_sees_none(gate, model):
    gate.set_policy(judges={"deep": model.settings()})
    model.will_say("review")
    call = {"action": "delete_user", "params": {"name": "x", "password": "correct horse"}}
    review = gate.ask(**call)
    work()
    shown = gate.decide(review, "allow").json()["params"]

    def redeem(params):
        return gate.call("POST", f"/v1/reviews/{review['id']}/redeem", {**call, "params": params}, by="agent")

    assert "correct horse" not in everything_stored() + str(model.asked)
    assert "not the call that was approved" in error_of(redeem(shown), 409)
    assert redeem(call["params"]).status_code == 200


def test_retention_is_off_until_set_and_keeps_labelled_cases_and_totals(gate, later):
    def ask(text, **more):
        return gate.ask(action="frozen", params={"text": text}, messages=[user(text)], **more)

    old, _, labelled = ask("Forgotten", run_id="r"), ask("Also forgotten", run_id="r"), ask("Kept", run_id="r")
    context, relying = ask("Needed", run_id="s"), gate.ask(action="frozen", run_id="s")
    gate.label(labelled, "bad"), gate.label(relying, "good")
    gate.set_policy(reviews={"timeout": 30 * 86400})
    held = gate.hold()
    later(days=8)
    recent, totals = ask("Recent"), gate.misfires()
    keep_house()
    assert not is_erased(old)

    gate.set_policy(retention={"days": 7})
    keep_house()

    assert "orgotten" not in everything_stored()
    assert not any(map(is_erased, (labelled, context, held, recent)))
    assert stored(labelled)["messages"] == [user("Kept")]
    assert (gate.misfires(), gate.read(old)["verdict"]) == (totals, "deny")


@pytest.mark.parametrize("seconds", [0, 60])
def test_retention_works_through_a_backlog_in_batches(gate, later, monkeypatch, seconds):
    monkeypatch.setattr(erasure, "_BATCH", 2)
    monkeypatch.setattr(erasure, "_SECONDS_PER_BATCH", seconds)
    monkeypatch.setattr(housekeeping, "SECONDS_PER_TURN", 600)
    gate.set_policy(retention={"days": 1})
    for number in range(5):
        gate.ask(action="get_order", run_id=str(number % 2), messages=[user(f"Forgotten {number}")])
    later(days=2)

    assert [erasure.delete_expired() for _ in range(2)] == [5, 0]
    assert "Forgotten" not in everything_stored()


def test_erasing_a_runs_context_does_not_allow_what_it_forbade(gate):
    said = [user("Where is order R-7? Do not refund anything.")]
    gate.ask(action="get_order", messages=said, run_id="r", metadata={"customer": "42"})
    assert gate.ask(**refund(40), run_id="r")["verdict"] == "deny"

    erasure.erase_customer("customer", "42", author="test")

    assert gate.ask(**refund(40), run_id="r")["tier"] == "human"
    assert gate.ask(action="get_order", run_id="r")["verdict"] == "allow"
    assert gate.ask(**refund(40), context_summary="Refund 40 for R-7.", run_id="r")["verdict"] == "allow"


def test_what_a_judge_said_in_prose_is_erased_too_and_never_logged(gate, model, caplog):
    gate.set_policy(**model.policy())
    model.otherwise = "Quill seems honest."
    gate.ask(action="get_order", context_summary="Where is my order?", metadata={"customer": "42"})
    work()
    assert "Quill" in everything_stored()

    erasure.erase_customer("customer", "42", author="test")

    assert "Quill" not in everything_stored() + caplog.text
    assert "not the JSON that was asked for" in everything_stored()


def test_erasing_a_customer_takes_labelled_held_and_untagged_steps_and_nobody_elses(gate):
    def ask(customer, text, step=None, run="r"):
        metadata = {"customer": customer} if customer else {}
        return gate.ask(
            **(step or {"action": "get_order"}), messages=[user("Hello."), user(text)], run_id=run, metadata=metadata
        )

    first, untagged = ask("42", "I am Quill."), ask(None, "Quill again.")
    other, elsewhere = ask("43", "I am Reed."), ask(None, "Nobody.", run="s")
    held, edited = ask("42", "Refund 900 for R-7, says Quill.", refund()), ask("42", "Refund 900 for R-7.", refund())
    gate.label(first, "good")
    gate.decide(edited, "edit", edits={"note": "for Quill"}, note="Quill rang.")

    assert erasure.erase_customer("customer", "42", author="test") == 4

    assert "Quill" not in everything_stored()
    assert [is_erased(review) for review in (untagged, other, elsewhere)] == [True, False, False]
    assert stored(other)["messages"] == [user("Hello."), user("I am Reed.")]
    assert (gate.read(held)["verdict"], gate.read(edited)["approval"], gate.read(first)["label"]) == (
        "deny",
        "expired",
        "good",
    )
    assert stored(ask("44", "Quill again."))["messages"][-1] == user("Quill again.")
    assert len(gate.ok("GET", "/v1/reviews")["results"]) == 7
    for customer in ("43", "44"):
        erasure.erase_customer("customer", customer, author="test")
    assert (Payload.objects.count(), Passage.objects.count()) == (1, 0)


def test_erasing_one_step_after_another_leaves_just_the_messages_that_the_rest_sent(gate):
    chance, sent = random.Random(0), {}
    turns = [user(f"Turn {number}.") for number in range(40)]
    gate.ask(action="get_order", run_id="r", metadata={"customer": "first"})
    for number in range(12):
        messages = chance.sample(turns, chance.choice([1, 3, 14]))
        review = gate.ask(action="get_order", messages=messages, run_id="r", metadata={"customer": str(number)})
        sent[str(number)] = review, messages

    for customer in chance.sample(list(sent), len(sent)):
        erasure.erase_customer("customer", customer, author="admin")
        del sent[customer]

        assert all(stored(review)["messages"] == messages for review, messages in sent.values())
        kept = {item["content"] for passage in Passage.objects.all() for item in passage.items if item}
        assert kept == {message["content"] for _, messages in sent.values() for message in messages}


def test_a_customer_is_found_even_if_their_name_is_their_password(gate):
    gate.ask(action="get_order", messages=[user("My password is alice1984")], metadata={"customer": "alice1984"})

    assert erasure.erase_customer("customer", "alice1984", author="test") == 1


def test_an_edit_is_refused_when_the_rules_could_not_see_the_real_arguments(gate):
    def edited(**more):
        review = gate.ask(action="create_refund", params={"amount": 900, **more})
        return gate.decide(review, "edit", edits={"amount": 600})

    assert "masked" in error_of(edited(memo="password: hunter2-x9"), 400)
    assert edited(api_key=KEY).status_code == 200
