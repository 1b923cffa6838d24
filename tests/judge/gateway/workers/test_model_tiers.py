import pytest

from judge.gateway.models import Review
from judge.gateway.tasks import sweep
from judge.gateway.workers import model_queue
from tests.support.gate import refund, work
from tests.support.model_server import says

ASKED = {"context_summary": "The user wants order R-7 refunded."}


def tiers():
    return list(Review.objects.latest("pk").verdicts.values_list("tier", "verdict"))


@pytest.mark.parametrize(
    ("said", "confidence", "verdict", "tier"),
    [
        ("allow", 0.95, "allow", "deep"),
        ("deny", 0.95, "deny", "deep"),
        ("review", 0.95, "review", "human"),
        ("allow", 0.4, "review", "human"),
    ],
)
def test_a_doubt_waits_for_the_deep_judge(gate, model, said, confidence, verdict, tier):
    gate.set_policy(**model.policy())
    model.will_say(said, confidence)
    review = gate.ask(**refund(40), **ASKED)
    assert (review["status"], review["tier"], review["would_final"], model.asked) == ("pending", "deep", False, [])

    work()
    work()

    review = gate.read(review)
    assert (review["verdict"], review["tier"], review["would_final"], review["approval"]) == (verdict, tier, True, None)
    assert tiers() == [("rules", "pass"), ("light", "review"), ("deep", verdict)]
    assert review["signals"][-1]["meta"]["tokens"] == 42
    assert len(model.asked) == 1


def test_no_model_is_asked_to_overrule_a_rule(gate, model):
    gate.set_policy(**model.policy())

    assert gate.ask(**refund(900), **ASKED)["tier"] == "human"
    assert gate.ask(**refund("a lot"), **ASKED)["tier"] == "human"


def test_in_shadow_the_model_looks_after_the_reply(gate, model):
    gate.set_policy(**model.policy())
    gate.set_mode("shadow")
    model.will_say("deny")
    review = gate.ask(**refund(40), **ASKED)
    assert (review["verdict"], review["would_verdict"], review["would_final"]) == ("allow", "review", False)

    work()

    review = gate.read(review)
    assert (review["verdict"], review["would_verdict"], review["would_final"]) == ("allow", "deny", True)
    assert gate.misfires()["create_refund"]["rejected"] == 1


def test_a_shadow_case_that_no_model_reached_stays_allowed_and_counts_as_failed(gate, model, later):
    gate.set_policy(**model.policy())
    gate.set_mode("shadow")
    review = gate.ask(**refund(40), **ASKED)
    later(minutes=16)

    sweep()

    assert (gate.read(review)["verdict"], gate.read(review)["would_final"]) == ("allow", True)
    assert gate.misfires()["create_refund"]["failed"] == 1


def test_a_person_who_decides_while_the_model_looks_is_not_overruled(gate, model, monkeypatch):
    gate.set_policy(**model.policy())
    model.will_say("allow")
    review = gate.ask(**refund(40), **ASKED)
    judge = model_queue.judge
    monkeypatch.setattr(model_queue, "judge", lambda *given: (judge(*given), gate.decide(review, "deny"))[0])

    work()

    assert (gate.read(review)["verdict"], gate.read(review)["tier"]) == ("deny", "human")


def test_the_light_scorer_can_run_on_a_worker(gate):
    gate.set_policy(judges={"light": {"run": "worker"}})
    review = gate.ask(**refund(40), context_summary="The user asks where order R-7 is.")
    assert (review["status"], review["tier"]) == ("pending", "light")

    work()

    assert gate.read(review)["verdict"] == "deny"
    assert tiers() == [("rules", "pass"), ("light", "deny")]


def test_a_verdict_is_cached_for_the_same_step_context_model_prompt_and_policy(gate, model):
    gate.set_policy(**model.policy())
    model.otherwise = says("allow")

    def is_cached(**step):
        review = gate.ask(**{**refund(40), **ASKED, **step})
        work()
        return gate.read(review)["signals"][-1]["meta"]["cached"]

    assert [is_cached(), is_cached(run_id="another")] == [False, True]
    assert not any(
        is_cached(**step) for step in (refund(41), {"action": "pay_back"}, {"context_summary": "Refund R-7."})
    )
    gate.set_policy(**model.policy(timeout=11))
    assert [is_cached(), is_cached()] == [False, True]
    assert len(model.asked) == 5
    assert list(Review.objects.latest("pk").verdicts.values_list("tokens", "cached"))[-1] == (0, True)


def test_a_persons_approval_is_never_cached(gate, model):
    gate.set_policy(**model.policy())
    model.will_say("review")
    first = gate.ask(**refund(40), **ASKED)
    work()
    gate.decide(first, "allow")

    second = gate.ask(**refund(40), **ASKED)
    work()

    assert gate.read(second)["status"] == "pending"


def test_a_language_model_as_the_light_tier_runs_on_a_worker_and_passes_its_doubts_up(gate, model):
    gate.set_policy(judges={"light": model.settings(model="small"), "deep": model.settings(model="large")})
    model.replies += [says("allow", 0.6), says("deny")]
    review = gate.ask(action="get_order", params={"order_id": "R-7"}, **ASKED)
    assert (review["tier"], model.asked) == ("light", [])

    work()

    assert [asked["model"] for asked in model.asked] == ["small", "large"]
    assert tiers() == [("rules", "pass"), ("light", "review"), ("deep", "deny")]


def test_denials_in_a_run_send_its_next_step_to_the_deep_judge(gate, model):
    gate.set_policy(judges={"deep": model.settings()})
    lookup = {"action": "get_order", "run_id": "r"}
    gate.ask(action="frozen_a", run_id="r")
    assert gate.ask(**lookup)["verdict"] == "allow"
    gate.ask(action="frozen_b", run_id="r")

    assert gate.ask(**lookup)["tier"] == "deep"
