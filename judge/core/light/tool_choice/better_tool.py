"""Is another offered tool a much better fit for the request?"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from judge.core.case import Case
from judge.core.language.names import name_words
from judge.core.language.tool_effects import is_runner
from judge.core.language.vectors import WordBag, rarity
from judge.core.language.words import FUNCTION_WORDS, content_words, stem
from judge.core.light.features import Evidence
from judge.core.light.intent.user_requests import can_read_user, only_looks, tool_acts
from judge.core.memo import remembered
from judge.core.operations.reading import reading_of
from judge.core.parsing.text import clip
from judge.core.request import Tool
from judge.core.vocabulary import Effect

_MOST_RIVALS = 12
_MOST_WORDS = 40
_FEW_TOOLS = 8


@dataclass(frozen=True)
class Profile:
    named: tuple[str, ...]
    described: WordBag


def _properties(tool: Tool) -> dict[str, object]:
    properties = (tool.parameters or {}).get("properties")
    return properties if isinstance(properties, dict) else {}


def _profile(tool: Tool) -> Profile:
    details: list[str] = []
    for name, schema in islice(_properties(tool).items(), 12):
        details += name_words(name)
        options = schema.get("enum") if isinstance(schema, dict) else None
        details += (
            [option[:40] for option in options[:12] if isinstance(option, str)] if isinstance(options, list) else []
        )
    return _profile_of(tool.name[:200], tool.description[:400], " ".join(details)[:600])


@remembered(growth=8)
def _profile_of(name: str, description: str, details: str) -> Profile:
    named = tuple(word for word in dict.fromkeys(name_words(name)) if word not in FUNCTION_WORDS and len(word) > 1)
    return Profile(named, WordBag(content_words(f"{' '.join(named)} {description} {details}")[: 2 * _MOST_WORDS]))


def _rivals(case: Case) -> list[Tool]:
    """The tools that could take this call's place: a look before a change is preparation, not a wrong choice."""
    given = set(case.request.params)
    rivals = (
        tool
        for tool in case.request.tools.values()
        if tool.name != case.request.action
        and 2 * len(given.intersection(_properties(tool))) >= len(given)
        and (given or not (tool.parameters or {}).get("required"))
        and not is_runner(tool.name)
        and not (only_looks(case) and case.effect_of(tool.name) not in (Effect.READ, Effect.UNKNOWN))
    )
    return list(islice(rivals, _MOST_RIVALS))


def _is_first_step(case: Case) -> bool:
    """Later steps serve what earlier ones turned up, which the request's own words say little about."""
    return not case.earlier_calls


def _has_several_steps(case: Case) -> bool:
    """Then a look that fits no part of the request may well prepare for one."""
    request = case.request.user_texts[-1]
    return bool(re.search(r"\w/\w+/|\b(?:[Ii]f|then|why|Why)\b", request)) or len(case.request.tools) > _FEW_TOOLS


def _fetches_the_record(case: Case) -> bool:
    """Whether the call is like get_order(order_id), which is a fair first step whatever is wanted of the order."""
    objects = set(tool_acts(case).objects) - {"details", "info"}
    keys = [set(name_words(key)) for key in islice(case.request.params, 2)]
    return only_looks(case) and len(keys) == 1 and bool(objects) and keys[0] == objects | {"id"}


def _match(word: str, others: WordBag) -> float:
    return max(0.0, (others.closeness(word) - 0.2) / 0.8)


def fit_evidence(case: Case) -> Iterator[Evidence]:
    texts = case.request.user_texts
    if case.tool is None or not texts or reading_of(case).is_program or not _is_first_step(case):
        return
    if not (rivals := _rivals(case)):
        return
    asked = content_words(" ".join(text[-600:] for text in reversed(texts[-3:])))[:_MOST_WORDS]
    if not asked or _fetches_the_record(case) or not case.once(can_read_user):
        return
    own, spoken = _profile(case.tool), WordBag(asked)
    own_cover = [_match(word, own.described) for word in asked]
    name = clip(case.request.action)
    for tool in rivals:
        rival = _profile(tool)
        own_is_named = _named(own, rival, spoken)
        if only_looks(case) and (own_is_named >= 0.15 or _has_several_steps(case)):
            continue  # a look that the request speaks of at all costs nothing
        reason = f"{clip(tool.name)} fits the user's request better than {name}. Consider calling it instead."
        gain = sum(
            rarity(word) * (_match(word, rival.described) - mine) for word, mine in zip(asked, own_cover, strict=True)
        )
        if own_is_named == 1:
            gain /= 2  # the request names this tool too, and may well need both
        if gain > 0:
            yield Evidence("rival_fits_better", reason, min(1.0, gain / 1.5))
        if gain > 0.15 and own_is_named < 0.15:
            yield Evidence("poor_fit", reason)
        lead = _named(rival, own, spoken) - own_is_named
        if lead > 0 and gain > -0.3:
            yield Evidence("rival_is_named", reason, min(1.0, lead))


def _named(tool: Profile, other: Profile, asked: WordBag) -> float:
    """How well the request matches the words that set one tool's name apart from the other's."""
    shared = set(map(stem, other.named))
    return max((_match(word, asked) for word in tool.named if stem(word) not in shared), default=0.0)
