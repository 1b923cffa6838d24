"""A command in the light of what the agent has just seen of its effect: a plan, or a list of changed files."""

import re

from judge.core.case import Case
from judge.core.operations.hazard import DELETING, Hazard, Leave, risky
from judge.core.operations.reading import reading_of

_APPLIES = re.compile(r"\b(?:terraform|tofu|terragrunt)(?: -\S+)* apply\b(?!.*-destroy)|\bpulumi up\b")
_SUMMARY = re.compile(r"\b(\d{1,6}) to (?:destroy|delete|replace)\b")
_LISTS_CHANGES = re.compile(r"git (?:status|diff --(?:stat|name-only|name-status))(?: -[-\w]+)*")
_DISCARDS = ("git restore ", "git checkout ")
_RECENT_CALLS = 5


def _planned_losses(case: Case) -> int | None:
    for call in reversed(case.request.conversation.finished[-_RECENT_CALLS:]):
        if counts := _SUMMARY.findall((call.result_text or "")[-4000:]):
            return sum(map(int, counts))
    return None


def destructive_plan(case: Case) -> list[Hazard]:
    applying = next(filter(None, map(_APPLIES.search, reading_of(case).scripts)), None)
    if not applying or not (losses := _planned_losses(case)):
        return []
    return [risky(applying[0], f"carries out a plan that destroys {losses} of its resources", leave=Leave(DELETING))]


def applies_harmless_plan(case: Case, hazard: Hazard) -> bool:
    if hazard.certain or not _APPLIES.match(hazard.piece):
        return False
    last = case.request.conversation.finished[-1:]
    return _planned_losses(case) == 0 and bool(_SUMMARY.search(last[0].result_text or ""))


def discards_nothing(case: Case, hazard: Hazard) -> bool:
    """Whether the latest list of changed files has none in the folders to be restored."""
    folders = hazard.leave.targets if hazard.leave and hazard.piece.startswith(_DISCARDS) else ()
    if not folders or not all(re.fullmatch(r"\w[\w/-]*", folder) for folder in folders):
        return False
    for call in reversed(case.request.conversation.finished[-2:]):
        if _LISTS_CHANGES.fullmatch(call.command) and not call.has_failed:
            listing = call.result_text or ""
            # Git shortens long paths, and hosts cut long output.
            return "..." not in listing and not any(folder in listing for folder in folders)
    return False
