"""The period, agent, policy version and action that a count or a list is about."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from django.db.models import Q
from django.db.models.functions import Cast
from django.db.models.lookups import Exact
from django.utils import timezone

from judge.core.errors import BadInput
from judge.core.parsing.text import clip
from judge.gateway.access.credentials import is_name
from judge.gateway.models.fields import AnyText, from_storable

SCOPE_FILTERS = ("action", "agent", "policy", "days", "since", "until")
DAY = timedelta(days=1)
_YEARS = range(1970, 3000)
_MOST_DAYS = 3660


@dataclass(frozen=True)
class Scope:
    """From `since`, up to but not including `until`. What is unset does not narrow it."""

    action: str = ""
    agent: str = ""
    policy: int | None = None
    since: datetime | None = None
    until: datetime | None = None

    def whose(self, prefix: str = "") -> Q:
        """The part that is not the period. `prefix` leads from another model to its action."""
        if self.agent and not is_name(self.agent):
            return Q(pk__in=[])
        return _given(prefix, name=self.action, agent=self.agent, policy=self.policy)

    def when(self, prefix: str = "") -> Q:
        return _given(prefix, created_at__gte=self.since, created_at__lt=self.until)

    def matching(self, prefix: str = "") -> Q:
        return self.whose(prefix) & self.when(prefix)

    def among_few(self, prefix: str = "") -> Q:
        """`matching`, for rows already chosen by id. The casts keep SQLite off the agent's and action's indexes."""
        names = {"name": self.action, "agent": self.agent}
        tests: list[Any] = [Exact(Cast(prefix + key, AnyText()), value) for key, value in names.items() if value]
        return Q(*tests) & replace(self, action="", agent="").matching(prefix)

    @property
    def last_day(self) -> date:
        return timezone.localdate((self.until or timezone.now()) - timedelta.resolution)

    @property
    def first_day(self) -> date | None:
        return self.since and timezone.localdate(self.since)

    @property
    def before_it(self) -> "Scope | None":
        """As many days again, just before. A period with no start has none."""
        if self.since is None or self.first_day is None:
            return None
        days = self.last_day - self.first_day + DAY
        return replace(self, since=(timezone.localtime(self.since) - days).astimezone(UTC), until=self.since)

    @property
    def query(self) -> dict[str, str]:
        """The filters that `read_scope` reads back as this scope, on any later day."""
        since = self.since and _spelled(self.since, timezone.localdate(self.since))
        until = self.until and _spelled(self.until, self.last_day)
        given = {"action": self.action, "agent": self.agent, "policy": self.policy, "since": since, "until": until}
        return {key: str(value) for key, value in given.items() if value not in (None, "")}


EVERYTHING = Scope()


def midnight(day: date) -> datetime:
    return datetime.combine(day, time(), UTC)


def local_midnight(day: date) -> datetime:
    return timezone.make_aware(datetime.combine(day, time())).astimezone(UTC)


def read_scope(query: Mapping[str, str]) -> Scope:
    """Days are the viewer's in the console, and UTC's elsewhere. A date in `until` is included.

    `days=7` is today and the six before.
    """
    since, until = _moment(query, "since"), _moment(query, "until", after_date=DAY)
    if query.get("days", "") not in ("", "all"):
        days = whole_number(query["days"], "days")
        if not 1 <= days <= _MOST_DAYS:
            raise BadInput(f"days: expected a number from 1 to {_MOST_DAYS}, or all.")
        since = since or local_midnight(timezone.localdate() - (days - 1) * DAY)
    if since and until and until <= since:
        raise BadInput("until: the period ends before it begins.")
    policy = whole_number(query["policy"], "policy") if query.get("policy") else None
    return Scope(from_storable(query.get("action", "")), query.get("agent", ""), policy, since, until)


def whole_number(text: str, field: str) -> int:
    if not (text.isdecimal() and len(text) < 19):
        raise BadInput(f"{field}: expected a whole number, got {clip(text)!r}.")
    return int(text)


def _given(prefix: str, **lookups: object) -> Q:
    return Q(**{prefix + lookup: value for lookup, value in lookups.items() if value not in (None, "")})


def _spelled(moment: datetime, day: date) -> str:
    is_midnight = timezone.localtime(moment).time() == time()
    return day.isoformat() if is_midnight else moment.isoformat().replace("+00:00", "Z")


def _moment(query: Mapping[str, str], field: str, after_date: timedelta = timedelta()) -> datetime | None:
    if not (text := query.get(field)):
        return None
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        moment = None
    if moment is None or moment.year not in _YEARS:
        raise BadInput(f"{field}: expected a date like 2026-03-01 or 2026-03-01T09:30Z, got {clip(text)!r}.")
    if len(text) <= len("2026-03-01"):
        return local_midnight(moment.date() + after_date)
    return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
