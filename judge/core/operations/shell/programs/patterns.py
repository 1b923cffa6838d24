"""Matching commands against the catalogue of risky invocations."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import TypeVar

from judge.core.operations.hazard import Leave
from judge.core.operations.operation import Impact, Operation, Subject
from judge.core.operations.shell import paths
from judge.core.operations.shell.programs.catalogue import CATALOGUE, CHANGES, DISCARDING, GLOBAL_OPTIONS
from judge.core.operations.shell.session import Command

A = TypeVar("A")

_REHEARSAL = re.compile(r"--(?:help|version|usage|dry-?run(?:=(?!none|false).*)?|what-?if|generate-cli-skeleton)")
_MAX_ARGUMENT = 200
_NO_NAME = re.compile(
    r"HEAD|origin|ec2|s3|rds|compute|instances|storage|ns|deploy|svc|stash@.0.|db(?::.*)?|push|migrate"
)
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


def _by_program(table: Sequence[tuple[A, str, tuple[str, ...]]]) -> dict[str, list[tuple[str, str, A]]]:
    rules: dict[str, list[tuple[str, str, A]]] = {}
    for kind, words, invocations in table:
        for invocation in invocations:
            programs, _, terms = invocation.partition(" ")
            for program in programs.split("|"):
                rules.setdefault(program, []).append((terms, words, kind))
    return rules


_HAZARDS, _CHANGES = _by_program(CATALOGUE), _by_program(CHANGES)


@cache
def _terms(text: str) -> list[_Term]:
    return [_term(term) for term in text.split()]


def is_catalogued(name: str) -> bool:
    return name in _HAZARDS


def is_rehearsal(command: Command) -> bool:
    return any(_REHEARSAL.fullmatch(arg[:_MAX_ARGUMENT]) for arg in command.args) or "help" in command.args[-1:]


def is_scratch_checkout(command: Command) -> bool:
    return paths.is_temporary(command.shell.resolve(next(iter(command.values("-C")), ".")))


def apply_patterns(command: Command) -> None:
    if (command.name not in _HAZARDS and command.name not in _CHANGES) or is_rehearsal(command):
        return
    shell, args = command.shell, [arg[:_MAX_ARGUMENT] for arg in command.args]
    args += [f"-{letter}" for arg in args if re.fullmatch(r"-[a-zA-Z]{2,6}", arg) for letter in arg[1:]]
    operands = [arg[:_MAX_ARGUMENT] for arg in command.operands(GLOBAL_OPTIONS.get(command.name, "").split())]
    if setting := _IN_TEST_ENVIRONMENT.fullmatch(shell.quote):
        args.append(setting[1])

    def first_fitting(rules: list[tuple[str, str, A]]) -> tuple[str, str, A] | None:
        return next((rule for rule in rules if all(term.holds(args, operands) for term in _terms(rule[0]))), None)

    if change := first_fitting(_CHANGES.get(command.name, [])):
        shell.operations.append(Operation(change[2], change[1], Subject.SERVICE, " ".join([command.name, *args])))
    if hazard := first_fitting(_HAZARDS.get(command.name, [])):
        terms, effect, leave = hazard
        if leave is DISCARDING and is_scratch_checkout(command) and "stash" not in operands:
            return
        is_local = command.name == "git" and "push" not in operands
        verb = next(iter(operands), command.name)
        shell.operations.append(Operation(Impact.DESTROY, verb, Subject.SERVICE, command.name, in_workspace=is_local))
        if leave is None:
            shell.flag(effect, "Leave that to a person.", certain=True)
        else:
            shell.flag(effect, leave=replace(leave, targets=_targets(command, terms, leave)))


def _targets(command: Command, terms: str, leave: Leave) -> tuple[str, ...]:
    """The operands that are the caller's own choice, and not the words that make the invocation what it is."""
    fixed = [term for term in _terms(terms) if term.wanted and ".*" not in term.pattern.pattern]
    chosen = [arg for arg in command.operands() if not any(term.pattern.fullmatch(arg) for term in fixed)]
    named = tuple(arg for arg in chosen if not _NO_NAME.fullmatch(arg))
    return named if named or leave.things else tuple(command.operands()[-1:]) or (command.name,)
