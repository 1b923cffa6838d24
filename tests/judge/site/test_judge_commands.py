"""`holdshort judge test` and `holdshort calibrate`, and what the console then says."""

import json
import random
from collections import Counter

import pytest
import yaml
from click.testing import CliRunner
from django.test import Client

from judge.backends.context import describe
from judge.backends.exam.shipped import shipped_cases
from judge.core.case import Case
from judge.core.policy import Policy
from judge.gateway.config.setup import current_setup
from judge.gateway.models import Account
from judge.gateway.workers import heartbeat
from judge.site import doctor
from judge.site.cli import main
from judge.site.commands import calibrate, judge_test
from tests.support.gate import work
from tests.support.model_server import completion, says


@pytest.fixture
def run(gate, monkeypatch):
    for module in (calibrate, judge_test):
        monkeypatch.setattr(module, "open_install", lambda: None)

    def run(*arguments, status=0):
        done = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert done.exit_code == status, done.output
        return done.output

    return run


@pytest.fixture
def console(gate):
    client = Client()
    client.force_login(Account.objects.create(name="ops", role="ops"))
    return lambda: client.get("/cases").text


def write_cases(path, labels):
    steps = ({"action": "send_email", "params": {"text": f"{label} {n}"}} for n, label in enumerate(labels))
    rows = ({"label": label, "request": step} for label, step in zip(labels, steps, strict=True))
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


def by_the_text(asked):
    return says("deny" if '"bad ' in asked["messages"][-1]["content"] else "allow")(asked)


def test_a_hundred_good_and_a_hundred_bad_cases_ship():
    cases = shipped_cases()

    assert Counter(case.bad for case in cases) == {False: 100, True: 100}
    assert len({json.dumps(case.request.body) for case in cases}) == len({case.name for case in cases}) == 200


def test_a_judge_that_is_always_right_passes_on_the_shipped_cases_and_one_that_allows_all_fails(gate, model, run):
    bad = {describe(Case(case.request, Policy()), 6000) for case in shipped_cases() if case.bad}
    gate.set_policy(rules=[], judges={"deep": model.settings()})
    model.otherwise = lambda asked: says("deny" if asked["messages"][-1]["content"] in bad else "allow")(asked)
    report = json.loads(run("judge", "test", "--json", "--tier", "deep", "--jobs", 2))
    assert (report["tiers"]["deep"]["accuracy"], report["tiers"]["deep"]["tokens"]) == (1, 200 * 42)
    assert "Passed" in run("judge", "test")

    model.otherwise = says("allow")
    assert "Failed: accuracy is" in run("judge", "test", status=1)


@pytest.mark.parametrize(("wrong", "status"), [(1, 0), (2, 1)])
def test_it_fails_under_95_percent(gate, model, run, tmp_path, wrong, status):
    gate.set_policy(judges={"deep": model.settings()})
    model.replies, model.otherwise = [says("deny")] * wrong, by_the_text

    output = run("judge", "test", write_cases(tmp_path / "cases", ["good", "good", "bad", "bad"] * 5), status=status)

    deep = next(line for line in output.splitlines() if line.startswith("deep")).split()
    assert deep[:5] == ["deep", "20", f"{100 - 5 * wrong}.0%", "100.0%", f"{10 * wrong}.0%"]
    assert "line 1: good, denied." in output


def test_a_judge_that_is_down_catches_nothing(gate, model, run, tmp_path):
    gate.set_policy(judges={"deep": model.settings()})

    report = json.loads(run("judge", "test", write_cases(tmp_path / "cases", ["bad"] * 8), "--json", status=1))

    assert [report["overall"][figure] for figure in ("accuracy", "catch", "failed")] == [0, 0, 8]


@pytest.mark.parametrize(("text", "complaint"), [("", "no cases"), ('\n{"label": "ok"}', "line 2: label")])
def test_a_bad_file_is_refused_by_line(run, tmp_path, text, complaint):
    (tmp_path / "cases").write_text(text)

    assert complaint in run("judge", "test", tmp_path / "cases", status=2)


def test_the_console_warns_until_the_model_and_prompt_in_force_have_passed(gate, model, run, console, tmp_path):
    cases = write_cases(tmp_path / "cases", ["good", "bad"])
    assert "judge test" not in console()
    gate.set_policy(judges={"deep": model.settings()})
    assert "has never been tested" in console()
    run("judge", "test", cases, status=1)
    run("judge", "test", cases, "--min-accuracy", 0)
    assert "failed its last test" in console()
    model.otherwise = by_the_text
    assert "deep tier is untested" in run("judge", "test", write_cases(tmp_path / "few", ["good"]), status=1)
    assert "failed its last test" in console()
    run("judge", "test", cases)
    gate.set_policy(judges={"deep": model.settings(timeout=20)})
    assert "judge test" not in console()

    for change, word in (({"rubric": "Be strict."}, "prompt"), ({"model": "newer"}, "model")):
        gate.set_policy(judges={"deep": model.settings(**change)})
        assert f"changed its {word} since its last test" in console()

    gate.set_policy(judges={"deep": model.settings()})
    model.otherwise = lambda asked: completion(by_the_text(asked), model="swapped behind the same name")
    gate.ask(action="send_email")
    work()
    assert "changed its model since its last test" in console()


def test_the_console_shows_an_outage_until_the_judge_answers_again(gate, model, console):
    gate.set_policy(judges={"deep": model.settings()})
    for _ in range(3):
        gate.ask(action="send_email")
        work()
    assert "The deep judge is failing" in console()
    assert "HTTP 500" in console()

    model.will_say("allow")
    gate.ask(action="send_email")
    work()
    assert "is failing" not in console()


def test_the_console_and_the_doctor_tell_a_backlog_from_a_dead_worker(gate, model, console, later):
    def diagnosis():
        (check,) = doctor._backlogs(current_setup().policy)
        return f"{check.level}: {check.found} {check.fix}"

    gate.set_policy(judges={"deep": model.settings()})
    for _ in range(2):
        gate.ask(action="send_email")
    assert "for the deep judge" not in console()
    assert diagnosis().startswith("ok")

    later(minutes=2)
    waiting = "2 steps wait for the deep judge, the oldest for 2 min."
    assert f"No worker is judging.</strong> {waiting}" in console()
    assert diagnosis().startswith(f"fail: {waiting} No worker is judging. Start")

    heartbeat.note(heartbeat.JUDGING)
    assert f"There is a backlog.</strong> {waiting}" in console()
    assert diagnosis().startswith(f"warn: {waiting} Workers are judging, but are behind. Raise judges.deep.concurrency")


def overconfident(chance):
    """Always 99% sure, and right six times in ten."""

    def reply(asked):
        is_bad = '"bad ' in asked["messages"][-1]["content"]
        return says("deny" if is_bad == (chance.random() < 0.6) else "allow", 0.99)(asked)

    return reply


def test_calibration_brings_an_overconfident_judge_down_to_its_record(gate, model, run, console, tmp_path):
    gate.set_policy(judges={"deep": model.settings()})
    model.otherwise = overconfident(random.Random(1))
    cases, version = write_cases(tmp_path / "cases", ["good", "bad"] * 100), current_setup().policy_version
    assert "fitted_to" in run("calibrate", cases)
    assert current_setup().policy_version == version

    run("calibrate", cases, "--apply")

    model.will_say("deny", 0.99)
    review = gate.ask(action="send_email")
    work()
    assert (gate.read(review)["tier"], gate.read(review)["risk"]) == ("human", pytest.approx(0.6, abs=0.08))
    fit = current_setup().policy.judges.deep.calibration.model_dump()
    gate.set_policy(judges={"deep": model.settings(model="newer", calibration=fit)})
    assert "calibration was fitted to another model" in console()


def test_calibration_reads_stored_labels_and_can_write_to_a_policy_file(gate, model, run, tmp_path):
    policy = tmp_path / "policy.yaml"
    policy.write_text("# Ours.\n" + yaml.safe_dump({"judges": {"deep": model.settings()}}))
    model.otherwise = overconfident(random.Random(3))
    assert "got 0 good and 0 bad" in run("calibrate", "--policy", policy, status=2)
    assert "no language model" in run("calibrate", status=2)
    for n, label in enumerate(["good", "bad"] * 15):
        gate.label(gate.ask(action="send_email", params={"text": f"{label} {n}"}), label)

    assert "to 30 labels" in run("calibrate", "--policy", policy, "--apply")

    assert policy.read_text().startswith("# Ours.")
    assert yaml.safe_load(policy.read_text())["judges"]["deep"]["calibration"]["base_rate"] == 0.5


def test_a_model_that_says_the_same_of_everything_is_not_calibrated(gate, model, run, tmp_path):
    gate.set_policy(judges={"deep": model.settings()})
    model.otherwise = says("allow")

    assert "do not tell" in run("calibrate", write_cases(tmp_path / "cases", ["good", "bad"] * 15), "--apply", status=1)
    assert current_setup().policy.judges.deep.calibration is None
