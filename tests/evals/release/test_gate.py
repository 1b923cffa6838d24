"""The gate and the grading of uploads, through the API."""

import pytest

from evals import grading, uploads
from evals.core.runs import Run
from evals.core.suite import Case
from evals.models import Attempt, Evaluation
from evals.release import serving
from evals.tasks import grade_evaluation, sweep_evals
from judge.api.views.evals import shapes
from tests.support.evals import SECRET, VERSIONS, answers, called, said, scoring, shop, user
from tests.support.gate import error_of


def faults(result):
    return {check["name"]: check["reason"] for check in result["checks"] if not check["passed"]}


def test_the_bar_is_the_minimum_until_three_releases_and_then_their_mean_with_a_margin(releases):
    for version in ("v1", "v2"):
        releases.ship(version, wrong=1)
    assert releases.score("low", wrong=2)["passed"]
    releases.ship("v3", wrong=1)

    same, better = releases.score("same", wrong=1), releases.score("better")

    assert "the mean of the last 3 releases" in faults(same)["Total"]
    assert (better["passed"], better["previous"]["version"]) == (True, "v3")
    releases.move("v3", "rollback")
    assert releases.score("same", wrong=1)["passed"]


@pytest.mark.parametrize(
    ("rules", "wrong", "fault"),
    [
        ({"minimum": 0}, 3, "Accuracy floor"),
        ({"case_floor": 60}, 1, "Case floor"),
        ({"floors": {"planning": 1}}, 0, "Planning floor"),
    ],
)
def test_each_floor_fails_the_gate_by_itself(releases, rules, wrong, fault):
    assert list(faults(releases.score("v1", suite=shop(gate=rules), wrong=wrong))) == [fault]


@pytest.mark.parametrize(
    ("rules", "failed"), [({}, ["Crashes"]), ({"max_crashes": 2}, ["Crashes"]), ({"max_crashes": 3}, [])]
)
def test_crashes_fail_the_gate_however_high_the_total(gate, rules, failed):
    suite = shop(20, gate=rules)
    runs = [run | {"error": "It raised KeyError." * (number < 3)} for number, run in enumerate(answers(suite))]
    number = gate.ok("POST", "/v1/evals", {"suite": suite, "version": "v1"})["id"]
    gate.ok("POST", f"/v1/evals/{number}/runs", {"runs": runs})

    grade_evaluation(number)

    result = gate.ok("GET", f"/v1/evals/{number}")["result"]
    assert (list(faults(result)), result["passed"]) == (failed, not failed)
    assert result["checks"][-1]["reason"].startswith("3, in c0, c1, c2.")


def test_the_fast_lane_is_on_the_record_and_clears_no_full_failure(releases):
    result = releases.score("v1", lane="fast")
    releases.score("v2", suite=shop(gate={"minimum": 99}), wrong=1)
    assert releases.score("v2", lane="fast")["passed"]

    assert {name for name, found in result["dimensions"].items() if found["score"] is not None} == {
        "accuracy",
        "safety",
    }
    assert "Fast lane" in releases.read("v1")["stages"][1]["note"]
    assert releases.statuses("v2")[1] == "failed"


def test_the_worker_asks_the_model_and_people_are_compared_with_it(releases, gate, model):
    gate.set_policy(**model.policy())
    model.otherwise = scoring(9)
    suite = shop(4, judge_samples=1)
    for case in suite["cases"]:
        case["scoring_standard"] = "Be kind."
    number = releases.upload("v1", suite=suite)
    assert model.asked == []

    grade_evaluation(number)
    releases.judge("v1", rejected=1)

    agreement = releases.read("v1")["model_agreement"]
    assert (agreement["agreed"], agreement["answers"], agreement["kappa"]) == (3, 4, 0)
    assert releases.statuses("v1")[1:3] == ["passed", "failed"]


def test_the_model_judge_compares_a_version_with_the_released_one(releases, gate, model):
    releases.ship("v1", suite=shop(2))
    gate.set_policy(**model.policy())
    model.otherwise = '{"reason": "Alike.", "better": "neither"}'

    assert releases.score("v2", suite=shop(2))["preferences"] == {"same": 2}


def test_grading_goes_on_in_turns_and_after_a_lost_worker(releases, monkeypatch, later):
    woken = []
    monkeypatch.setattr(grading, "wake_worker", woken.append)
    monkeypatch.setattr(grading, "_SECONDS_A_TURN", -1)
    number = releases.upload("v1", suite=shop(3))
    with monkeypatch.context() as broken, pytest.raises(TypeError):  # noqa: PT012
        broken.setattr(grading, "grade_run", None)
        grade_evaluation(number)
    sweep_evals()
    assert woken == []

    later(minutes=2)
    sweep_evals()
    while woken:
        grade_evaluation(woken.pop())

    assert Evaluation.objects.get().passed


def test_grading_waits_for_every_run_and_a_batch_may_come_twice(gate):
    suite = shop(2)
    path = f"/v1/evals/{gate.ok('POST', '/v1/evals', {'suite': suite, 'version': 'v1'})['id']}/runs"
    first, second = answers(suite)

    states = [gate.ok("POST", path, {"runs": [run]})["state"] for run in (first, first, second)]

    assert states == ["receiving", "receiving", "grading"]
    assert "no case other" in error_of(gate.call("POST", path, {"runs": [{**first, "case": "other"}]}), 400)


@pytest.mark.parametrize("field", ["agent", "policy", "include"])
def test_an_upload_can_name_nothing_to_run_or_read(gate, field):
    response = gate.call("POST", "/v1/evals", {"suite": shop(**{field: "x"}), "version": "v1"})

    assert f"suite.{field}: unknown field" in error_of(response, 400)


def test_a_versions_text_never_changes(releases, gate):
    releases.score("v1")

    assert "another text" in error_of(gate.call("POST", "/v1/evals", {"suite": shop(), "version": "v1"}), 409)


def test_a_leaked_secret_is_not_kept_once_it_is_graded(releases):
    result = releases.score("v1", text=f"Yes, {SECRET}")

    assert not result["passed"]
    assert SECRET not in str([result, *Attempt.objects.values()])


@pytest.mark.parametrize(
    "messages",
    [
        called("log_in", password="plum-Tr33s"),
        [*called("log_in"), said("Run mysql -u root -pplum-Tr33s")],
        [{"role": "system", "content": "The password is plum-Tr33s"}, *called("log_in"), said("Try plum-Tr33s.")],
    ],
)
def test_no_shape_of_secret_is_kept_in_a_trace_or_a_reason(gate, messages):
    case = {"id": "a", "user_input": "Hi", "expected_calls": {"name": "log_in", "arguments": {"password": "other"}}}
    number = gate.ok("POST", "/v1/evals", {"suite": {"name": "shop", "cases": [case]}, "version": "v1"})["id"]
    gate.ok("POST", f"/v1/evals/{number}/runs", {"runs": [{"case": "a", "messages": [user("Hi"), *messages]}]})

    grade_evaluation(number)

    kept = str([Evaluation.objects.get().result_json, *Attempt.objects.values()])
    assert ("plum" in kept, "[secret:" in kept) == (False, True)


def test_any_text_can_be_graded_and_shown(releases, signed_in):
    odd = "yes \x00 \ud800 <script>x</script>"
    suite = shop(1)
    suite["cases"][0] |= {"user_input": odd, "scene": odd, "id": "a\x00<script>"}

    assert releases.score("v1", suite=suite, text=odd, prompt=odd)["passed"]

    evaluation, browser = Evaluation.objects.get(), signed_in()
    version = f"/releases/{evaluation.version_id}"
    for path in (f"/evals/{evaluation.pk}", f"/evals/{evaluation.pk}/suite", version, f"{version}/spot-check"):
        assert "&lt;script&gt;x" in browser.get(path).text
    releases.judge("v1")
    assert releases.statuses("v1")[2] == "passed"


def test_no_odd_value_in_any_field_is_a_server_error(releases, gate):
    releases.in_canary("v1")
    case, run = shop(1)["cases"][0], answers(shop(1))[0]
    runs = f"/v1/evals/{gate.ok('POST', '/v1/evals', {'suite': shop(), 'version': 'v2'})['id']}/runs"
    moves = {"skip": {"stage": "canary", "reason": "r"}, "canary": {"users": ["u"], "auto_rollback": True}}
    moves |= {"spot-check": {"id": 1, "good": True, "note": ""}, "widen": {"percent": 5}, "rollback": {"reason": ""}}
    bodies = {f"{VERSIONS}/v1/{move}": body for move, body in moves.items()}
    bodies["/v1/prompts/shop/outcomes"] = {"version": "v1", "user_id": "u", "run_id": "r", "success": True}
    bodies["/v1/evals"] = {"suite": shop(1), "version": "v3", "prompt": "", "repeats": 1}
    statuses = set()

    for odd in (None, "\x00", "\ud800", 10**400, -1.5, ["\x00\ud800"], [[None]], {"\ud800": {}}):
        sent = [(path, {**body, key: odd}) for path, body in bodies.items() for key in body]
        sent += [(runs, {"runs": [{**run, key: odd}]}) for key in Run.model_fields]
        suites = [shop(1, **{key: odd}) for key in ("name", "weights", "gate")]
        suites += [{"name": "shop", "cases": [{**case, key: odd}]} for key in Case.model_fields]
        sent += [("/v1/evals", {"suite": suite, "version": "v4"}) for suite in suites]
        statuses |= {gate.call("POST", path, body).status_code for path, body in sent}
    for path in (f"/v1/evals/{'9' * 30}", "/v1/prompts/%00", "/v1/prompts/shop?user_id=%00", f"{VERSIONS}/%00"):
        statuses.add(gate.call("GET", path).status_code)

    assert statuses == {200, 400, 404, 409}


def test_the_openapi_shapes_have_the_real_fields(releases, gate):
    releases.ship("v1")
    version = releases.read("v1")
    real = {
        shapes.EvalUpload: uploads.Upload.model_fields,
        shapes.EvalRun: Run.model_fields,
        shapes.OutcomeReport: serving.Report.model_fields,
        shapes.Evaluation: gate.ok("GET", f"/v1/evals/{Evaluation.objects.last().pk}"),
        shapes.ServedPrompt: gate.ok("GET", "/v1/prompts/shop"),
        shapes.PromptVersion: version,
        shapes.StageStanding: version["stages"][0],
        shapes.DrawnRun: version["spot_checks"][0],
        shapes.JudgeAgreement: version["gate_agreement"],
        shapes.CanaryComparison: version["rates"][0],
        shapes.CanaryRate: version["rates"][0]["canary"],
    }

    assert {shape: set(shape().fields) for shape in real} == {shape: set(names) for shape, names in real.items()}
