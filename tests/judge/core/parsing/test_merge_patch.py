import pytest

from judge.core.errors import BadInput
from judge.core.parsing.merge_patch import apply_patch, make_patch


@pytest.mark.parametrize(
    ("before", "after", "patch"),
    [
        ({"a": 1, "b": None}, {"a": 1.0, "b": None}, {}),
        ({"a": 1}, {"a": True}, {"a": True}),
        ({"a": 1, "b": 2}, {"b": 2}, {"a": None}),
        ({"a": {"b": 1, "c": 2}}, {"a": {"b": 3, "c": 2}}, {"a": {"b": 3}}),
        ({"a": [1, 2]}, {"a": [1, None]}, {"a": [1, None]}),
        ({"a": 1}, {"a": {}}, {"a": {}}),
    ],
)
def test_a_patch_holds_only_the_change_and_reproduces_it(before, after, patch):
    assert make_patch(before, after) == patch
    assert apply_patch(before, patch) == after


def test_null_cannot_be_set_since_a_patch_would_read_it_as_removal():
    with pytest.raises(BadInput, match=r"a\.b: an edit cannot set null"):
        make_patch({"a": {"b": 1}}, {"a": {"b": None}})
