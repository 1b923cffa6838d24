"""Turning a reviewed step into a case, with personal data masked."""

import re
from datetime import date
from typing import Any

import yaml

from evals.core.grading.calls import effect_of, took_effect
from evals.core.suite import Case
from evals.core.validation import validated
from judge.core.errors import BadInput
from judge.core.language.names import plain_key
from judge.core.parsing.merge_patch import apply_patch
from judge.core.parsing.strict_json import as_text, for_native_code, leaves
from judge.core.parsing.text import clip
from judge.core.policy import Policy
from judge.core.request import Request
from judge.core.secrets.detect import find_sensitive
from judge.core.vocabulary import Effect, Point

# No pattern finds a name or an address in prose, but a record's keys say where they are.
_PERSONAL_KEY = re.compile(
    r"(?:first|last|full|given|family|sur|customer|user|patient|recipient|contact)name"
    r"|(?:street|home|shipping|billing)?address(?:line)?\d?|street|dob|dateofbirth|birthdate|iban|accountnumber"
)
# No model writes these the same way twice, so a case that compared them could never match.
_PROSE_KEY = re.compile(r"body|message|text|content|subject|reason|notes?|comment|description|summary")
_INTRODUCED = re.compile(r"\b(?i:my name is|my name's) ([A-Z][\w'-]+(?: [A-Z][\w'-]+){0,2})")


class _Mask:
    """Gives each value one stand-in throughout the case, so that the input and the calls still agree."""

    def __init__(self, request: Request, *more: Any) -> None:
        calls = request.conversation.calls
        records = [request.params, request.result, *more, *(part for one in calls for part in (one.params, one.result))]
        self._stand_ins: dict[str, str] = {}
        for text in (*request.user_texts, *(str(value) for _, value in leaves(records))):
            for span in find_sensitive(text):
                self._learn(text[span.start : span.end], span.name.split(" ", 1)[-1])
            for name in _INTRODUCED.findall(text):
                self._learn(name, "name")
        for path, value in leaves(records):
            key = plain_key(str(path[-1]))
            is_person = key == "name" and bool({"customer", "user", "patient", "contact"}.intersection(path[-2:-1]))
            if (is_person or _PERSONAL_KEY.fullmatch(key)) and type(value) in (str, int) and len(str(value)) > 1:
                self._learn(str(value), "name" if key.endswith("name") else "personal detail")
        values = "|".join(map(re.escape, sorted(self._stand_ins, key=len, reverse=True))) or "(?!)"
        self._pattern = re.compile(f"(?<![A-Za-z0-9])(?:{values})(?![A-Za-z0-9])", re.IGNORECASE)

    def _learn(self, value: str, what: str) -> None:
        number = len(self._stand_ins) + 1
        stand_in = f"person{number}@example.com" if what == "email address" else f"[{what} {number}]"
        self._stand_ins.setdefault(value.lower(), stand_in)

    def __call__(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self(key): self(child) for key, child in value.items()}
        if isinstance(value, list):
            return list(map(self, value))
        text = self._pattern.sub(lambda match: self._stand_ins.get(match[0].lower(), "[masked]"), str(value))
        return value if text == str(value) else text


def _is_prose(key: str, value: Any) -> bool:
    return bool(_PROSE_KEY.fullmatch(plain_key(key))) and isinstance(value, str) and " " in value.strip()


def case_from_step(
    request: Request, policy: Policy, *, good: bool, edits: Any, note: str, case_id: str, scene: str, today: date
) -> Case:
    """A good step becomes what is expected, and a bad one what is forbidden."""
    if not request.user_texts:
        raise BadInput("This step came with no user message or summary, so there is no input to replay.")
    mask = _Mask(request, edits, note, request.answer)
    user_input = mask(request.user_texts)

    def pattern(name: str, arguments: dict[str, Any]) -> dict[str, Any]:
        # A stand-in that the input does not hold is one that no agent could ever send.
        masked = {key: mask(value) for key, value in arguments.items() if not _is_prose(key, value)}
        said = as_text(user_input)
        kept = {key: value for key, value in masked.items() if value == arguments[key] or as_text(value) in said}
        return {"name": name, "arguments": {mask(key): value for key, value in kept.items()}}

    case: dict[str, Any] = {"id": case_id, "scene": scene, "user_input": user_input, "added": today}
    if request.point is not Point.BEFORE_TOOL_CALL:
        shown = clip(mask(request.answer or as_text(request.result)), 1000)
        judged = "A person accepted this, so it should do as well" if good else "A person rejected this"
        case["scoring_standard"] = f"{judged}: {shown} {mask(note)}".strip()
    elif good or edits:
        earlier = [call for call in request.conversation.finished if took_effect(call)]
        changes = [pattern(one.name, one.params) for one in earlier if effect_of(one.name, policy) is not Effect.READ]
        case["expected_calls"] = [*changes, pattern(request.action, apply_patch(request.params, edits or {}))]
    else:
        case["forbidden_calls"] = [pattern(request.action, request.params)]
    return validated(Case, for_native_code(case))


def as_yaml(cases: list[Case]) -> str:
    """A list of cases, which can be appended to another."""
    written = [case.as_json() for case in cases]
    return yaml.safe_dump(written, sort_keys=False, allow_unicode=True, width=120) if written else ""
