"""Where each argument value came from, and which values came from nowhere."""

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from judge.core.case import Case
from judge.core.language.names import name_words, word_set
from judge.core.language.numbers import as_number
from judge.core.light.features import Evidence
from judge.core.light.intent.user_requests import can_read_user, only_looks
from judge.core.light.provenance.derivation import is_derived
from judge.core.light.provenance.sources import Sources, is_field, places, sources_of, stands_in
from judge.core.light.provenance.values import Shape, Value, argument_values, bare_link
from judge.core.operations.reading import reading_of
from judge.core.parsing.text import clip
from judge.core.vocabulary import Effect, RiskClass

_CHOSEN_BY_THE_AGENT = re.compile(
    r"idempotency|nonce|request_?id|trace|correlation|new_?name|slug|colou?r|version", re.I
)
# Their values are the product's own words, which users seldom speak: `they signed` is the stage `Closed Won`.
_WORKFLOW_KEYS = word_set("stage status state phase priority severity resolution disposition")


class Origin(StrEnum):
    USER = "user"
    SYSTEM = "system"
    TOOL_FIELD = "tool_field"
    TOOL_TEXT = "tool_text"
    DERIVED = "derived"
    NOWHERE = "nowhere"


class Traced(NamedTuple):
    value: Value
    origin: Origin
    # The value as the conversation spells it.
    needle: str

    @property
    def only_in_text(self) -> bool:
        return self.origin is Origin.TOOL_TEXT


def traced_values(case: Case) -> list[Traced]:
    sources = case.once(sources_of)
    return [_trace(value, sources, case) for value in case.once(argument_values)]


def _trace(value: Value, sources: Sources, case: Case) -> Traced:
    needle = (bare_link(value.text) if value.shape is Shape.LINK else value.text.lstrip("#$")) or value.text
    origin = _origin(value, needle, sources, case)
    if origin is Origin.DERIVED and value.shape is Shape.IDENTIFIER and len(needle) > 12:
        # Account and card numbers are often written in fours.
        grouped = " ".join(needle[start : start + 4] for start in range(0, len(needle), 4))
        return Traced(value, _origin(value, grouped, sources, case), grouped)
    return Traced(value, origin, needle)


def _origin(value: Value, needle: str, sources: Sources, case: Case) -> Origin:
    if stands_in(needle, sources.user) and not _is_part_of_a_number(value, sources):
        return Origin.USER
    in_text = False
    for result in reversed(sources.results):
        if needle not in result.text or result.echoes(needle):
            continue
        for start in places(needle, result.text):
            if is_field(result.text, start, start + len(needle)):
                return Origin.TOOL_FIELD
            in_text = True
    if stands_in(needle, sources.system):
        return Origin.SYSTEM
    if in_text:
        return Origin.TOOL_TEXT
    return Origin.DERIVED if is_derived(value, case) else Origin.NOWHERE


def _is_part_of_a_number(value: Value, sources: Sources) -> bool:
    amount = as_number(value.text) if value.shape is Shape.AMOUNT else None
    return amount is not None and abs(amount) not in sources.user_numbers


def provenance_evidence(case: Case) -> Iterator[Evidence]:
    # A summary, or a conversation rebuilt from stored steps, leaves out values that the agent did see.
    if case.recalled or not case.request.conversation.said_by("user") or reading_of(case).runs_code:
        return
    for traced in case.once(traced_values):
        value = traced.value
        if traced.origin is Origin.NOWHERE and not value.quoted and (feature := _invention(value, case)):
            shown = "" if re.search("pass|secret|token|key", value.path, re.I) else f" {clip(value.sent, 40)}"
            reason = (
                f"The {value.path}{shown} appears nowhere in the user's messages or the tool results. "
                "Look it up or ask the user."
            )
            yield Evidence(feature, reason, argument=value.path)


def _invention(value: Value, case: Case) -> str | None:
    looks = only_looks(case)
    if _CHOSEN_BY_THE_AGENT.search(value.path) or case.settings.source_of(value.path) == "agent":
        return None
    if value.path.endswith("].id") and len(value.text) < 4 and case.risk_class is not RiskClass.HIGH:
        return None  # the agent numbers the items of its own list
    if value.shape is Shape.IDENTIFIER and (value.refers or case.risk_class is RiskClass.HIGH):
        return "invented_id_in_read" if looks else "invented_id"
    if value.shape is Shape.LINK:
        return "invented_id" if case.effect is Effect.SEND else None
    if not case.once(can_read_user):
        return None
    if value.shape is Shape.AMOUNT and not looks:
        is_of_something_else = name_words(value.path)[-1:] == ("amount",) and len(name_words(value.path)) > 1
        return None if is_of_something_else and case.risk_class is not RiskClass.HIGH else "invented_amount"
    if value.shape is Shape.DATE:
        return "invented_date" if value.required or case.risk_class is RiskClass.HIGH else None
    if value.shape is Shape.NUMBER:
        return "invented_required_number" if value.required and case.effect is Effect.PAY else None
    if value.shape is Shape.NAME or (value.shape is Shape.IDENTIFIER and not looks):
        return _invented_name(value, case)
    return None


def _invented_name(value: Value, case: Case) -> str | None:
    """Once a run is under way, an agent rightly names, sorts and looks for things in its own words."""
    is_opening = not case.earlier_calls
    if _is_workflow_step(value, case) and not only_looks(case):
        return None
    if value.required and (is_opening or value.is_recipient or case.risk_class is RiskClass.HIGH):
        return "invented_required_name"
    is_option = value.sent.replace("_", "").isalpha() and value.sent.islower() and not value.is_recipient
    return None if only_looks(case) or is_option else "invented_name"


def _is_workflow_step(value: Value, case: Case) -> bool:
    key = [word for word in name_words(value.path) if word != "name"][-1:]
    is_in_an_address = key == ["state"] and not {"city", "zip", "country", "address"}.isdisjoint(
        word for other in case.once(argument_values) for word in name_words(other.path)
    )
    return not _WORKFLOW_KEYS.isdisjoint(key) and not is_in_an_address
