"""Limits on guessing passwords.

One address runs out of tries well before the account does, and a browser that has signed in before has tries of its
own. So a stranger can slow nobody down but other strangers.
"""

from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.db.models import F
from django.utils import timezone
from django.utils.crypto import salted_hmac

from judge.core.errors import BadInput
from judge.core.parsing.text import encodable
from judge.gateway.models.access import SignInTries

WINDOW = timedelta(minutes=15)
PER_NAME_AND_SOURCE = 10
PER_ADDRESS = 30
PER_NAME = 50


class Throttled(BadInput):
    def __init__(self, wait: timedelta) -> None:
        self.seconds = max(1, int(wait.total_seconds()))
        super().__init__(
            f"Too many wrong passwords. Try again in {-(-self.seconds // 60)} min, or use a one-time sign-in link.",
            code="throttled",
        )


@dataclass(frozen=True)
class Attempt:
    name: str
    address: str
    # The id of a browser in which this very account has signed in before.
    browser: str = ""

    @property
    def limits(self) -> dict[tuple[str, str], int]:
        name, source = _hidden(self.name), _hidden(self.browser or self.address)
        shared = {} if self.browser else {("", source): PER_ADDRESS, (name, ""): PER_NAME}
        return {**shared, (name, source): PER_NAME_AND_SOURCE}


def take_try(attempt: Attempt) -> None:
    """Count the try before its password is checked, so that parallel guesses cannot exceed a limit."""
    now = timezone.now()
    with transaction.atomic():
        for (name, source), limit in attempt.limits.items():
            tries, _ = SignInTries.objects.select_for_update().get_or_create({"since": now}, name=name, source=source)
            if tries.since <= now - WINDOW:
                tries.count, tries.since = 0, now
            if tries.count >= limit:
                raise Throttled(tries.since + WINDOW - now)
            tries.count += 1
            tries.save()


def give_back(attempt: Attempt) -> None:
    """Only this try: a right password must not wipe out the count of guesses at other accounts."""
    for name, source in attempt.limits:
        SignInTries.objects.filter(name=name, source=source, count__gt=0).update(count=F("count") - 1)


def forgive(name: str) -> None:
    SignInTries.objects.filter(name=_hidden(name)).delete()


def forget_old() -> None:
    SignInTries.objects.filter(since__lte=timezone.now() - WINDOW).delete()


def _hidden(text: str) -> str:
    """People type passwords into the name field."""
    return salted_hmac("holdshort.throttle", encodable(text), algorithm="sha256").hexdigest()
