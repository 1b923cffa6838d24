"""The policy's terms for people: how long they have, how much may wait for them, and when they are there."""

import re
from datetime import datetime, timedelta
from typing import Annotated, Literal, Self, get_args
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from judge.core.parsing.text import clip, suggestion
from judge.core.policy.section import Seconds, Section

Approvers = Annotated[int, Field(ge=1, le=2, strict=True)]
Places = Annotated[int, Field(ge=1, strict=True)]
Day = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]

_DAYS: tuple[Day, ...] = get_args(Day)
_CLOCK = r"((?:[01]?\d|2[0-3]):[0-5]\d|24:00)"
_HOURS = re.compile(rf"{_CLOCK} ?- ?{_CLOCK}")
_ONE_AGENTS_SHARE = 0.8


def _minutes(hours: object) -> tuple[int, int]:
    """The start and the end of "09:00-17:30", in minutes after midnight."""
    match = _HOURS.fullmatch(hours) if isinstance(hours, str) else None
    if match is None:
        raise ValueError('expected a start and an end, such as "09:00-17:30"')
    start, end = (int(clock[:-3]) * 60 + int(clock[-2:]) for clock in match.groups())
    if start == end or match[1] == "24:00":
        raise ValueError('this shift has no length. A whole day is "00:00-24:00"')
    return start, end


def _readable_hours(hours: object) -> object:
    _minutes(hours)
    return hours


def _known_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (LookupError, ValueError, OSError):
        advice = suggestion(name, available_timezones()) or " Use a name such as Europe/Paris."
        raise ValueError(f"there is no time zone named {clip(name)}.{advice}") from None
    return name


class Shift(Section):
    """A shift that ends before it starts runs overnight. `days` are those on which it starts."""

    hours: Annotated[str, BeforeValidator(_readable_hours)]
    days: Annotated[list[Day], Field(min_length=1)] = list(_DAYS)
    timezone: Annotated[str, AfterValidator(_known_zone)] = "UTC"

    def covers(self, moment: datetime) -> bool:
        local = moment.astimezone(ZoneInfo(self.timezone))
        minute, (start, end) = local.hour * 60 + local.minute, _minutes(self.hours)
        today, yesterday = (_DAYS[day.weekday()] in self.days for day in (local, local - timedelta(days=1)))
        if start < end:
            return today and start <= minute < end
        return (today and minute >= start) or (yesterday and minute < end)


class Reviews(Section):
    timeout: Seconds = 900.0
    claim: Seconds = 300.0
    queue_limit: Places | None = None
    queue_limit_per_agent: Places | None = None
    staffed: Annotated[list[Shift], Field(min_length=1)] | None = None

    @model_validator(mode="after")
    def _share_fits(self) -> Self:
        if self.queue_limit and (self.queue_limit_per_agent or 0) > self.queue_limit:
            raise ValueError("queue_limit_per_agent must not be above queue_limit")
        return self

    @property
    def places_per_agent(self) -> int | None:
        """Unless the policy says otherwise, one agent's flood leaves room for the others."""
        return self.queue_limit_per_agent or (self.queue_limit and max(1, int(self.queue_limit * _ONE_AGENTS_SHARE)))

    def is_staffed(self, moment: datetime) -> bool:
        return self.staffed is None or any(shift.covers(moment) for shift in self.staffed)
