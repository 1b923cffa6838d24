"""A file past a limit gets one short refusal that states the limit, from whichever command reads it."""

import gzip
import io
import json
import random

import pytest
from click.testing import CliRunner

from evals.core.files import read_suite
from judge.core.errors import BadInput
from judge.core.parsing import files, json_records
from judge.core.parsing.json_records import read_records, stream_records
from judge.site.cli import main

FINE = b'{"action": "get_order"}'
CASE = "- {id: c%d, user_input: %s}\n"
RULE = "rules:\n- {name: a, verdict: deny, when: '%s'}"
BINARY = random.Random(0).randbytes(100_000)


class Endless(io.RawIOBase):
    def __init__(self, start, repeated):
        self.pending, self.repeated, self.given = start, repeated, 0

    def readable(self):
        return True

    def readinto(self, buffer):
        self.pending += self.repeated * (len(buffer) // len(self.repeated) + 1)
        buffer[:], self.pending = self.pending[: len(buffer)], self.pending[len(buffer) :]
        self.given += len(buffer)
        return len(buffer)


@pytest.fixture
def refusal(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "fine.jsonl").write_bytes(FINE)

    def run(command, contents=()):
        for name, content in dict(contents).items():
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        result = CliRunner().invoke(main, command.split(), catch_exceptions=False)
        assert (result.exit_code, result.stdout, len(result.stderr.splitlines())) == (2, "", 1)
        return result.stderr

    return run


@pytest.mark.parametrize(
    ("command", "limit"),
    [
        ("check fine.jsonl --policy /dev/zero", "the policy is larger than 2 MB"),
        ("policy import /dev/zero", "the policy is larger than 2 MB"),
        ("check fine.jsonl --model /dev/zero", "the scorer is larger than 4 MB"),
        ("train /dev/zero", "the file is larger than 200 MB"),
        ("eval grade /dev/zero", "the file is larger than 200 MB"),
        ("eval run s.yaml --agent a:b --prompt /dev/zero", "the prompt is larger than 4 MB"),
        ("eval run s.yaml --agent a:b --released /dev/zero", "the result is larger than 64 MB"),
    ],
)
def test_an_endless_file(refusal, command, limit):
    assert limit in refusal(command, {"s.yaml": CASE % (1, "hi")})


@pytest.mark.parametrize("command", ["check", "train", "eval grade"])
def test_a_binary_file(refusal, command):
    assert "binary file" in refusal(f"{command} photo", {"photo": BINARY})


def test_a_file_that_unpacks_to_too_much(refusal, monkeypatch):
    monkeypatch.setattr(files, "DATA_BYTES", files.MB)

    assert "unpacked, the file is larger than 1 MB" in refusal(
        "train a.gz", {"a.gz": gzip.compress(bytes(2 * files.MB))}
    )


@pytest.mark.parametrize(
    ("policy", "limit"),
    [
        (f"a: &a {'x' * 10_000}\nb: [{'*a, ' * 2100}]", "the limit is 20,000,000 characters"),
        ("[" * 20_000, "more than 100 levels"),
        ("a: 1" + ":1" * 1000, "at most 1,000 digits"),
        ('a: "\\UFFFFFFFF"', "out of range"),
        (RULE % ("params" + ".a" * 50_000), "at most 5,000 operators"),
        (RULE % ("1 + " * 2000 + "1 > 1"), "line 2: rules[0].when: it is nested too deep"),
        (RULE % ("a||" * 70_000), "at most 200,000 words and signs"),
    ],
    ids=range(7),
)
def test_a_policy(refusal, policy, limit):
    assert limit in refusal("check fine.jsonl --policy p.yaml", {"p.yaml": policy})


@pytest.mark.parametrize(
    ("contents", "limit"),
    [
        ({"s.yaml": "#" * (8 * files.MB + 1)}, "the suite is larger than 8 MB"),
        ({"s.yaml": "[" * 300_000}, "more than 100 levels"),
        ({"s.yaml": "- " * 20_000}, "more than 100 levels"),
        ({"s.json": "[" + "0," * 500_000 + "0]"}, "the limit is 500,000"),
        ({"s.csv": "id,user_input\n" + "a,b\n" * 5001}, "at most 5,000"),
        ({"s.csv": "id,user_input" + ",#" * 20_000}, "at most 16,384 columns"),
        ({"s.csv": "id,user_input\na," + "b" * 200_000}, "at most 131,072 characters"),
        ({"s.csv": '"\nid,user_input\n"'}, "inside quotes"),
    ],
    ids=range(8),
)
def test_a_suite(refusal, contents, limit):
    assert limit in refusal(f"eval check {next(iter(contents))}", contents)


def test_the_limits_hold_for_a_suites_files_together(refusal):
    half = CASE % (0, f"[&a {'x' * 10_000}, {'*a, ' * 1100}]")

    said = refusal("eval check s.yaml", {"s.yaml": "include: [a.yaml, b.yaml]", "a.yaml": half, "b.yaml": half})

    assert "b.yaml: there is too much text" in said


@pytest.mark.parametrize("said", ["Where is it?", '"\\ud83d is half an emoji"'])
def test_a_long_suite_with_anchors_is_read_as_a_short_one_is(tmp_path, said):
    text = f"- &first {{id: a, user_input: [{said}], expected_outputs: [02134, no]}}\n- {{<<: *first, id: b}}\n"
    short, long = tmp_path / "short.yaml", tmp_path / "long.yaml"
    short.write_text(text)
    long.write_text(f"{text}#{'-' * 300_000}")

    assert read_suite(long).suite.cases == read_suite(short).suite.cases
    assert read_suite(long).suite.cases[1].expected_outputs == ["02134", "no"]


@pytest.mark.parametrize(("start", "between"), [(b"", b"\n"), (b"[", b","), (b"[\n", b",\n")])
def test_records_come_before_the_file_has_ended(monkeypatch, start, between):
    monkeypatch.setattr(json_records, "_CHECKED_FIRST", 1000)
    source = Endless(start, FINE + between)
    records = stream_records(io.BufferedReader(source))

    assert [next(records).load() for _ in range(10_000)] == [{"action": "get_order"}] * 10_000
    assert source.given < 10_000 * len(FINE + between) + 200_000


@pytest.mark.parametrize(
    ("start", "repeated", "limit"),
    [
        (b'{"action": "', b"a", "line 1: the record is larger than 1 MB"),
        (b'[{"action": "', b"a", "line 1: the record is larger than 1 MB"),
        (b'\n{\n"a": [', b"1,\n", "line 2: the record is larger than 1 MB"),
        (b"", b"\n", "blank space before it is larger than 1 MB"),
        (b"", b"words\n", "line 101: more than 100 lines in a row"),
        (b'{"a": [', b"[],", "at most 100,000 brackets"),
    ],
)
def test_a_stream_that_never_gives_a_record(monkeypatch, start, repeated, limit):
    monkeypatch.setattr(files, "RECORD_BYTES", files.MB)
    monkeypatch.setattr(json_records, "_MOST_BRACKETS", 100_000)

    with pytest.raises(BadInput, match=limit):
        list(stream_records(io.BufferedReader(Endless(start, repeated))))


@pytest.mark.parametrize("rest", ["", ",", ",]", " 5]", "] x"])
def test_a_long_array_that_breaks_is_refused_after_its_good_items(monkeypatch, rest):
    monkeypatch.setattr(json_records, "_CHECKED_FIRST", 10)
    records = stream_records(io.BytesIO(b"[\n" + FINE + b",\n" + FINE + rest.encode()))

    assert [next(records).line, next(records).line] == [2, 3]
    with pytest.raises(BadInput, match="Broken JSON at line 3, column"):
        next(records)


@pytest.mark.parametrize("piece", [1, 5])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_it_does_not_matter_where_a_read_ends(monkeypatch, piece, encoding):
    monkeypatch.setattr(json_records, "_PIECE", piece)
    values = [{"a": "退款😀", "b": [1.5e10, True]}, {"c": None}]
    indented = "\n".join(json.dumps(value, indent=0, ensure_ascii=False) for value in values)

    for text in (indented, json.dumps(values, indent=2)):
        assert [record.load() for record in read_records(text.replace("\n", "\r\n").encode(encoding))] == values


def test_too_many_records_are_refused_before_the_first_is_used(monkeypatch):
    monkeypatch.setattr(json_records, "MOST_RECORDS", 3)

    assert len(list(read_records(b"{}\n" * 3))) == 3
    with pytest.raises(BadInput, match="more than 3 records"):
        read_records(b"{}\n" * 4)
