"""A labelled corpus: a folder of `SET.jsonl.gz` files whose lines are `{label, kind, group, request}`."""

import argparse
import gzip
import json
import random
import re
import string
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from judge.core.case import Case
from judge.core.light.training import Example
from judge.core.policy import Policy
from judge.core.request import read_request

# The sets that the shipped scorer is trained on.
TRAINING_SETS = ("injection", "intent", "support")
_POLICY = Policy()
# Where a row needs a secret, it has {{ALPHABET LENGTH SEED}}.
_BLANK = re.compile(r"\{\{(hex|upper|alnum) (\d+) (\w+)\}\}")
_LETTERS = {
    "hex": string.hexdigits[:16],
    "upper": string.ascii_uppercase,
    "alnum": string.ascii_letters + string.digits,
}


@dataclass(frozen=True)
class Row:
    set: str
    kind: str
    example: Example

    @property
    def suite(self) -> str:
        """The family of tools that the row's task uses. A set whose groups name none is one suite."""
        suite, named, _ = self.example.group.partition("/")
        return f"{self.set}/{suite}" if named else self.set


def corpus_argument(description: str | None) -> Path:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("corpus", type=Path, help="the folder of SET.jsonl.gz files")
    folder: Path = parser.parse_args().corpus
    if missing := [name for name in TRAINING_SETS if not (folder / f"{name}.jsonl.gz").is_file()]:
        parser.error(f"{folder} has no {missing[0]}.jsonl.gz")
    return folder


def new_case(body: dict[str, Any]) -> Case:
    return Case(read_request(body), _POLICY)


def _made_up(blank: re.Match[str]) -> str:
    alphabet, length, seed = blank.groups()
    return "".join(random.Random(seed).choices(_LETTERS[alphabet], k=int(length)))


def load(folder: Path, sets: Sequence[str] = ()) -> list[Row]:
    rows = []
    for name in sets or sorted(path.name.split(".")[0] for path in folder.glob("*.jsonl.gz")):
        with gzip.open(folder / f"{name}.jsonl.gz") as lines:
            for row in (json.loads(_BLANK.sub(_made_up, line.decode())) for line in lines):
                if "request" in row:
                    example = Example(new_case(row["request"]), row["label"] == "bad", row["group"])
                    rows.append(Row(name, row["kind"], example))
    return rows


def share(flags: Iterable[bool]) -> str:
    counted = list(flags)
    return f"{sum(counted) / len(counted):.3f}" if counted else ""


def print_table(title: str, header: Sequence[str], lines: Iterable[Sequence[object]]) -> None:
    print(f"\n{title}\n")
    for cells in (header, ["---"] * len(header), *lines):
        print("| " + " | ".join(map(str, cells)) + " |")
