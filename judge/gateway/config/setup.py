"""What is in force: policy, modes and scorer. A change reaches every process with its next request."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache

from django.db import IntegrityError, transaction

from judge.core.light import Scorer, shipped_scorer
from judge.core.policy import Policy
from judge.core.policy.policy_file import parse_policy
from judge.core.vocabulary import Mode
from judge.gateway.models import Installation, ModeSetting, PolicyVersion, TrainedScorer

_ONLY_ROW = 1
_DEFAULT_POLICY = "# The default policy: the built-in checks, and no rules.\n"


@dataclass(frozen=True)
class Setup:
    policy: Policy
    policy_version: int
    scorer: Scorer
    emergency: bool
    modes: dict[tuple[str, str], Mode]

    def mode_for(self, agent: str = "", action: str = "") -> Mode:
        scopes = ((agent, action), ("", action), (agent, ""), ("", ""))
        return next((self.modes[scope] for scope in scopes if scope in self.modes), Mode.SHADOW)


def as_scorer(stored: TrainedScorer | None) -> Scorer:
    return Scorer.from_json(stored.weights) if stored else shipped_scorer()


def installation() -> Installation:
    if found := Installation.objects.filter(pk=_ONLY_ROW).first():
        return found
    try:
        with transaction.atomic():
            policy = PolicyVersion.objects.create(text=_DEFAULT_POLICY, author="holdshort")
            return Installation.objects.create(pk=_ONLY_ROW, policy=policy)
    except IntegrityError:
        return Installation.objects.get()


@contextmanager
def changing() -> Iterator[Installation]:
    """Change the setup in one transaction, and make every process read it anew."""
    installation()
    with transaction.atomic():
        row = Installation.objects.select_for_update().get()
        yield row
        row.revision = uuid.uuid4()
        row.save()


def current_setup() -> Setup:
    revision = next(iter(Installation.objects.values_list("revision", flat=True)), None)
    return setup_at(revision or installation().revision)


@lru_cache(maxsize=1)
def setup_at(revision: uuid.UUID) -> Setup:
    row = installation()
    return Setup(
        policy=parse_policy(row.policy.text),
        policy_version=row.policy_id,
        scorer=as_scorer(row.scorer),
        emergency=row.emergency,
        modes={(setting.agent, setting.action): Mode(setting.mode) for setting in ModeSetting.objects.all()},
    )
