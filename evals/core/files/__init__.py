"""Reading a suite from the files that people keep in git."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from evals.core.files.documents import Size, as_suite, read_json, read_json_lines, read_yaml
from evals.core.files.spreadsheet import read_table
from evals.core.runs import MOST_REPEATS
from evals.core.suite import MOST_CASES, Case, Scoring, Slug, Suite, Text, Texts
from evals.core.validation import Locate, validated
from judge.core.errors import BadInput
from judge.core.parsing import files
from judge.core.parsing.documents import Document
from judge.core.parsing.strict_json import Path as Place
from judge.core.parsing.text import clip, decode, unix_lines
from judge.core.policy.section import Seconds, Section, Url

_READERS = {
    **{".yaml": read_yaml, ".yml": read_yaml, ".json": read_json, ".jsonl": read_json_lines},
    **{".ndjson": read_json_lines, ".csv": read_table, ".tsv": read_table},
}


class AgentSpec(Section):
    python: Text | None = None
    command: Text | None = None
    url: Url | None = None
    # The environment variable that holds a bearer token for `url`.
    key_env: Text | None = None

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if sum(map(bool, (self.python, self.command, self.url))) != 1:
            raise ValueError("give exactly one of python, command and url")
        return self


class Settings(Scoring):
    """A suite file's top level. Paths are relative to the file."""

    name: Slug | None = None
    agent: AgentSpec | None = None
    prompt: Text | None = None
    policy: Text | None = None
    repeats: Annotated[int, Field(ge=1, le=MOST_REPEATS, strict=True)] = 1
    concurrency: Annotated[int, Field(ge=1, le=256, strict=True)] = 4
    timeout: Seconds = 60
    include: Texts = []
    cases: list[Any] = []


@dataclass(frozen=True)
class SuiteFile:
    path: Path
    settings: Settings
    suite: Suite

    @property
    def folder(self) -> Path:
        return self.path.parent


def captured_path(path: Path) -> Path:
    """Where `eval pull` puts cases from production. It is part of the suite whenever it exists."""
    return path.with_name(f"{path.stem}.captured.yaml")


def read_bytes(path: Path, most: int, what: str) -> bytes:
    with _naming(path), path.open("rb") as file:
        return files.read_whole(file, most, what)


def read_prompt(path: Path) -> str:
    data = read_bytes(path, files.PROMPT_BYTES, "the prompt")
    with _naming(path):
        return unix_lines(decode(data))


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}.") from None
    except BadInput as error:
        raise BadInput(f"{path}: {error}", code=error.code) from None


def read_suite(path: Path) -> SuiteFile:
    size = Size()
    document = _document(path, size)
    settings = validated(Settings, document.value, _locator(path, document))
    documents = {path: document}
    for other in _included(path, settings, _locator(path, document)):
        if other not in documents:
            documents[other] = _document(other, size)
            if foreign := sorted(set(documents[other].value) - {"cases"}):
                where = _locator(other, documents[other])((foreign[0],))
                raise BadInput(f"{where}{clip(foreign[0])}: an included file holds only cases.")
    cases = _cases(documents)
    if not cases:
        raise BadInput(f"{path}: line 1: cases: there are none.")
    name = settings.name or re.sub(r"[^A-Za-z0-9_.-]+", "-", path.stem).strip("-._")[:100] or "suite"
    scoring = {field: getattr(settings, field) for field in Scoring.model_fields}
    suite = validated(Suite, {**scoring, "name": name, "cases": cases}, _locator(path, document))
    return SuiteFile(path, settings, suite)


def _document(path: Path, size: Size) -> Document:
    reader = _READERS.get(path.suffix.lower())
    if reader is None:
        raise BadInput(f"{path}: a suite's name ends in one of {', '.join(_READERS)}.")
    data = read_bytes(path, files.SUITE_BYTES, "the suite")
    with _naming(path):
        size.add_file(data)
        document = as_suite(reader(data))
        size.add_value(document.value)
    return document


def _locator(path: Path, document: Document, *within: str | int) -> Locate:
    def locate(place: Place) -> str:
        return f"{path}: line {document.line_of((*within, *place))}: "

    return locate


def _included(path: Path, settings: Settings, locate: Locate) -> Iterator[Path]:
    for index, pattern in enumerate(settings.include):
        found = [Path(pattern)] if Path(pattern).is_absolute() else sorted(path.parent.glob(pattern))
        if not found:
            raise BadInput(f"{locate(('include', index))}include: no file matches {clip(pattern)}.")
        yield from found
    if captured_path(path).exists():
        yield captured_path(path)


def _cases(documents: dict[Path, Document]) -> list[Case]:
    cases: list[Case] = []
    first_seen: dict[str, str] = {}
    for path, document in documents.items():
        entries = validated(Settings, document.value, _locator(path, document)).cases
        for index, entry in enumerate(entries):
            locate = _locator(path, document, "cases", index)
            if len(cases) == MOST_CASES:
                raise BadInput(f"{locate(())}cases: a suite has at most {MOST_CASES:,}.")
            case = validated(Case, entry, locate)
            if case.id in first_seen:
                raise BadInput(f"{locate(('id',))}id: {clip(case.id)} is already used at {first_seen[case.id]}.")
            first_seen[case.id] = locate(("id",)).removesuffix(": ")
            cases.append(case)
    return cases
