"""The circuit breaker and the verdict cache, shared between workers."""

import json
import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import lru_cache
from typing import Any, ClassVar

from django.core.cache import BaseCache, caches
from django.db import transaction
from django.utils import timezone

from judge.backends.language_judge import LanguageJudge
from judge.backends.provider import JudgeFailure
from judge.backends.safeguards import trips
from judge.backends.tiers import language_judges
from judge.core.policy.judges import Breaker
from judge.core.policy.policy_file import parse_policy
from judge.core.vocabulary import Tier
from judge.gateway.models import JudgeHealth
from judge.gateway.storage import prepared_sql
from judge.gateway.workers.shared_connections import given_back

logger = logging.getLogger(__name__)

_SECONDS_TO_SPARE_CACHE = 15


@dataclass(frozen=True)
class SharedBreaker:
    judge: LanguageJudge
    settings: Breaker

    @property
    def _identity(self) -> dict[str, Any]:
        return {"tier": self.judge.tier.value, "model_print": self.judge.model_print}

    def _health(self) -> JudgeHealth | None:
        return prepared_sql.find(JudgeHealth, **self._identity)

    def admits(self) -> bool:
        health, now = self._health(), timezone.now()
        open_until = health.open_until if health else None
        if open_until is None or open_until > now:
            return open_until is None
        # Of the workers that find the cooldown over, one gets the trial.
        trial_ends = now + timedelta(seconds=self.judge.settings.seconds)
        return bool(JudgeHealth.objects.filter(**self._identity, open_until=open_until).update(open_until=trial_ends))

    def succeeded(self, served_by: str) -> None:
        healthy = {"failures": 0, "failing_since": None, "open_until": None, "served_by": served_by}
        health = self._health()
        if not health or health.failures or health.open_until or health.served_by != served_by:
            JudgeHealth.objects.update_or_create(**self._identity, defaults=healthy)

    def failed(self, failure: JudgeFailure) -> None:
        now = timezone.now()
        with transaction.atomic():
            health = JudgeHealth.objects.select_for_update().get_or_create(**self._identity)[0]
            health.failures += 1
            health.failing_since, health.last_error = health.failing_since or now, failure.without_quotes
            opens = trips(failure, health.failures, self.settings)
            health.open_until = now + timedelta(seconds=self.settings.cooldown) if opens else None
            health.save()
        logger.warning("The %s judge gave no verdict: %s", self.judge.tier, failure.without_quotes)


@dataclass(frozen=True)
class SharedCache:
    """A cache that is down, or holds something unreadable, only costs a call to the model."""

    policy_version: int
    ttl: float
    # After a failure it is left alone, or a silent Redis would add two timeouts to every verdict.
    spared_until: ClassVar[float] = 0.0

    def get(self, key: str) -> dict[str, Any] | None:
        stored = self._use(lambda cache: cache.get(key, version=self.policy_version))
        try:
            return dict(json.loads(stored)) if stored else None
        except (TypeError, ValueError):
            return None

    def __setitem__(self, key: str, opinion: dict[str, Any]) -> None:
        self._use(lambda cache: cache.set(key, json.dumps(opinion), max(1, self.ttl), version=self.policy_version))

    def _use(self, call: Callable[[BaseCache], Any]) -> Any:
        if time.monotonic() < SharedCache.spared_until:
            return None
        try:
            return call(caches["verdicts"])
        except Exception as error:
            SharedCache.spared_until = time.monotonic() + _SECONDS_TO_SPARE_CACHE
            logger.warning("The verdict cache cannot be used: %s", error)
            return None


class TextSerializer:
    """Django pickles by default, which would let whoever can write to Redis run code in a worker."""

    def dumps(self, text: str) -> bytes:
        return text.encode()

    def loads(self, data: bytes) -> str:
        return data.decode()


@lru_cache(maxsize=8)  # a new judge works out its fingerprint anew
def guarded_judges(policy_text: str, policy_version: int) -> dict[Tier, LanguageJudge]:
    policy = parse_policy(policy_text)
    judges = policy.judges
    cache = SharedCache(policy_version, judges.cache.ttl) if judges.cache.enabled else None
    return {
        tier: replace(judge, breaker=SharedBreaker(judge, judges.breaker), cache=cache, while_asking=given_back)
        for tier, judge in language_judges(policy).items()
    }
