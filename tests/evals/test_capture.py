import pytest

from evals.core.grading import Grader
from evals.core.runs import Run
from evals.core.suite import Case, Scoring
from judge.core.policy import Policy
from judge.gateway.storage.erasure import erase_customer
from tests.support.evals import called, said, user

ASKED = "My name is Mara Quist, mara@corp.example, card 4111 1111 1111 1111. Refund R-7 to 9 Elm Road."
MESSAGES = [user(ASKED), *called("get_user", '{"address1": "9 Elm Road", "email": "mara@corp.example"}')]


def captured(gate):
    return gate.ok("GET", "/v1/captured-cases")["results"]


@pytest.mark.parametrize(
    ("verdict", "edits", "field", "amount"),
    [
        ("deny", None, "forbidden_calls", 900),
        ("allow", None, "expected_calls", 900),
        ("edit", {"amount": 9}, "expected_calls", 9),
    ],
)
def test_one_click_makes_a_masked_case(gate, signed_in, verdict, edits, field, amount):
    review = gate.hold(params={"amount": 900, "email": "mara@corp.example"}, messages=MESSAGES)
    gate.decide(review, verdict, edits=edits)

    for _ in range(2):
        assert signed_in("reviewer").post(f"/evals/capture/{review['id']}").status_code == 302

    (case,) = captured(gate)
    arguments = case[field][0]["arguments"]
    # The id is random, and may hold any digits.
    assert not [word for word in ("Mara", "mara", "Quist", "4111", "Elm") if word in str({**case, "id": ""})]
    assert arguments["amount"] == amount
    assert arguments["email"] in case["user_input"][0]
    repeated = Run(case="a", messages=[*called("create_refund", **{**arguments, "amount": 900}), said("Bye.")])
    assert Grader.of(Scoring(), Policy()).grade(Case(**case), repeated).passed is (verdict == "allow")


def test_a_step_needs_a_label_and_an_input(gate, signed_in):
    review, browser = gate.hold(), signed_in()

    assert "label the step first" in browser.post(f"/evals/capture/{review['id']}").text
    gate.decide(review, "deny")
    assert "no user message" in browser.post(f"/evals/capture/{review['id']}").text
    assert captured(gate) == []


def test_erasing_a_customer_takes_their_cases(gate, signed_in):
    review = gate.hold(messages=MESSAGES, metadata={"customer": "c1"})
    gate.decide(review, "deny")
    signed_in().post(f"/evals/capture/{review['id']}")
    assert captured(gate)

    erase_customer("customer", "c1", author="test")

    assert captured(gate) == []
