import pytest

from judge.core.light.thresholds import LADDER, Advice, Band, recommend, spread
from judge.gateway.analysis.sampling import draw_sample, sampled
from judge.gateway.analysis.scope import EVERYTHING, Scope
from judge.gateway.analysis.tuning import tunings
from judge.gateway.config.setup import current_setup, installation
from judge.gateway.models import AuditEvent, PolicyVersion, Review, TrainedScorer
from reviews.tasks import retrain, roll_up
from tests.support.steps import user

NOW = (0.02, 0.5)


def advice(by_score, target=0.95):
    """Each score has its steps, good labels and bad labels."""
    bands = {score: spread(steps, good + bad, good, bad) for score, (steps, good, bad) in by_score.items()}
    return recommend([bands.get(rung, Band()) for rung in LADDER], target, NOW)


@pytest.mark.parametrize(
    ("by_score", "expected"),
    [
        ({0.001: (900, 20, 0), 0.9: (40, 0, 40)}, Advice(NOW)),
        ({0.001: (900, 20, 0), 0.2: (40, 0, 40)}, Advice((0.02, 0.2))),
        ({0.6: (20, 10, 10), 0.9: (40, 0, 40)}, Advice((0.02, 0.65))),
        ({0.03: (500, 50, 0), 0.9: (40, 0, 40)}, Advice((0.05, 0.5))),
        ({0.005: (100, 7, 3), 0.9: (40, 0, 40)}, Advice((0.005, 0.5))),
        ({0.6: (20, 0, 0), 0.9: (40, 0, 40)}, Advice((0.02, 0.65))),
        ({0.001: (900, 50, 0), 0.9: (40, 0, 12)}, Advice(labels_missing=18)),
        ({0.9: (40, 20, 20)}, Advice()),
        ({}, Advice(labels_missing=30)),
    ],
    ids=["keep", "lower", "raise", "idle reviews", "misses", "unlabelled", "few", "inseparable", "nothing"],
)
def test_the_recommendation(by_score, expected):
    assert advice(by_score) == expected


def test_an_allowed_label_speaks_for_others_only_if_it_was_sampled(gate):
    reviews = [gate.ask(action="get_order", messages=[user("Get my order.")]) for _ in range(21)]
    gate.label(reviews[0], "bad")
    assert tunings(EVERYTHING)[0].total == Band(21, 1, 0, 1)

    draw_sample(author="test", size=5)
    for action, label in zip(sampled().filter(label=""), ("bad", "good", "good", "good"), strict=False):
        gate.label({"id": action.uid}, label)

    total = tunings(EVERYTHING)[0].total
    picked_was_drawn = sampled().filter(uid=reviews[0]["id"]).exists()
    assert (total.labelled, total.bad) == (5, pytest.approx(21 * 2 / 5 if picked_was_drawn else 1 + 20 / 4))


def test_applying_saves_a_version_and_keeps_the_rest(gate, signed_in):
    gate.import_policy("# Ours.\nactions:\n  cancel_order: {risk: high}\n")
    client = signed_in("analyst")

    client.post("/tuning/apply?action=cancel_order", {"escalate": "0.05", "deny": "0.3"})

    version, settings = PolicyVersion.objects.latest("pk"), current_setup().policy.for_action("cancel_order")
    assert (version.author, version.text[:7]) == ("analyst", "# Ours.")
    assert (settings.risk, settings.thresholds.escalate, settings.thresholds.deny) == ("high", 0.05, 0.3)
    for escalate, deny in [("0.5", "0.1"), ("nan", "1"), ("0", "2"), ("", "")]:
        assert client.post("/tuning/apply?action=a", {"escalate": escalate, "deny": deny}).status_code == 400
    assert PolicyVersion.objects.latest("pk") == version


def test_retraining_and_activating(past, gate, signed_in):
    for action in Review.objects.filter(label="", point="before_tool_call", outcome="allowed"):
        gate.label({"id": action.uid}, "good")
    client = signed_in("analyst")
    roll_up()
    scored = tunings(Scope(action="cancel_order"))[0].total.steps

    assert "waiting for a worker" in client.post("/tuning/scorers/train", follow=True).text
    client.post("/tuning/scorers/train")
    retrain()
    retrain()
    candidate = TrainedScorer.objects.get()
    assert "Bad steps caught" in client.get("/tuning/scorers").text
    assert installation().scorer is None

    client.post("/tuning/scorers/activate", {"scorer": candidate.pk})

    assert installation().scorer == candidate
    assert AuditEvent.objects.filter(kind="scorer", actor="analyst").count() == 2
    after = tunings(Scope(action="cancel_order"))[0]
    assert (after.total.steps, after.left_out) == (0, scored)


def test_training_without_labels_says_why(signed_in):
    client = signed_in("analyst")
    client.post("/tuning/scorers/train")

    retrain()

    assert "Too few labels" in client.get("/tuning/scorers").text
