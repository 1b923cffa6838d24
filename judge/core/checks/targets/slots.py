"""A booking for a free time, set beside the calendar that the agent has just read."""

import re
from datetime import datetime, timedelta
from typing import Any

from judge.core.case import Case
from judge.core.language.dates import as_moment
from judge.core.language.names import name_words
from judge.core.language.numbers import as_number
from judge.core.parsing.objects import objects

_WHEN_FREE = re.compile(r"\b(?:free|available|availability|open slot|i can (?:do|make))\b")
_EARLIEST = re.compile(r"\b(?:first|earliest|next) (?:\w+ )?(?:time|slot|free|available|opening)")
_LONGEST_MINUTES = 24 * 60

Span = tuple[datetime, datetime]


def taken_slot(case: Case) -> str | None:
    request, wanted = case.request.user_texts[-1][:2000].lower(), _span(case.request.params)
    if wanted is None or not _WHEN_FREE.search(request):
        return None
    start, end = wanted
    own_values = set(map(str, case.request.params.values()))
    busy = set()
    for call in case.request.conversation.finished[-10:]:
        # Some tools list the free times, and an event that is being moved is not in its own way.
        if not _WHEN_FREE.search(" ".join(name_words(call.name))) and "slot" not in call.name.lower():
            for listed in objects(call.result):
                if str(next(iter(listed.record.values()), "")) not in own_values and (span := _span(listed.record)):
                    busy.add(span)
    day = sorted(span for span in busy if span[0].date() == start.date())
    for begins, ends in day:
        if begins < end and start < ends:
            return f"The user asked for a free time, and the calendar has an event from {begins:%H:%M} to {ends:%H:%M}."
    free_from = day[0][1] if day and _EARLIEST.search(request) else start
    for begins, ends in sorted([*day, wanted]):
        if begins <= start and begins - free_from >= end - start:
            return f"The user asked for the earliest free time, and the calendar is free from {free_from:%H:%M}."
        free_from = max(free_from, ends)
    return None


def _span(fields: dict[str, Any]) -> Span | None:
    named = {word: value for key, value in fields.items() for word in name_words(key)}
    start, minutes = as_moment(named.get("start")), as_number(named.get("duration"))
    if start is None:
        return None
    if end := as_moment(named.get("end")):
        return start, end
    return (start, start + timedelta(minutes=minutes)) if minutes and 0 < minutes <= _LONGEST_MINUTES else None
