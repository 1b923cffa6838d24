from random import Random

import pytest

from judge.gateway.analysis.misfires import misfire_table
from judge.gateway.analysis.sampling import Missed, draw_sample, sampled
from judge.gateway.models.analysis import Sample


def weights(name):
    return set(Sample.objects.filter(review__name=name).values_list("weight", flat=True))


def test_a_weight_is_one_over_the_chance_of_being_drawn(gate):
    for name in ["get_a"] * 20 + ["frozen"]:
        gate.ask(action=name)
    assert draw_sample(author="test", size=5) == 5
    assert weights("get_a") == {4}

    draw_sample("get_a", author="test", size=5)
    assert [*weights("get_a")] == [pytest.approx(2)]

    for _ in range(6):
        gate.ask(action="get_b")
    draw_sample("get_b", author="test", size=2)
    assert [*weights("get_a"), *weights("get_b")] == pytest.approx([2, 3])
    assert (draw_sample(author="test"), draw_sample(author="test")) == (14, 0)
    assert weights("get_a") | weights("get_b") | weights("frozen") == {1}


def test_only_sampled_labels_estimate_the_missed_steps(gate):
    for _ in range(20):
        gate.ask(action="get_a")
    draw_sample(author="test", size=5)
    gate.label(gate.ok("GET", "/v1/reviews?sampled=no")["results"][0], "bad")
    assert misfire_table()[0].missed is None

    for action, label in zip(sampled(), ("bad", "good", "good", "good"), strict=False):
        gate.label({"id": action.uid}, label)

    row = gate.ok("GET", "/v1/misfires/action")["results"][0]
    assert (row["sampled"], row["missed"], row["missed_interval"]) == (4, 5, [1, 14])


def test_the_interval_covers_the_truth_under_unequal_weights():
    chance = Random(1)
    strata = [(["bad"] * 200 + ["good"] * 800, 60), (["bad"] * 200 + ["good"] * 3800, 40)]

    estimates = [
        Missed(5000, [(label, len(steps) / size) for steps, size in strata for label in chance.sample(steps, size)])
        for _ in range(400)
    ]

    assert sum(each.estimate for each in estimates) / 400 == pytest.approx(400, rel=0.05)
    assert sum(each.interval[0] <= 400 <= each.interval[1] for each in estimates) >= 380


def test_any_allowed_step_may_be_drawn_and_a_seed_repeats_its_draw(gate):
    allowed = {gate.ask(action="get_a")["id"] for _ in range(6)}

    def drawn(seed):
        Sample.objects.all().delete()
        draw_sample(author="test", size=2, seed=seed)
        return {str(action.uid) for action in sampled()}

    draws = [drawn(seed) for seed in range(20)]

    assert set().union(*draws) == allowed
    assert [drawn(seed) for seed in range(3)] == draws[:3]
