import json
from datetime import date

import pytest

from evals.core.dimensions import TEMPLATES
from evals.core.files import read_suite
from evals.core.health import age_of, near_duplicates
from evals.core.suite import Case
from judge.core.errors import BadInput

CASE = {
    "id": "7",
    "user_input": ["Wo ist Müllers Paket, bitte?"],
    "expected_calls": [{"name": "track", "arguments": {"zip": "02134", "on": "2026-01-05", "signed": "no"}}],
    "expected_outputs": ["12:30", "17.5"],
}
CALLS = json.dumps(CASE["expected_calls"]).replace('"', '""')
YAML = """\
- id: 7
  user_input: Wo ist Müllers Paket, bitte?
  expected_calls: {name: track, arguments: {zip: 02134, on: 2026-01-05, signed: no}}
  expected_outputs: [12:30, 17.5]
"""
TABLE = f'ID;User input;Expected calls;Expected outputs\r\n7;Wo ist Müllers Paket, bitte?;"{CALLS}";"12:30\n17.5"\r\n'


def read(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_suite(tmp_path / name).suite


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("s.yaml", YAML),
        ("s.json", json.dumps({"cases": [CASE]}, indent="\t")),
        ("s.json", json.dumps([CASE])),
        ("s.jsonl", f"\n{json.dumps(CASE)}\r\n"),
        ("s.csv", TABLE.encode("utf-8-sig")),
        ("s.csv", f"sep=;\r\nOur cases;;;\r\n;;;\r\n{TABLE};;;\r\n"),
        ("s.csv", TABLE.encode("cp1252")),
        ("s.CSV", TABLE.replace(";", "\t").encode("utf-16")),
    ],
)
def test_every_format_gives_the_same_case(tmp_path, name, content):
    assert [case.as_json() for case in read(tmp_path, name, content).cases] == [CASE]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16-le"])
@pytest.mark.parametrize("said", ["é", "«Größe» – 5 €…", "¿Dónde está? ½ ° ™"])
def test_a_table_keeps_its_letters_however_few_and_odd(tmp_path, encoding, said):
    (case,) = read(tmp_path, "s.csv", f"id,user_input\na,{said}".encode(encoding)).cases

    assert case.user_input == [said]


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        (
            "s.yaml",
            "- id: a\n  user_input: hi\n  expected_output: x",
            "line 3: expected_output: unknown field. Did you",
        ),
        ("s.yaml", "cases:\n- id: a\n  user_input: hi\n- id: b", "line 4: user_input: this field is required"),
        ("s.yaml", "- {id: a, user_input: x}\n- {id: a, user_input: y}", "line 2: id: a is already used at"),
        ("s.yaml", "- id: a\n  id: b", "line 2: [0].id: this key appears twice"),
        ("s.yaml", "- id: a\n  user_input: [hi\n- id: b", "line 2: not valid YAML"),
        ("s.yaml", "cases: []\ngate:\n  floors: {safety: 900}", "line 3: gate.floors.safety: expected less"),
        ("s.yaml", "include: [gone.csv]", "line 1: include: no file matches gone.csv"),
        ("s.yaml", "&a [*a]", "line 1: the file: it is nested too deep"),
        ("s.yaml", "- id: a\n  user_input: x\n  added: 1/2/26", "line 3: added: expected a date as YYYY-MM-DD"),
        ("s.yaml", "", "line 1: cases: there are none"),
        ("s.json", '[\n{"id": "a",\n "user_input": "x",\n "kind": "gold"}]', "line 4: kind: expected 'golden'"),
        ("s.jsonl", '{"id":"a","user_input":"x"}\n\n{"id":"b","user_input":{}}', "line 3: user_input[0]:"),
        ("s.jsonl", '{"id":"a","user_input":"x"}\n{"id"', "line 2: Broken JSON"),
        ("s.csv", 'id,user_input,expected_calls\na,"x\ny",\nb,x,[{', "line 4: expected_calls: Broken JSON"),
        ("s.csv", "id,user_input\na,退款".encode("gbk"), "line 2: the text is not UTF-8"),
        (
            "s.csv",
            ("id,user_input\n" + "a,Where is it\n" * 400 + "b,Где заказ").encode("cp1251"),
            "line 402: the text is",
        ),
        ("s.csv", "id,user_input,forbidden_calls\na,x,pay(5)", "line 2: forbidden_calls[0].name: expected one"),
        ("s.csv", "id,user_input\na,one, two", "line 2: column 3: it has no heading"),
        ("s.csv", "id,user_input,forbiden_calls\na,x,y", "line 1: forbiden_calls: unknown column"),
        ("s.csv", "id,user_input,added\na,x,01/02/2026", "line 2: added: 01/02/2026 is not one clear date"),
        ("s.csv", "id,user_input,expected_outputs\na,x,8.40888E+11", "line 2: expected_outputs: the spreadsheet"),
        ("s.csv", 'id,user_input\na,"x\nb,y', "line 2: not valid CSV"),
    ],
)
def test_a_malformed_suite_is_refused_with_file_line_and_field(tmp_path, name, content, problem):
    with pytest.raises(BadInput) as refusal:
        read(tmp_path, name, content)

    assert f"{tmp_path / name}: {problem}" in str(refusal.value)


def test_included_and_captured_files_join_the_suite(tmp_path):
    (tmp_path / "more.csv").write_text("id,user_input,forbidden_calls\nb,two,pay; wire")
    (tmp_path / "s.captured.yaml").write_text("- {id: c, user_input: three}")

    suite = read(tmp_path, "s.yaml", "include: '*.csv'\nweights: {safety: 50}\ncases: [{id: a, user_input: one}]")

    assert list(suite.by_id()) == ["a", "b", "c"]
    assert [call.name for call in suite.cases[1].forbidden_calls] == ["pay", "wire"]
    assert suite.all_weights == {**TEMPLATES["balanced"], "safety": 50}


def test_a_question_mark_may_stand_in_a_list(tmp_path):
    suite = read(tmp_path, "s.yaml", "- id: a\n  user_input: [Where is my order?, Why? Cancel it.]")

    assert suite.cases[0].user_input == ["Where is my order?", "Why? Cancel it."]


def test_each_template_adds_up_to_100():
    assert {sum(weights.values()) for weights in TEMPLATES.values()} == {100}


def test_age_new_cases_and_near_duplicates():
    inputs = ["Where is my order 1001?", "where is my order 2002", "Close my account", "退款"]
    dates = [date(2026, 1, 1), date(2026, 3, 20), None, None]
    cases = [Case(id=f"c{n}", user_input=text, added=dates[n]) for n, text in enumerate(inputs)]

    age = age_of(cases, date(2026, 4, 1), {"c2": date(2026, 2, 1)})

    assert (age.new, age.undated, age.median, age.newest, age.standing) == (1, 1, 59, 12, "above")
    assert near_duplicates(cases) == [("c0", "c1")]
