"""Taking in a suite and its recorded runs. The server never runs an agent, and takes no score on trust."""

from typing import Annotated, Literal

from django.db import transaction
from django.utils import timezone
from pydantic import Field

from evals.core.dimensions import Lane
from evals.core.runs import MOST_REPEATS, Run
from evals.core.suite import Slug, Suite
from evals.grading import wake_worker
from evals.models import Attempt, Evaluation, Prompt, Version
from evals.release.stages import locked
from judge.core.errors import BadInput
from judge.core.parsing.text import clip
from judge.core.policy.section import Section
from judge.gateway import audit
from judge.gateway.config.setup import current_setup
from judge.gateway.errors import Conflict

MOST_RUNS = 50_000


class Upload(Section):
    suite: Suite
    version: Slug
    prompt: str = ""
    stage: Literal["local", "ci"] = "local"
    lane: Lane = "full"
    repeats: Annotated[int, Field(ge=1, le=MOST_REPEATS, strict=True)] = 1


class Batch(Section):
    runs: list[Run]


def begin(upload: Upload, *, author: str) -> Evaluation:
    suite = upload.suite
    expected = upload.repeats * sum(len(case.phrasings) for case in suite.cases)
    if expected > MOST_RUNS:
        raise BadInput(f"repeats: that makes {expected} runs, and the most is {MOST_RUNS}.")
    prompt, _ = Prompt.objects.get_or_create(name=suite.name)
    version, _ = Version.objects.get_or_create(prompt=prompt, name=upload.version, defaults={"text": upload.prompt})
    if version.text != upload.prompt:
        raise Conflict(f"version: {version.name} exists with another text. Give this one a new name.", code="taken")
    with locked(version) as prompt:
        today = timezone.now().date().isoformat()
        prompt.first_seen = {**{case.id: today for case in suite.cases if not case.added}, **prompt.first_seen}
        prompt.save()
        audit.record(author, "eval", f"uploaded {expected} runs of {prompt.name} {version.name}")
        return version.evaluations.create(
            **upload.model_dump(include={"stage", "lane", "repeats"}),
            author=author,
            policy_id=current_setup().policy_version,
            suite_json=suite.as_json(),
            expected_runs=expected,
        )


def add_runs(evaluation: Evaluation, runs: list[Run]) -> None:
    """A run that is there already is left as it is, so a batch can be sent again. The last one starts the grading."""
    cases = evaluation.suite.by_id()
    for index, run in enumerate(runs):
        if run.case not in cases:
            raise BadInput(f"runs[{index}].case: the suite has no case {clip(run.case)}.")
        if run.phrasing >= len(cases[run.case].phrasings) or run.repeat >= evaluation.repeats:
            raise BadInput(f"runs[{index}]: the case has no such phrasing or repeat.")
    rows = [
        Attempt(
            evaluation=evaluation, case=run.case, phrasing=run.phrasing, repeat=run.repeat, run_json=run.model_dump()
        )
        for run in runs
    ]
    with locked(evaluation.version):
        Attempt.objects.bulk_create(rows, ignore_conflicts=True)
        is_whole = evaluation.attempts.count() == evaluation.expected_runs
        if is_whole and Evaluation.objects.filter(pk=evaluation.pk, state="receiving").update(state="grading"):
            transaction.on_commit(lambda: wake_worker(evaluation.pk))
    evaluation.refresh_from_db(fields=["state"])
