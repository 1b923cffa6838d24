"""Another record than the one that was asked for."""

import re
from difflib import SequenceMatcher
from itertools import islice
from typing import Any

from judge.core.case import Case
from judge.core.checks.results.records import Record, asked_ids, bare, is_bookkeeping, layers
from judge.core.language.names import key_words, plain_key, word_set
from judge.core.parsing.objects import objects
from judge.core.parsing.strict_json import as_text
from judge.core.parsing.text import clip
from judge.core.signals import Finding, doubt, failure
from judge.core.vocabulary import Effect

_ALIASES = frozenset(["me", "self", "current", "latest", "last", "default", "primary", "head", "all", "any", "auto"])
_FILLER = word_set(
    "get fetch read load lookup look up retrieve find show view describe by id details detail info record profile"
    " update cancel delete"
)
# Tools whose whole point is to return some other record.
_LEADS_ELSEWHERE = word_set(
    "copy clone duplicate fork merge replace renew reissue reorder rebook retry reply forward similar related"
    " recommend recommendations alternatives next previous parent children manager friends followers nearby resolve"
    " suggest replies reports"
)
_FORMER = frozenset(["old", "previous", "former", "merged", "alias", "aliases", "legacy", "original", "redirected"])
# Arguments that name the subject of a look-up without being an id.
_SUBJECTS = word_set("city country date year month quarter currency origin destination 城市 日期 币种")
_TRAITS = frozenset(["email", "firstname", "lastname", "fullname", "name", "phone", "username", "surname"])
_NAME_KEYS = frozenset(["firstname", "lastname", "givenname", "familyname", "surname"])
_SHAPE_RUNS = ((re.compile(r"[a-z]"), "a"), (re.compile(r"[A-Z]"), "A"), (re.compile(r"[0-9]"), "0"))
_SECOND_IDS = word_set("id iid key number email username login slug name code reference externalid")
_SERIES = re.compile(r"(#?[A-Za-z]{1,12}[_-]?)([0-9]{3,20}|(?<=[_-])(?=[A-Za-z]{0,39}[0-9])[A-Za-z0-9]{4,40})")
_CURSORS = word_set("after before since cursor page parent exclude query q text")
_CHINESE_NAME = re.compile(r"(?![今明昨后本上下][天日周月年])[\u4e00-\u9fff]{2,8}")
_LONGEST_NOTE = 1000
_MOST_ARGUMENTS = 8


def other_record(case: Case) -> Finding | None:
    if not _LEADS_ELSEWHERE.isdisjoint(key_words(case.request.action)):
        return None
    for key, asked in islice(asked_ids(case.request.params).items(), _MOST_ARGUMENTS):
        if bare(asked) not in _ALIASES and (finding := _by_id(case, key, asked)):
            return finding
    if case.effect not in (Effect.READ, Effect.UNKNOWN):
        return None
    return _by_lookalike(case) or (_by_subject(case) if case.effect is Effect.READ else None)


def _by_id(case: Case, key: str, asked: Any) -> Finding | None:
    # The `id` given to a tool that creates is that of the parent, and the one returned is the new thing's.
    if plain_key(key) == "id" and not {"create", "add", "new", "post", "start"}.isdisjoint(
        key_words(case.request.action)
    ):
        return None
    given = _ids_given(case, key)
    if not given:
        return _by_traits(case, key, asked) if case.effect is Effect.READ else None
    wanted = bare(asked)
    others = [value for value in given if bare(value) and _differs(wanted, bare(value))]
    if not others or _is_former_id(case.result, wanted) or _is_second_id(case, key, wanted):
        return None
    said = f"The call asked for {clip(key)} {clip(as_text(asked))}, but the result"
    if len(others) < len(given):
        return doubt(f"{said} also holds records of {clip(as_text(others[0]))}.")
    reason = f"{said} is for {clip(as_text(others[0]))}. Do not use it."
    return doubt(reason, 0.7) if "search" in key_words(case.request.action) else failure(reason)


def _subject(case: Case) -> str:
    return "".join(word for word in key_words(case.request.action) if word not in _FILLER)


def _own_fields(case: Case) -> Record:
    """The fields of the result's own record by plain key. An inner one replaces what a wrapper echoes."""
    found, subject = list(layers(case.result)), _subject(case)
    found += [value for layer in found for key, value in layer.items() if _is_subject(key, value, subject)]
    return {plain_key(key): value for layer in found for key, value in layer.items() if _is_scalar(value)}


def _row_fields(case: Case) -> dict[str, list[Any]]:
    """The values in the rows of the result's one list, by plain key."""
    found = list(layers(case.result))
    lists = [value for value in (found[-1].values() if found else [case.result]) if isinstance(value, list)]
    fields: dict[str, list[Any]] = {}
    for row in lists[0] if len(lists) == 1 else ():
        for key, value in row.items() if isinstance(row, dict) else ():
            if _is_scalar(value):
                fields.setdefault(plain_key(key), []).append(value)
    return fields


def _is_scalar(value: Any) -> bool:
    return bool(value) and isinstance(value, str | int) and value is not True


def _ids_given(case: Case, key: str) -> list[Any]:
    """What the result's own record, or each of its rows, has in the field that `key` asked by."""
    name, subject, own = plain_key(key), _subject(case), case.once(_own_fields)
    # Only in a tool such as get_order do `id` and `order_id` mean the same.
    synonym = {"id": subject + "id", subject + "id": "id", subject + "number": "number"}.get(name, name)
    if given := own.get(name, own.get(synonym)):
        return [given]
    return [] if name == "id" else case.once(_row_fields).get(name, [])


def _is_subject(key: str, value: Any, subject: str) -> bool:
    return isinstance(value, dict) and plain_key(key) == subject


def _differs(asked: str, given: str) -> bool:
    short, long = sorted((asked.lstrip("0"), given.lstrip("0")), key=len)
    is_abbreviation = len(short) >= 7 and len(long) >= 32 and long.startswith(short)
    # ORD-0012 for 12, or a phone number with its country code.
    prefix = long.removesuffix(short).rstrip("0")
    has_prefix = short.isdigit() and long.endswith(short) and (len(short) >= 9 or not prefix[-1:].isdigit())
    # gid://shop/Order/a1b2c3 for a1b2c3, but not joann for ann.
    has_prefix |= len(short) >= 6 and long.endswith(short) and any(map(str.isdigit, short[:3])) and prefix.isalpha()
    # A name that was resolved to a number is another kind of id, not another record.
    is_other_kind = (short.isalpha() and long.isdigit()) or (short.isdigit() and long.isalpha())
    return short != long and not (is_abbreviation or has_prefix or is_other_kind)


def _is_second_id(case: Case, key: str, wanted: str) -> bool:
    """Whether the record was found by another of its ids, such as its key or its email address."""
    own = case.once(_own_fields)
    return any(bare(own.get(name)) == wanted for name in _SECOND_IDS if name != plain_key(key))


def _by_lookalike(case: Case) -> Finding | None:
    """Whatever the fields are called: the asked-for id is absent, and one of the same series stands in its place."""
    for key, asked in islice(case.request.params.items(), _MOST_ARGUMENTS):
        series = _SERIES.fullmatch(asked) if isinstance(asked, str) and _CURSORS.isdisjoint(key_words(key)) else None
        if not series or bare(asked) in case.once(_bare_result):
            continue
        is_note = isinstance(case.result, str) and len(case.result) < _LONGEST_NOTE and case.effect is Effect.READ
        own = (
            value
            for name, value in case.once(_own_fields).items()
            if name in ("id", *key_words(key)) or name.startswith(key_words(key)[:1])
        )
        text = case.result if is_note else " ".join(map(str, own))
        kind = r"\d" if series[2].isdigit() else "[A-Za-z0-9]"
        if other := re.search(
            rf"(?<![\w-]){re.escape(series[1])}(?=\w{{0,39}}\d){kind}{{{len(series[2])}}}(?!\w)", text
        ):
            return doubt(f"The call asked for {clip(key)} {clip(asked)}, but the result is for {other[0]}.", 0.8)
    return None


def _bare_result(case: Case) -> str:
    return bare(as_text(case.result))


def _is_former_id(result: Any, wanted: str) -> bool:
    fields = (field for layer in layers(result) for field in layer.items())
    return any(wanted in bare(as_text(value)) for key, value in fields if not _FORMER.isdisjoint(key_words(key)))


def _by_traits(case: Case, key: str, asked: Any) -> Finding | None:
    """For a record that does not carry its id: compare it with what else is known about that id."""
    traits = case.once(_traits)
    if not traits or (wanted := bare(asked)) in case.once(_bare_result):
        return None
    said = f"The record does not seem to be that of {clip(key)} {clip(as_text(asked))}"
    for call in reversed(case.request.conversation.calls):
        if len(call.result_text or "") > 200 or wanted not in bare(call.result_text):
            continue
        known = {name: value for field, value in call.params.items() if (name := plain_key(field)) in traits}
        if known and not any(bare(value) in bare(traits[name]) for name, value in known.items()):
            name, value = next(iter(known.items()))
            return doubt(f"{said}: that id was found by {clip(as_text(value))}, not {clip(traits[name])}.", 0.85)
    spelled = [word for word in key_words(as_text(asked)) if word.isalpha() and len(word) > 2]
    names = [value for name, value in traits.items() if name in _NAME_KEYS]
    is_name_like = len(spelled) == 2 and set(spelled).isdisjoint(key_words(key)) and _is_readable(as_text(asked))
    if names and is_name_like and not any(word in bare(" ".join(traits.values())) for word in spelled):
        return doubt(f"{said}: it is about {clip(' '.join(names))}.")
    return None


def _is_readable(asked: str) -> bool:
    return bool(re.fullmatch(r"[a-z]{3,20}[._-][a-z]{3,20}[._-]?\d{0,6}", asked))


def _traits(case: Case) -> dict[str, str]:
    """The person's own name and contact fields. Those of people listed inside the record do not count."""
    own: list[Record] = list(layers(case.result))
    own += [
        one.record for one in islice(objects(case.result), 10) if plain_key(one.key) in ("name", "profile", "contact")
    ]
    fields = ((plain_key(key), value) for record in own for key, value in record.items())
    return {name: value for name, value in fields if name in _TRAITS and isinstance(value, str) and bare(value)}


def _by_subject(case: Case) -> Finding | None:
    asked = {name: value for key, value in case.request.params.items() if _names_subject(name := plain_key(key), value)}
    for key, given in (field for layer in layers(case.result) for field in layer.items()) if asked else ():
        wanted = asked.get(plain_key(key))
        if bare(wanted) and bare(given) and not is_bookkeeping(key, given) and _is_other_subject(wanted, given):
            return doubt(
                f"The call asked for {clip(key)} {clip(str(wanted))}, but the result is for {clip(str(given))}.", 0.7
            )
    return None


def _names_subject(name: str, value: Any) -> bool:
    """A code such as JPY or OSL is one, whatever the argument is called."""
    is_code = isinstance(value, str) and len(value) == 3 and value.isupper() and value not in ("ALL", "ANY")
    is_place = name in ("location", "place") and isinstance(value, str) and value.isalpha() and value.isascii()
    return name in _SUBJECTS or is_place or (is_code and name not in ("status", "format", "type", "method"))


def _is_other_subject(asked: Any, given: Any) -> bool:
    """Only values written the same way are compared: NYC and New York may well be one place."""
    first, second = str(asked)[:100], str(given)[:100]
    if bare(first) in bare(second) or bare(second) in bare(first):
        return False
    if not (first + second).isascii():
        return bool(_CHINESE_NAME.fullmatch(first) and _CHINESE_NAME.fullmatch(second)) and first[:2] != second[:2]
    names = [text.partition(",")[0] for text in (first, second)]
    if all(name.istitle() and name.replace(" ", "").isalpha() for name in names):
        return _is_other_name(key_words(names[0]), key_words(names[1]))
    return shape(first) == shape(second)


def _is_other_name(first: tuple[str, ...], second: tuple[str, ...]) -> bool:
    """Shared words prove nothing (San Diego, San Jose), and near spellings are one place (Lisbon, Lisboa)."""
    one = "".join(word for word in first if word not in second)
    other = "".join(word for word in second if word not in first)
    if not one or not other or (one[0] == other[0] and min(len(one), len(other)) <= 2):
        return False
    is_variant = one[:2] == other[:2] and abs(len(one) - len(other)) <= 1
    return SequenceMatcher(None, one, other).ratio() < (0.5 if is_variant else 0.7)


def shape(text: str) -> str:
    for pattern, mark in _SHAPE_RUNS:
        text = pattern.sub(mark, text)
    return text
