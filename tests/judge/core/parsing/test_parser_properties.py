"""Seeded property tests: whatever the input, a reader gives a value or a clear refusal, and no check crashes."""

import json
from contextlib import suppress

import yaml
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from judge.core.errors import BadInput
from judge.core.parsing import strict_json
from judge.core.parsing.json_records import read_records
from judge.core.parsing.merge_patch import apply_patch, make_patch
from judge.core.policy import Policy
from judge.core.policy.policy_file import accept_policy
from judge.core.request import FIELDS, read_request
from judge.core.secrets.masking import Masker
from judge.core.vocabulary import Point
from tests.support.steps import judged


def seeded(test):
    return seed(1)(settings(max_examples=200, deadline=None, database=None)(test))


def values(leaves, keys):
    return st.recursive(
        leaves, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3), max_leaves=8
    )


def made_of(pieces):
    return st.lists(st.sampled_from(pieces.split("¦")), max_size=14).map("".join)


TEXT = st.text(st.characters(), max_size=20)
SCALARS = st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TEXT
JSON = values(st.none() | SCALARS, TEXT)
WORDS = st.sampled_from(["role", "user", "tool", "content", "tool_calls", "function", "name", "type", "id", *Point])
POLICY_WORDS = st.sampled_from([*Policy.model_fields, "deep", "light", "type", "openai", "when", "name", "risk", "url"])
SQL = made_of(
    "SELECT ¦DELETE ¦UPDATE t SET a=1 ¦FROM t ¦WHERE ¦1=1 ¦OR ¦(¦)¦'¦\"¦;¦--¦/*¦*/¦$$¦WITH x AS ¦\n¦\x00¦\ud800"
)
SHELL = made_of("rm ¦-rf ¦/¦~¦$(¦)¦`¦'¦\"¦|¦;¦&&¦<<E\n¦E\n¦{¦}¦a=¦$a¦sh -c ¦xargs ¦\\¦*¦>¦\x00¦\ud800")


def crashes(**step):
    return [signal.reason for signal in judged(**step).signals if "crashed" in signal.reason]


@seeded
@given(JSON)
def test_json_is_read_back_as_written(value):
    assert strict_json.loads(json.dumps(value, ensure_ascii=False)) == value


@seeded
@given(st.binary(max_size=40) | made_of('{¦}¦[¦]¦"a"¦:¦,¦1¦1e999¦NaN¦\n¦\r¦\ufeff¦ ').map(str.encode))
def test_any_file_gives_records_in_order_or_a_refusal(data):
    with suppress(BadInput):
        records = list(read_records(data))
        assert [record.line for record in records] == sorted(record.line for record in records)
        for record in records:
            with suppress(BadInput):
                json.dumps(record.load(), allow_nan=False)


@seeded
@given(
    st.dictionaries(st.sampled_from(FIELDS), values(st.none() | WORDS.map(str) | SCALARS, WORDS.map(str)), max_size=3)
)
def test_any_body_is_refused_or_judged_and_stays_readable_once_masked(body):
    body = {"action": "save", **body}
    try:
        read_request(body)
    except BadInput:
        return
    assert crashes(**body) == []
    assert read_request(Masker(b"").request(body)).action == body["action"]


@seeded
@given(TEXT | values(POLICY_WORDS | SCALARS, POLICY_WORDS).map(yaml.safe_dump))
def test_any_policy_is_accepted_or_refused_by_line(text):
    try:
        accept_policy(text)
    except BadInput as error:
        refusal = str(error)
    else:
        return
    assert refusal.startswith("line ")


@seeded
@given(SQL, SHELL)
def test_no_sql_or_shell_crashes_a_check(query, command):
    assert (
        crashes(action="run_sql", params={"query": query}) + crashes(action="bash", params={"command": command}) == []
    )


@seeded
@given(*[st.dictionaries(TEXT, values(SCALARS, TEXT), max_size=3)] * 2)
def test_a_merge_patch_turns_one_object_into_the_other(before, after):
    assert strict_json.canonical(apply_patch(before, make_patch(before, after))) == strict_json.canonical(after)
