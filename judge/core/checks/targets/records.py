"""The record that a change acts on, as the agent's own search showed it, set beside the request."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cache
from itertools import islice
from typing import Any

from judge.core.case import Case
from judge.core.language.dates import WEEKDAYS, as_moment, find_dates, today_in
from judge.core.language.names import name_words, word_set
from judge.core.language.numbers import as_number, spoken_numbers, sums_of_money
from judge.core.language.words import FUNCTION_WORDS, words
from judge.core.parsing.objects import Listed
from judge.core.parsing.strict_json import as_text, dotted, leaves
from judge.core.parsing.text import clip
from judge.core.patterns import QuickPattern
from judge.core.vocabulary import Effect

_QUOTED = re.compile(r"""(?s)(?<!\w)'.{1,1000}?'(?!\w)|"[^"]{1,1000}\"""")
_PERIODS = "|".join([*WEEKDAYS, "day|week|month|quarter|year|time|free|available|few|step|to|\\d"]).lower()
_TO_COME = QuickPattern(rf"\b(?:(next)(?! (?:{_PERIODS}))|upcoming|(?<!in the )(?<!in )future)\b")
_NEWEST = QuickPattern(rf"\b(?:most recent|latest|newest|(?:my|the) last(?! (?:{_PERIODS})))\b")
_AGE = QuickPattern(
    r"(?:older than|(?:n't|\bnot|\bno|inactive)\b[^.,;]{0,80}? (?:in|for)(?: the (?:last|past))?(?: over| more than)?) "
    r"(\w+) (day|week|month|year)s?\b"
)
_DAYS_IN = {"day": 1, "week": 7, "month": 28, "year": 365}
_BOOKKEEPING = word_set("created updated modified last end")
_OWNERS = word_set("assigned assignee owner")
_SETS_ASIDE = QuickPattern(r"\b(?:except|other than|apart from|but not|isn't|aren't|not in|instead|like|same as)\b")
_NOT_OWNERS = word_set("today tomorrow yesterday let week month year it that there what here who he she team company")
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_A_DAY = QuickPattern(rf"(?:(\w+) )?\b(today|tomorrow|{'|'.join(WEEKDAYS).lower()}|{_MONTH} \d\d?)\b")
_BOUND = QuickPattern(r"\b(?:(over|above|more than)|under|below|less than) (\S+(?: \w+)?)")
_MONEY_FIELDS = word_set("value amount total price balance cost")
_LONGEST_REQUEST = 600
_MOST_IDS = 20
_MOST_FIELDS = 60
_MOST_SIBLINGS = 100


def target_records(case: Case) -> list[Listed]:
    found = []
    for key, given in case.request.params.items():
        values = given[:_MOST_IDS] if isinstance(given, list) else [given]
        for value in values if name_words(key)[-1:] in (("id",), ("ids",), ("uuid",)) else ():
            if isinstance(value, str | int) and (one := case.request.conversation.record_with(key.rstrip("s"), value)):
                found.append(one)
    return found


def contradicting_record(case: Case) -> str | None:
    request = case.request.user_texts[-1].lower().replace("’", "'")
    targets = case.once(target_records) if len(request) <= _LONGEST_REQUEST else []
    # With records of several lists, or a long request, it is not clear which words are about which.
    if len({id(listed.among) for listed in targets}) != 1:
        return None
    unquoted = _QUOTED.sub(" ", request)
    for listed in map(_flattened, targets):
        for look in (_wrong_time, _wrong_day, _too_recent, _other_value, _other_flag, _past_the_bound, _other_owner):
            if fault := next(look(case, listed, unquoted), None):
                return f"The record that {clip(case.request.action)} acts on does not fit the request: {fault}."
    return None


def _flattened(listed: Listed) -> Listed:
    """With nested fields under dotted names, such as start.dateTime."""
    name_of = cache(dotted)  # the records of one list share their keys
    record, *siblings = (
        {name_of(path): value for path, value in islice(leaves(each), _MOST_FIELDS)}
        for each in (listed.record, *listed.siblings[:_MOST_SIBLINGS])
    )
    return Listed(listed.key, record, siblings)


def _moments(record: dict[str, Any]) -> dict[str, datetime]:
    return {key: moment for key, value in record.items() if (moment := as_moment(value))}


def _today(case: Case) -> datetime | None:
    return today_in("\n".join([*case.request.conversation.said_by("system"), *case.request.user_texts[:1]]))


def _wrong_time(case: Case, listed: Listed, request: str) -> Iterator[str]:
    moments = _moments(listed.record)
    own = [key for key in moments if _BOOKKEEPING.isdisjoint(name_words(key))]
    if len(own) != 1 or re.search(r"\b(?:if|past|overdue|missed|yesterday)\b", request):
        return
    key, when = own[0], moments[own[0]]
    peers = [moment for peer in _peers(listed, request) if (moment := as_moment(peer.get(key)))]
    if (coming := _TO_COME.search(request)) and (today := _today(case)):
        if when < today:
            yield f"its {key} is {listed.record[key]}, which is past, and the user said {coming[0]}"
        elif coming[1] and any(today <= other < when for other in peers):
            yield "another that fits comes sooner, and the user asked for the next"
    elif (newest := _NEWEST.search(request)) and any(other > when for other in peers):
        today = _today(case)
        if today is None or any(when < other <= today for other in peers):
            yield f"another that fits is newer, and the user said {newest[0]}"


def _wrong_day(case: Case, listed: Listed, request: str) -> Iterator[str]:
    """Only where the request names one day, and it is not where the record is to go."""
    if case.effect is not Effect.DESTROY:
        return
    moments, today, named = _moments(listed.record), _today(case), _A_DAY.findall(request)
    own = [key for key in moments if _BOOKKEEPING.isdisjoint(name_words(key))]
    if len(own) != 1 or len(named) != 1 or not today or re.search(r"\b(?:if|and|or|since|until)\b", request):
        return
    lead, day = named[0]
    if lead in ("to", "for", "by"):
        return

    def fits(moment: datetime) -> bool:
        if day.title() in WEEKDAYS:
            return lead in ("before", "after") or moment.weekday() == WEEKDAYS.index(day.title())
        written = next(find_dates(day.title()), None)
        wanted = written.readings[0]._replace(year=moment.year).as_date() if written else None
        wanted = wanted or today.date() + timedelta(days=day == "tomorrow")
        return {"before": moment.date() < wanted, "after": moment.date() > wanted}.get(lead, moment.date() == wanted)

    others = filter(None, (as_moment(one.get(own[0])) for one in listed.siblings))
    if not fits(moments[own[0]]) and any(map(fits, others)):
        yield f"its {own[0]} is {listed.record[own[0]]}, and the user said {lead} {day}".replace("  ", " ")


def _other_flag(case: Case, listed: Listed, request: str) -> Iterator[str]:
    for key, value in listed.record.items():
        word = "".join(name_words(key)[-1:]) if value is True else ""
        if len(word) <= 3 or word not in request:
            continue
        if is_denied := re.search(rf"\b(?:un|in|non-?){re.escape(word)} (?!by\b)\w+s\b", request):
            yield f"its {key} is true, and the user said {is_denied[0]}"


def _past_the_bound(case: Case, listed: Listed, request: str) -> Iterator[str]:
    bound = _BOUND.search(request)
    limits = sums_of_money(bound[2]) if bound and not re.search(r"\bif\b", request) else []
    numbers = {key: value for key, value in listed.record.items() if _MONEY_FIELDS.intersection(name_words(key)[-1:])}
    if bound and limits and len(numbers) == 1:
        [(key, value)] = numbers.items()
        amount = as_number(value)
        if amount is not None and (amount < limits[0] if bound[1] else amount > limits[0]):
            yield f"its {key} is {value}, and the user said {bound[0].strip()}"


def _peers(listed: Listed, request: str) -> list[dict[str, Any]]:
    """The other records that agree with this one wherever the request speaks of it."""
    asked = _roots(request)
    telling = [key for key, value in listed.record.items() if isinstance(value, str) and _is_named(value, asked)]
    if not telling:
        return []
    return [one for one in listed.siblings if all(one.get(key) == listed.record[key] for key in telling)]


def _too_recent(case: Case, listed: Listed, request: str) -> Iterator[str]:
    age = _AGE.search(request)
    today = _today(case) if age else None
    count = spoken_numbers("1" if age[1] == "a" else age[1]) if age else []
    if not (age and today and count) or re.search(r"\bif\b", request):
        return
    past = {key: moment for key, moment in _moments(listed.record).items() if moment.date() <= today.date()}
    keys = [key for key in past if "last" in name_words(key)] or list(past)
    since = today - timedelta(days=min(count[0] * _DAYS_IN[age[2]], 100_000))
    if keys and all(past[key] > since for key in keys):
        yield f"its {keys[0]} is {listed.record[keys[0]]}, which is less than {age[1]} {age[2]}s ago"


def _roots(text: str) -> set[str]:
    """Only plurals are cut: `the issue` does not speak of what is `issued`."""
    return {word.removesuffix("'s").removesuffix("s") for word in words(text)}


def _is_named(value: str, asked: set[str]) -> bool:
    """A person is named by the first word of their address, and anything else by all of its words."""
    named = name_words(value.partition("@")[0])[:1] if "@" in value else name_words(value)
    telling = [word for word in named if word not in FUNCTION_WORDS]
    return bool(telling) and len(value) < 60 and _roots(" ".join(telling)) <= asked


def _other_value(case: Case, listed: Listed, request: str) -> Iterator[str]:
    if excepted := re.search(r"\b(?:except|other than|apart from|but not) (?:for )?(\w+)'s", request):
        owners = [key for key in listed.record if _OWNERS.intersection(name_words(key))]
        if owners and _is_named(str(listed.record[owners[0]]), _roots(excepted[1])):
            yield f"its {owners[0]} is {clip(str(listed.record[owners[0]]), 40)}, whom the user set aside"
    if _SETS_ASIDE.search(request):
        return
    # What the call itself sets, and where it sends things, says nothing of the record as it is.
    given = _roots(" ".join(name_words(as_text(list(case.request.params.values()))))) | _roots(case.request.action)
    asked = _roots(request)
    given |= _roots(" ".join(value for value in listed.record.values() if isinstance(value, str) and len(value) < 60))
    wanted = _roots(re.sub(r"(?<!assigned) to \w+(?:(?:,| and) \w+)*", " ", request)) - given
    for key, value in listed.record.items():
        if not isinstance(value, str):
            continue
        others = {one[key] for one in listed.siblings if isinstance(one.get(key), str)}
        is_category = len(others | {value}) <= len(listed.siblings) or "@" in value or "status" in key
        if is_category and not _is_named(value, asked):
            for other in sorted(others):
                if _is_named(other, wanted):
                    yield f"its {key} is {clip(value, 40)}, and the user spoke of {clip(other, 40)}"


def _other_owner(case: Case, listed: Listed, request: str) -> Iterator[str]:
    record = listed.record
    owners = [key for key in record if _OWNERS.intersection(name_words(key)) and "@" in str(record[key])]
    names = set(re.findall(r"\b([a-z]{3,20})'s\b", request)) | set(re.findall(r"assigned to ([a-z]{3,20})\b", request))
    names -= _NOT_OWNERS | FUNCTION_WORDS
    whole = as_text([listed.record, case.request.params]).lower() if owners else ""
    if owners and names and not any(name in whole for name in names) and not _SETS_ASIDE.search(request):
        yield f"its {owners[0]} is {clip(str(record[owners[0]]), 40)}, and the user spoke of {min(names).title()}"
