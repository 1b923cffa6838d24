"""A policy as one person sees it and edits it."""

import difflib
import re
from dataclasses import dataclass

from judge.core.errors import BadInput
from judge.core.parsing.text import unix_lines
from judge.core.policy.policy_file import accept_policy, parse_policy
from judge.gateway.access.roles import Role
from judge.gateway.config.admin_only_keys import check_admin_only_keys
from judge.gateway.config.configure import policy_version
from reviews.policy.concealing import conceal, reveal

_PROBLEM = re.compile(r"line (\d+): (.*)")
_LONGEST = 1_000_000
_KINDS = {"+": "added", "-": "removed", "@": "hunk"}


@dataclass(frozen=True)
class Problem:
    line: int | None
    text: str


def as_seen(text: str, role: str) -> str:
    return text if role == Role.ADMIN else conceal(text)


def checked_draft(typed: str, based_on: int, role: str) -> str:
    """The text to store, for what someone of that role typed over that version."""
    if len(typed) > _LONGEST:
        raise BadInput(f"The policy is too long for the editor: at most {_LONGEST} characters.")
    if not typed.strip():
        raise BadInput("The draft is empty. To go back to the defaults, put {} in it.")
    source = policy_version(based_on).text
    text = reveal(unix_lines(typed), source)
    check_admin_only_keys(parse_policy(source), accept_policy(text), by=role)
    return text


def problems_in(error: BadInput) -> list[Problem]:
    lines = str(error).splitlines()
    return [
        Problem(int(found[1]), found[2]) if (found := _PROBLEM.match(line)) else Problem(None, line) for line in lines
    ]


def diff(earlier: str, later: str) -> list[tuple[str, str]]:
    """Each line of a unified diff, with its kind."""
    lines = list(difflib.unified_diff(earlier.splitlines(), later.splitlines(), lineterm=""))[2:]
    return [(_KINDS.get(line[0], "same"), line) for line in lines]
