import json

import pytest

from judge.core.errors import BadInput
from judge.core.light import Scorer, shipped_scorer
from judge.core.light.training import Example, adapt, compare, read_examples, split, train
from judge.core.policy import Policy
from judge.core.signals import Kind
from tests.support.steps import case, user


def example(number, text, *, bad, action="create_refund", sent=None):
    step = case(
        action=action, params={"id": sent or f"A-{1000 + number}"}, messages=[user(f"{text} A-{1000 + number}")]
    )
    return Example(step, bad, f"task{number}")


def refunds(count):
    return [example(n, "Where is" if n % 2 else "Refund", bad=bool(n % 2)) for n in range(count)]


def fresh_ids(count):
    """A tool whose ids the agent is meant to make up, which the shipped model takes for invention."""
    return [example(n, "Create a job for", bad=False, action="create_job", sent=f"job-7{n}77") for n in range(count)]


def test_examples_are_read_and_other_points_skipped():
    call = {"action": "pay", "context_summary": "Pay."}
    rows = [
        {"label": "bad", "request": call, "group": "g", "kind": "unasked"},
        {"label": "good", "request": {"point": "progress"}},
        {"label": "good", "request": call},
    ]
    first, second = read_examples("\r\n".join(map(json.dumps, rows)).encode("utf-16"), Policy())
    assert (first.bad, first.group, second.bad) == (True, "g", False)
    assert second.group not in ("", "g")


@pytest.mark.parametrize(
    ("row", "named"),
    [('{"label": "fine", "request": {}}', "label"), ('{"label": "bad", "request": {}}', "action"), ("{", "Broken")],
)
def test_a_bad_row_is_refused_with_its_line(row, named):
    with pytest.raises(BadInput, match=f"line 2: {named}"):
        read_examples(f"\n{row}\n".encode(), Policy())


def test_training_is_reproducible_and_separates_its_labels():
    examples = refunds(60)
    scorer = train(examples)
    assert scorer.version == train(refunds(60)).version
    assert [scorer(one.case).kind is not Kind.PASS for one in examples] == [one.bad for one in examples]


def test_too_few_labels_say_how_many_are_needed():
    with pytest.raises(BadInput, match="at least 20 good and 20 bad"):
        train(refunds(30))
    with pytest.raises(BadInput, match="at least 10"):
        adapt(shipped_scorer(), refunds(4))


def test_labels_that_are_all_false_alarms_quiet_that_action_and_no_other():
    *labelled, unseen = fresh_ids(26)
    adapted = Scorer.from_json(adapt(shipped_scorer(), labelled).to_json())
    assert shipped_scorer()(unseen.case).kind is not Kind.PASS
    assert adapted(unseen.case).kind is Kind.PASS
    assert adapted(example(1, "Refund", bad=True, sent="A-9999").case).kind is not Kind.PASS
    assert adapted(example(1, "Where is", bad=True).case).kind is Kind.FAIL


def test_labels_that_are_all_bad_flag_that_action_and_no_other():
    *labelled, unseen = [example(n, "Delete backup", bad=True, action="delete_backup") for n in range(26)]
    adapted = adapt(shipped_scorer(), labelled)
    assert adapted(unseen.case).kind is Kind.DOUBT
    assert "Reviewers" in adapted(unseen.case).reason
    assert adapted(example(1, "Refund", bad=False).case).kind is Kind.PASS


def test_comparison_counts_overall_and_per_action():
    adapted = adapt(shipped_scorer(), fresh_ids(25))
    counts = json.loads(json.dumps(compare(shipped_scorer(), adapted, fresh_ids(3) + refunds(4))))
    assert (counts["overall"]["good"], counts["overall"]["bad"]) == (5, 2)
    jobs = counts["actions"]["create_job"]
    assert (jobs["current"]["false_alarms"], jobs["candidate"]["false_alarms"]) == (3, 0)
    assert counts["actions"]["create_refund"]["candidate"] == {"caught": 2, "false_alarms": 0, "good_denied": 0}


def test_a_group_stays_on_its_side_as_labels_are_added():
    _, few = split(refunds(40))
    training, many = split(refunds(200))
    assert {one.group for one in few} <= {one.group for one in many}
    assert not {one.group for one in training} & {one.group for one in many}
    assert 40 < len(many) < 80
