"""Results with nothing in them: hollow records, placeholders, and empty answers to an id that nobody gave."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from judge.core.case import Case
from judge.core.checks.results.identity import shape
from judge.core.checks.results.records import asked_ids, bare, is_bookkeeping, is_id_key
from judge.core.language.names import key_words, word_set
from judge.core.parsing.strict_json import as_text
from judge.core.parsing.text import clip
from judge.core.signals import Finding, doubt, failure
from judge.core.vocabulary import Effect

# What a real record may well say about a field or two.
_UNKNOWN = word_set(
    "unknown n/a na null nil nan - -- --- ? ?? ??? ... tbd tba unavailable missing unspecified test"
    " redacted example sample todo 未知 暂无 待定 测试"
) | {"not available", "not set", "not found", "no data"}
# True answers for one field, and placeholders only when a whole record is made of them.
_NEUTRAL = word_set("none default empty 无")
# What only a template or a bug would say.
_FILLER = re.compile(
    r"lorem ipsum.*|placeholder.{0,20}|dummy.{0,20}|string|undefined|\[object object\]|x{3,}|foo|foobar|changeme"
    r"|\{\{.{1,40}\}\}|\$\{.{1,40}\}|<[a-z_ ]{3,30}>|(?:john|jane) doe|test user"
    r"|(?:test|user|example)@(?:test|example)\.com"
    r"|123 (?:fake|test) st.{0,5}|(?:0000-00-00|0001-01-01|1970-01-01)(?:[t ]00:00.*)?|[0-]{9,}|占位.{0,4}",
    re.DOTALL,
)
_TEMPLATE_TOOLS = word_set("template templates schema example sample form file config draft table columns")
_TOKEN = re.compile(r"[A-Za-z0-9_-]+")
_NOTHING_FOUND = re.compile(r"(?i)\s*(?:no (?:\w+ ){0,2}(?:found|results|records)\.?|none|null)?\s*")
# Enough to see what a record is made of.
_MOST_VALUES = 400


@dataclass
class _Contents:
    real: int = 0
    neutral: int = 0
    empty_texts: int = 0
    empty_lists: int = 0
    blank: list[str] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)
    filler: list[str] = field(default_factory=list)
    has_id: bool = False


def _values(key: str, value: Any, depth: int = 0) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict) and value:
        for name, child in value.items():
            # A call's own notes are set aside only when empty or at the top: further in, a message is data.
            if depth > 0 or not is_bookkeeping(name, child) or _is_content(name, child):
                yield from _values(name, child, depth + 1)
    elif isinstance(value, list) and value:
        for child in value:
            yield from _values(key, child, depth + 1)
    else:
        yield key, value


def _is_content(key: str, value: Any) -> bool:
    return bool(value) and key_words(key)[-1:] in (("stdout",), ("output",))


def _contents(case: Case) -> _Contents:
    # A record that was just written rightly holds little more than what the call gave it.
    given = case.request.params if case.effect in (Effect.READ, Effect.UNKNOWN) else asked_ids(case.request.params)
    echoes = {bare(value) for value in given.values()} - {"", "0"}
    contents = _Contents()
    for key, value in islice(_values("", case.result), _MOST_VALUES):
        text = value.strip().lower() if isinstance(value, str) else None
        if value is None or text == "":
            contents.blank.append(key)
            contents.empty_texts += text == ""
        elif isinstance(value, list | dict):
            contents.empty_lists += 1
        elif not value or text in ("0", "0.0", "0.00"):
            continue
        elif text in _NEUTRAL:
            contents.neutral += 1
        elif text in _UNKNOWN:
            contents.unknown.append(f"{key}: {value}")
        elif text and _FILLER.fullmatch(text[:200]) and "type" not in key.lower():
            contents.filler.append(f"{key}: {value}")
        elif (contents.real < 20 and bare(value) in echoes) or (is_id_key(key) and not contents.has_id and not echoes):
            contents.has_id = True
        else:
            contents.real += 1
    return contents


def hollow_record(case: Case) -> Finding | None:
    if not isinstance(case.result, dict | list) or not _TEMPLATE_TOOLS.isdisjoint(key_words(case.request.action)):
        return None
    contents = case.once(_contents)
    stand_ins = contents.filler + contents.unknown
    missing = len(stand_ins) + len(contents.blank)
    if stand_ins:
        said = f"The record holds placeholders instead of data ({clip(', '.join(stand_ins[:3]))})."
    elif contents.blank:
        said = f"The record is hollow: its fields are blank ({clip(', '.join(contents.blank[:4]))})."
    else:
        said = "The record holds nothing but default values."
    if contents.real:
        # Nulls do not count here: a sparse record is full of them.
        is_mostly_missing = len(stand_ins) >= 2 * contents.real or contents.empty_texts >= 5 * contents.real
        return doubt(said, 0.7) if is_mostly_missing or len(contents.filler) >= max(2, contents.real) else None
    if missing >= 3 or len(stand_ins) >= 2:
        return failure(f"{said} Do not use it.", 0.95)
    # A null or two without an id is an ordinary empty answer, such as the maximum of no rows.
    return doubt(said, 0.7) if (missing == 2 and contents.has_id) or contents.neutral >= 4 else None


def _is_empty(case: Case) -> bool:
    if isinstance(case.result, str):
        return len(case.result) < 80 and bool(_NOTHING_FOUND.fullmatch(case.result))
    contents = case.once(_contents)
    return not contents.real and bool(contents.empty_lists or contents.blank)


def empty_for_untraced_id(case: Case) -> Finding | None:
    request = case.request
    # A write often returns nothing, and a rebuilt conversation may lack the place where the id came from.
    if case.effect not in (Effect.READ, Effect.UNKNOWN) or case.recalled or not request.user_texts:
        return None
    ids = asked_ids(request.params)
    if not ids or not _is_empty(case):
        return None
    sources = "\n".join(_sources(case))
    known = sources.casefold()
    for key, value in islice(ids.items(), 20):
        asked = as_text(value).lstrip("#")
        if _is_traced(asked, known):
            continue
        form = shape(asked)
        lookalike = next((t for t in _TOKEN.findall(sources) if len(t) == len(asked) > 3 and shape(t) == form), None)
        # A summary leaves things out, so it speaks against an id only when it names another like it.
        if lookalike or request.conversation.said_by("user"):
            hint = f" The conversation has {clip(lookalike)}." if lookalike else ""
            return doubt(
                f"Nothing was found for {clip(key)} {clip(asked)}, which came from neither the user nor an earlier"
                f" result.{hint}",
                0.8 if lookalike else 0.6,
            )
    return None


def _sources(case: Case) -> Iterator[str]:
    request = case.request
    yield from (request.context_summary, *request.metadata_texts)
    for turn in request.conversation.turns:
        call = turn.answers
        is_this_call = call is not None and (call.name, call.params) == (request.action, request.params)
        if turn.role != "assistant" and not is_this_call:
            yield turn.text


def _is_traced(asked: str, known: str) -> bool:
    if len(asked) > 200 or not any(character.isdigit() or character == "@" for character in asked):
        return True  # a word such as "me" or a ticker may be common knowledge
    parts = re.findall(r"[^\W\d_]+|\d+", asked.casefold())
    # Users leave out prefixes and punctuation: "order 20931" for A-20931.
    forms = [r"[\W_]{0,2}".join(parts), *(part for part in parts[-1:] if part.isdigit() and len(part) > 3)]
    return any(re.search(rf"(?<!\d){form}(?!\d)", known) for form in forms)
