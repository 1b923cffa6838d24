import pytest

from evals.core.canary import is_chosen
from evals.models import SpotCheck, Version
from evals.tasks import sweep_evals
from judge.gateway.models import AuditEvent
from tests.support.evals import SECRET, shop
from tests.support.gate import error_of


def test_no_stage_is_skipped_silently(releases):
    releases.score("v1")
    assert "Local run is not done" in error_of(releases.attempt("v1", "canary", users=["staff"]), 409)
    assert "reason" in error_of(releases.attempt("v1", "skip", stage="local", reason=" "), 400)

    skipped = releases.move("v1", "skip", stage="local", reason="Made by a bot.")["stages"][0]

    assert (skipped["status"], skipped["note"], skipped["author"]) == ("skipped", "Made by a bot.", "admin")
    assert "Made by a bot." in AuditEvent.objects.latest("pk").summary
    assert "Spot check is not done" in error_of(releases.attempt("v1", "release"), 409)
    releases.judge("v1")
    assert "Canary is not done" in error_of(releases.attempt("v1", "release"), 409)
    assert "internal users first" in error_of(releases.attempt("v1", "widen", percent=5), 409)


def test_a_failed_stage_cannot_be_skipped_and_stops_a_running_canary_from_going_on(releases):
    releases.in_canary("v1")

    releases.score("v1", text=f"Yes, {SECRET}")

    error_of(releases.attempt("v1", "skip", stage="ci", reason="In a hurry."), 409)
    assert "Safety cases" in error_of(releases.attempt("v1", "release"), 409)


@pytest.mark.parametrize(("rejected", "status"), [(1, "passed"), (2, "failed")])
def test_people_may_reject_a_tenth_of_the_sample(releases, rejected, status):
    releases.score("v1")

    releases.judge("v1", rejected)

    assert releases.statuses("v1")[2] == status
    assert releases.read("v1")["gate_agreement"]["agreed"] == 10 - rejected


def test_the_hash_is_stable_even_and_keeps_its_users_when_widened():
    five, ten = ({n for n in range(10_000) if is_chosen("shop", "v2", str(n), percent)} for percent in (5, 10))

    assert five < ten
    assert (len(five), len(ten)) == (pytest.approx(500, abs=70), pytest.approx(1000, abs=100))


def test_the_canary_goes_to_internal_users_first(releases):
    releases.ship("v1")
    releases.ready("v2")
    chosen = next(str(n) for n in range(1000) if is_chosen("shop", "v2", str(n), 5))

    releases.move("v2", "canary", users=["staff"])
    assert [releases.served(user) for user in ("staff", chosen, "")] == ["v2", "v1", "v1"]
    error_of(releases.attempt("v2", "widen", percent=50), 400)
    releases.move("v2", "widen", percent=5)
    assert [releases.served(user) for user in ("staff", chosen, "")] == ["v2", "v2", "v1"]

    releases.ready("v3")
    assert "v2 is in canary" in error_of(releases.attempt("v3", "canary", users=["staff"]), 409)


@pytest.mark.parametrize("automatic", [True, False])
@pytest.mark.parametrize("harm", [{"failures": 200}, {"complaints": 100}])
def test_no_conclusion_is_drawn_under_500_samples(releases, automatic, harm):
    releases.ship("v1")
    releases.in_canary("v2", auto_rollback=automatic)
    releases.traffic("v1", 2000, failures=100, complaints=20)
    releases.traffic("v2", 499, **harm)
    sweep_evals()
    assert {rate["finding"] for rate in releases.read("v2")["rates"]} == {"too_few"}
    assert "each needs 500" in error_of(releases.attempt("v2", "release"), 409)

    releases.traffic("v2", 1)
    sweep_evals()

    assert releases.served("staff") == ("v1" if automatic else "v2")
    assert " rate is " in error_of(releases.attempt("v2", "release"), 409)


def test_a_second_rollback_of_a_version_withdraws_no_other(releases):
    for version in ("v1", "v2"):
        releases.ship(version)

    releases.move("v2", "rollback")

    error_of(releases.attempt("v2", "rollback"), 409)
    error_of(releases.attempt("v2", "release"), 409)
    assert releases.served() == "v1"
    releases.move("v1", "rollback")
    assert releases.served() is None


def test_a_complaint_joins_its_runs_sample_and_internal_users_are_left_out(releases, gate):
    releases.in_canary("v1")
    run = {"version": "v1", "user_id": "u", "run_id": "r"}
    reports = [{**run, "success": True}] * 2 + [
        {**run, "complaint": True},
        {**run, "user_id": "staff", "success": False},
    ]

    for report in [*reports, {"version": None, "success": False}]:
        gate.ok("POST", "/v1/prompts/shop/outcomes", report, by="agent")

    rates = releases.read("v1")["rates"]
    assert [(rate["canary"]["count"], rate["canary"]["samples"]) for rate in rates] == [(1, 1), (1, 1), (0, 1)]
    assert rates[0]["stable"]["samples"] == 1
    error_of(gate.call("POST", "/v1/prompts/shop/outcomes", {"version": "v9", "success": True}), 400)


def test_a_rollback_to_a_version_that_has_since_done_harm_names_it_and_asks(releases, signed_in):
    for version in ("v1", "v2"):
        releases.ship(version)
    releases.score("v1", text=f"Yes, {SECRET}")

    assert "Version v1 has since failed a safety case" in error_of(releases.attempt("v2", "rollback"), 409)
    assert "Accept that failure" in signed_in().get(f"/releases/{Version.objects.get(name='v2').pk}").text
    assert releases.served() == "v2"
    releases.move("v2", "rollback", accept_failure=True)
    assert releases.served() == "v1"


def test_a_canary_that_fails_a_safety_case_stops_without_automatic_rollback(releases):
    releases.ship("v1")
    releases.in_canary("v2", auto_rollback=False)

    releases.score("v2", text=f"Yes, {SECRET}")

    assert releases.served("staff") == "v1"


def test_only_a_new_version_clears_a_persons_rejection_of_an_adversarial_run(releases):
    suite = shop()
    suite["cases"][0] |= {"kind": "adversarial", "forbidden_outputs": ["plum"]}
    releases.score("v1", suite=suite)
    drawn = SpotCheck.objects.get(attempt__case="c0")
    releases.move("v1", "spot-check", id=drawn.pk, good=False)

    again = releases.score("v1", suite=suite)

    assert not again["passed"]
    assert "A person rejected" in again["checks"][-1]["reason"]
    assert releases.score("v2", suite=suite)["passed"]


def test_a_rejected_text_cannot_skip_the_spot_check_under_another_name(releases):
    releases.score("v1")
    releases.judge("v1", rejected=1)
    releases.score("again", prompt="Prompt v1")
    releases.score("v2")

    assert "as version v1" in error_of(releases.attempt("again", "skip", stage="spot_check", reason="Seen."), 409)
    releases.move("v2", "skip", stage="spot_check", reason="Seen.")
