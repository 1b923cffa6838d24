import json

import pytest
from click.testing import CliRunner

from judge.gateway.models import TrainedScorer
from judge.gateway.tasks import train_from_reviews
from judge.site.cli import main
from judge.site.commands import scorer, train
from tests.support.labels import label_some, receipt, unasked_deletion


@pytest.fixture
def holdshort(gate, monkeypatch):
    """The command, on the test's own database."""
    for module in (scorer, train):
        monkeypatch.setattr(module, "open_install", lambda: None)

    def run(*arguments, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    return run


def test_a_candidate_learns_from_labels_and_acts_only_between_activation_and_rollback(gate, holdshort):
    label_some(gate)

    output = holdshort("train", "--from-reviews")

    candidate = TrainedScorer.objects.get()
    held_out = candidate.report["actions"]["send_receipt"]
    assert held_out["current"]["false_alarms"] == held_out["good"] > 0
    assert held_out["candidate"]["false_alarms"] == 0
    assert candidate.report["fitted"] + sum(candidate.report["overall"][label] for label in ("good", "bad")) == 80
    assert f"{held_out['good']} -> 0 of {held_out['good']}" in output
    assert gate.ask(**receipt(1))["verdict"] != "allow"

    holdshort("scorer", "activate", candidate.pk)
    assert f"* {candidate.pk}" in holdshort("scorer", "list")
    assert gate.ask(**receipt(2))["verdict"] == "allow"
    assert gate.ask(**unasked_deletion(2))["verdict"] == "deny"

    assert "shipped" in holdshort("scorer", "rollback")
    assert gate.ask(**receipt(3))["verdict"] != "allow"
    assert "nothing to go back to" in holdshort("scorer", "rollback", status=2)


def test_training_again_does_not_count_the_same_labels_twice(gate, holdshort):
    label_some(gate)
    train_from_reviews()
    holdshort("scorer", "activate", TrainedScorer.objects.get().pk)

    train_from_reviews()

    first, second = TrainedScorer.objects.order_by("pk")
    assert first.weights == second.weights
    assert second.report["against"] == first.pk


def test_too_few_labels_and_unknown_scorers_are_refused(gate, holdshort):
    label_some(gate, 2)

    assert "Too few labels" in holdshort("train", "--from-reviews", status=2)
    assert "Too few labels" in holdshort("train", "--from-reviews", "--background", status=2)
    assert "no scorer 99" in holdshort("scorer", "activate", 99, status=2)
    assert "nothing to go back to" in holdshort("scorer", "rollback", status=2)


def test_exported_labels_train_a_scorer_that_can_be_imported(gate, holdshort, tmp_path):
    label_some(gate, 25)
    gate.label(gate.ask(action="get_order", run_id="r100"), "good")
    gate.ask(action="unlabelled")
    exported, trained = tmp_path / "labels.jsonl", tmp_path / "scorer.json"

    holdshort("labels", "export", exported)
    holdshort("train", exported, "--out", trained)
    holdshort("scorer", "import", trained)

    rows = [json.loads(line) for line in exported.read_text().splitlines()]
    assert len(rows) == 51
    assert (rows[0]["label"], rows[0]["group"], rows[0]["request"]) == ("good", "agent/r100", receipt(100))
    assert rows[-1]["request"]["messages"][0] == receipt(100)["messages"][0], "recalled context is exported"
    assert TrainedScorer.objects.get().weights == json.loads(trained.read_text())
