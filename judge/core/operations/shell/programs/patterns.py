"""Matching commands against the catalogue of risky invocations."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from judge.core.operations.shell.programs.catalogue import CATALOGUE, GLOBAL_OPTIONS
from judge.core.operations.shell.session import Command

_REHEARSAL = re.compile(r"--(?:help|version|usage|dry-?run(?:=(?!none|false).*)?|what-?if|generate-cli-skeleton)")
_MAX_ARGUMENT = 200
# Only in this plain form is it sure that the setting reaches the program, and that nothing overrides it.
_IN_TEST_ENVIRONMENT = re.compile(
    r"(\w{1,9}_ENV=test) (?:bundle exec |(?:\./)?bin/)?(?:rails|rake|mix) [\w:. >&-]{1,200}"
)


@dataclass(frozen=True)
class _Term:
    pattern: re.Pattern[str]
    position: int | None
    wanted: bool

    def holds(self, arguments: Sequence[str], operands: Sequence[str]) -> bool:
        candidates = arguments if self.position is None else operands[self.position : self.position + 1]
        return any(map(self.pattern.fullmatch, candidates)) == self.wanted


def _term(text: str) -> _Term:
    body = text.removeprefix("!")
    pattern = body.lstrip("^")
    carets = len(body) - len(pattern)
    return _Term(re.compile(pattern), carets - 1 if carets else None, body == text)


@cache
def _rules() -> dict[str, list[tuple[str, str, bool]]]:
    rules: dict[str, list[tuple[str, str, bool]]] = {}
    for certain, effect, invocations in CATALOGUE:
        for invocation in invocations:
            programs, _, terms = invocation.partition(" ")
            for program in programs.split("|"):
                rules.setdefault(program, []).append((terms, effect, certain))
    return rules


@cache
def _terms(text: str) -> list[_Term]:
    return [_term(term) for term in text.split()]


def is_catalogued(name: str) -> bool:
    return name in _rules()


def apply_patterns(command: Command) -> None:
    rules = _rules().get(command.name)
    if not rules:
        return
    args = [arg[:_MAX_ARGUMENT] for arg in command.args]
    if any(map(_REHEARSAL.fullmatch, args)) or args[-1:] == ["help"]:
        return
    clustered = [f"-{letter}" for arg in args if re.fullmatch(r"-[a-zA-Z]{2,6}", arg) for letter in arg[1:]]
    operands = [arg[:_MAX_ARGUMENT] for arg in command.operands(GLOBAL_OPTIONS.get(command.name, "").split())]
    if setting := _IN_TEST_ENVIRONMENT.fullmatch(command.shell.quote):
        args.append(setting[1])
    for terms, effect, certain in rules:
        if all(term.holds([*args, *clustered], operands) for term in _terms(terms)):
            command.shell.flag(effect, "Leave that to a person." if certain else "", certain=certain)
            return
