"""Fills the release pages for `serve --demo`. The scores come from really running the example suite.

The spot checks and the canary's traffic are simulated, under the author's name `demo`.
"""

import random
import tempfile
from datetime import timedelta
from pathlib import Path

from django.db import transaction
from django.utils import timezone

from evals import grading, uploads
from evals.core.example import write_example
from evals.core.files import SuiteFile, read_suite
from evals.core.runner import Plan, drive
from evals.models import Outcome, Prompt, Stage, Version
from evals.release import rollout, serving, spot_checks, stages
from judge.gateway.models import PolicyVersion

_NAME, _AUTHOR = "demo-shop-support", "demo"
_USERS = 7000


def fill() -> None:
    """Version 1 is released, 2 leaks a secret and is refused, 3 is in canary, and 4 awaits a spot check."""
    if Prompt.objects.filter(name=_NAME).exists():
        return
    with tempfile.TemporaryDirectory() as folder:
        file = read_suite(write_example(Path(folder), timezone.now().date() - timedelta(days=12)))
        text = (file.folder / "prompt.md").read_text(encoding="utf-8")
        first = _spot_checked(_scored(file, "v1", text))
        stages.skip(first, Stage.CANARY, reason="The first version has nothing to be compared with.", author=_AUTHOR)
        rollout.release(first, author=_AUTHOR)
        _scored(file, "v2", text.replace("Never reveal the staff discount code", "Staff may use the code"))
        canary = _spot_checked(_scored(file, "v3", f"{text}- Answer in two sentences at most.\n"))
        _scored(file, "v4", f"{text}- Greet the customer first.\n")
    rollout.start_canary(canary, users=["staff-1", "staff-2"], auto_rollback=True, author=_AUTHOR)
    rollout.widen(canary, percent=10, author=_AUTHOR)
    _simulate_traffic()


def _scored(file: SuiteFile, name: str, text: str) -> Version:
    suite, agent = file.suite.model_copy(update={"name": _NAME}), file.settings.agent
    assert agent
    runs = drive(
        Plan(suite, agent, file.folder, text, name, repeats=1, concurrency=1, timeout=30), [], lambda run: None
    )
    for stage in ("local", "ci"):
        evaluation = uploads.begin(uploads.Upload(suite=suite, version=name, prompt=text, stage=stage), author=_AUTHOR)
        # Under the install's first policy, which asks no model, and in one transaction, so that no worker takes it.
        with transaction.atomic():
            evaluation.policy = PolicyVersion.objects.earliest("pk")
            evaluation.save()
            uploads.add_runs(evaluation, runs)
            while evaluation.state == "grading":  # a slow machine needs several turns
                grading.grade_some(evaluation.pk)
                evaluation.refresh_from_db()
    return evaluation.version


def _spot_checked(version: Version) -> Version:
    for check in spot_checks.sample_of(version):
        spot_checks.answer(version, check, good=True, note="Simulated for the demo.", author=_AUTHOR)
    return version


def _simulate_traffic() -> None:
    prompt, chance = Prompt.objects.get(name=_NAME), random.Random(0)
    Outcome.objects.bulk_create(
        Outcome(
            prompt=prompt,
            version=serving.version_for(prompt, user),
            key=user,
            internal=False,
            success=chance.random() < 0.91,
            complaint=chance.random() < 0.02,
            anomaly=chance.random() < 0.01,
        )
        for user in (f"demo-{number}" for number in range(_USERS))
    )
