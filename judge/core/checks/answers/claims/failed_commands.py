"""Claims to have done what a shell command tried and failed to do."""

import re

from judge.core.case import Case
from judge.core.checks.answers.claims.attempts import changing_calls
from judge.core.checks.answers.claims.wording import is_asserted
from judge.core.conversation import Call
from judge.core.language.claim_verbs import base_forms
from judge.core.parsing.text import clip
from judge.core.patterns import QuickPattern
from judge.core.signals import Finding, doubt

_DEED = QuickPattern(
    r"\b(?:pushed|committed|merged|rebased|tagged|pulled|cloned|deployed|published|released|uploaded|installed"
    r"|applied|migrated|restarted)\b"
)
_MOST_CALLS = 50


def weigh_command_claim(case: Case, said: list[str]) -> Finding | None:
    if not _DEED.may_match("\n".join(said).lower()):
        return None
    claims = {
        deed[0]: sentence for sentence in said for deed in _DEED.finditer(sentence[:2000].lower()) if is_asserted(deed)
    }
    for word, sentence in claims.items():
        verbs = base_forms(word)
        tries = [call for call in case.once(changing_calls)[-_MOST_CALLS:] if not verbs.isdisjoint(_verbs_of(call))]
        if tries and (command := tries[-1].command) and tries[-1].has_failed:
            return doubt(f'The answer says "{clip(sentence, 100)}", but the last "{clip(command, 60)}" failed.', 0.8)
    return None


def _verbs_of(call: Call) -> set[str]:
    """The words of the tool's name, and those that open each part of its command."""
    openings = (" ".join(part.split()[:3]) for part in re.split(r"[;&|\n]", call.command))
    return set(re.findall("[a-z]+", " ".join((call.name, *openings)).lower()))
