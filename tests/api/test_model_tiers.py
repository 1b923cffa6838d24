import pytest

from judge.gateway import model_queue
from judge.gateway.models import Action
from judge.gateway.tasks import judge_with_models, sweep
from tests.gate import refund
from tests.model_server import HANG

ASKED = {"context_summary": "The user wants order R-7 refunded."}


def work():
    judge_with_models(Action.objects.latest("pk").pk)


def tiers():
    return list(Action.objects.latest("pk").verdicts.values_list("tier", "verdict"))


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


@pytest.mark.parametrize(
    "reply",
    [
        *("Looks fine to me!", "", None, 500, HANG, "[]", '{"confidence": 1}', '{"verdict": "ALLOW", "confidence": 1}'),
        *('{"verdict": "allow", "confidence": 7}', '{"verdict": "deny", "verdict": "allow", "confidence": 1}'),
    ],
    ids=lambda reply: "hang" if reply is HANG else str(reply),
)
def test_a_judge_that_fails_is_recorded_as_failed_and_a_person_decides(gate, model, reply):
    gate.set_policy(**model.policy(timeout=0.3 if reply is HANG else 10))
    model.replies.append(reply)
    review = gate.ask(**refund(40), **ASKED)

    work()

    assert gate.read(review)["tier"] == "human"
    assert "gave no verdict" in gate.read(review)["reason"]
    assert tiers()[-1] == ("deep", "failed")
    assert gate.misfires()["create_refund"]["failed"] == 1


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


def test_a_lost_message_is_sent_again_but_not_at_every_sweep(gate, later):
    gate.set_policy(judges={"light": {"run": "worker"}})
    gate.ask(action="get_order")

    assert model_queue.resend_lost() == 0
    later(seconds=6)
    assert [model_queue.resend_lost(), model_queue.resend_lost()] == [1, 0]
