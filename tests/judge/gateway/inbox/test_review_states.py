"""A seeded walk through a review's states, against a model of what may happen."""

from dataclasses import dataclass
from datetime import timedelta

from django.utils import timezone
from hypothesis import seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import Bundle, RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from judge.gateway.models import Review
from judge.gateway.tasks import judge_with_models, sweep
from tests.support.gate import refund
from tests.support.model_server import says

MINUTES = 15
_calls = iter(range(10**9))


@dataclass
class Expected:
    step: dict
    review: dict
    # One of model, person, allow, deny, open, spent and lapsed.
    state: str
    ends: int


def test_a_review_ends_once_and_an_approval_is_spent_once(gate, model, monkeypatch):  # noqa: C901
    gate.set_policy(judges={"deep": model.settings(), "cache": {"enabled": False}, "breaker": {"failures": 10**6}})
    start, clock = timezone.now(), {"minute": 0}
    monkeypatch.setattr(timezone, "now", lambda: start + timedelta(minutes=clock["minute"]))

    class Reviews(RuleBasedStateMachine):
        cases = Bundle("cases")

        def __init__(self):
            super().__init__()
            self.known = []

        @rule(target=cases, amount=st.sampled_from([40, 900, 20_000]))
        def ask(self, amount):
            step = refund(amount, call_id=str(next(_calls)))
            state = {40: "model", 900: "person", 20_000: "deny"}[amount]
            self.known.append(Expected(step, gate.ask(**step), state, clock["minute"] + MINUTES))
            return self.known[-1]

        @rule(case=cases)
        def ask_again(self, case):
            assert gate.ask(**case.step)["id"] == case.review["id"]

        @rule(case=cases, verdict=st.sampled_from(["allow", "deny", "review", None]))
        def model_looks(self, case, verdict):
            model.otherwise = says(verdict) if verdict else 500
            judge_with_models(Review.objects.get(uid=case.review["id"]).pk)
            if case.state == "model":
                case.state = verdict if verdict in ("allow", "deny") else "person"

        @rule(case=cases, verdict=st.sampled_from(["allow", "deny", "edit"]))
        def person_decides(self, case, verdict):
            is_held = case.state in ("model", "person")
            edits = {"edits": {"amount": 1}} if verdict == "edit" else {}
            assert gate.decide(case.review, verdict, **edits).status_code == (200 if is_held else 409)
            if is_held:
                case.state, case.ends = "deny" if verdict == "deny" else "open", clock["minute"] + MINUTES

        @rule(case=cases, honestly=st.booleans())
        def redeem(self, case, honestly):
            succeeds = honestly and case.state == "open"
            amount = case.step["params"]["amount"] + (not honestly)
            assert gate.redeem(case.review, amount).status_code == (200 if succeeds else 409)
            if succeeds:
                case.state = "spent"

        @rule(minutes=st.sampled_from([1, 14, 15]), swept=st.booleans())
        def time_passes(self, minutes, swept):
            clock["minute"] += minutes
            if swept:
                sweep()
            for case in self.known:
                if case.ends <= clock["minute"]:
                    case.state = {"model": "deny", "person": "deny", "open": "lapsed"}.get(case.state, case.state)

        @invariant()
        def agents_are_told_the_expected_state(self):
            for case in self.known[-3:]:
                told = gate.read(case.review)
                waiting_on = {"deep": "model", "human": "person"}.get(told["tier"])
                state = waiting_on if told["status"] == "pending" else told["approval"] or told["verdict"]
                assert state.replace("expired", "lapsed") == case.state

    limits = settings(max_examples=25, stateful_step_count=20, deadline=None, database=None)
    run_state_machine_as_test(seed(1)(Reviews), settings=limits)
