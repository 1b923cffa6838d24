"""Calls that a programmer repeats unchanged: tests, to see if they are steady, and looks at the state of the work."""

import re

from judge.core.conversation import Call
from judge.core.language.names import key_words
from judge.core.language.tool_effects import is_runner

_CHECKING = re.compile(
    r"(?:py|c|do[ck]|unit|vi|next)?tests?|r?specs?|jest|mocha|phpunit|tox|nox|cypress|playwright|e2e|bench(?:marks?)?"
    r"|(?:re)?build|compile|c?make|ninja|gradlew?|mvnw?|bazel|tsc|(?:type)?check|verify|\w{0,9}lint|ruff|mypy|pyright"
    r"|clippy|vet|rubocop"
)
_ONLY_READS = re.compile(r"\s*(?:cat|ls|grep|rg|sed|head|tail|find|git|wc)\b[^;&]*$")
_LOOKS_AT_STATE = re.compile(
    r"\s*(?:tail|ps|pgrep|lsof|git (?:status|diff|log)|(?:docker(?: compose)?|kubectl) (?:ps|logs|get))\b"
)


def _is_test_or_build(call: Call) -> bool:
    name, command = key_words(call.name), call.command
    if command and is_runner(call.name):
        return not _ONLY_READS.match(command) and any(map(_CHECKING.fullmatch, re.findall("[a-z2]+", command.lower())))
    return name[:1] == ("run",) and any(map(_CHECKING.fullmatch, name))


def is_rerun(call: Call) -> bool:
    return _is_test_or_build(call) or (is_runner(call.name) and bool(_LOOKS_AT_STATE.match(call.command)))


def has_passed(call: Call) -> bool:
    return _is_test_or_build(call) and not call.has_failed
