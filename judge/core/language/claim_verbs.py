"""Kinds of action, as an answer words them and as tools are named for them."""

from dataclasses import dataclass
from typing import Any

from judge.core.language.words import IRREGULAR, VERBS
from judge.core.vocabulary import Effect


@dataclass(frozen=True)
class ClaimVerb:
    participles: tuple[str, ...]
    chinese: tuple[str, ...]
    tool_words: frozenset[str]
    # What a result says when the deed is done, whichever tool did it.
    traces: tuple[str, ...]
    effect: Effect
    # False for verbs that can as well describe the answer's own text: "I have updated the draft".
    needs_a_tool: bool


def _claim_verb(entry: dict[str, Any]) -> ClaimVerb:
    said, in_chinese = tuple(entry["said"].split()), tuple(entry["chinese"].split())
    traces = (*said, *in_chinese, *entry.get("traces", "").split())
    tools = frozenset(entry["tools"].split())
    return ClaimVerb(said, in_chinese, tools, traces, Effect(entry["effect"]), needs_a_tool="of_text" not in entry)


DEEDS = tuple(map(_claim_verb, VERBS["claims"]))
BY_WORD = {word: deed for deed in DEEDS for word in (*deed.participles, *deed.chinese)}
# "Issued a refund" and "the cancellation was processed" name the deed by its noun.
BY_NOUN = {
    "refund": BY_WORD["refunded"],
    "cancellation": BY_WORD["cancelled"],
    "payment": BY_WORD["paid"],
    "transfer": BY_WORD["paid"],
    "booking": BY_WORD["booked"],
    "deployment": BY_WORD["deployed"],
    "exchange": BY_WORD["exchanged"],
}
UNCHANGED = ("set", "put", "reset", "shut")


def base_forms(participle: str) -> set[str]:
    """What the verb may be without its ending: stop for stopped, notify for notified."""
    if participle in IRREGULAR or participle in UNCHANGED:
        return {IRREGULAR.get(participle, participle)}
    stem = participle.removesuffix("ed")
    return {
        stem,
        stem + "e",
        stem[:-1] + "y" if stem.endswith("i") else stem[:-1] if stem[-2:-1] == stem[-1:] else stem,
    }
