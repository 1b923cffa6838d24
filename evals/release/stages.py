"""Where a version stands in the five stages. Every change goes through `locked` and `mark`."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from evals.models import Evaluation, Prompt, SpotCheck, Stage, StageRecord, Status, Version
from judge.core.errors import BadInput
from judge.gateway import audit
from judge.gateway.errors import Conflict

MAX_NOTE = 1000
CLEARED = (Status.PASSED, Status.SKIPPED)


@contextmanager
def locked(version: Version) -> Iterator[Prompt]:
    """Changes to one prompt happen one at a time. The version is read anew."""
    with transaction.atomic():
        prompt = Prompt.objects.select_for_update().get(pk=version.prompt_id)
        version.refresh_from_db()
        version.prompt = prompt
        yield prompt


def standing(version: Version) -> dict[Stage, StageRecord]:
    """The latest record of each stage. One that was never begun gets an unsaved record."""
    latest = {record.stage: record for record in version.records.all()}
    return {stage: latest.get(stage) or StageRecord(stage=stage, status=Status.OPEN) for stage in Stage}


def blocker(version: Version, stage: Stage) -> str:
    """Why the version may not enter the stage, or nothing."""
    for earlier, record in standing(version).items():
        if earlier is stage:
            break
        if record.status in (Status.FAILED, Status.ROLLED_BACK):
            return f"{earlier.label}: {record.status.replace('_', ' ')}. {record.note}"
        if record.status not in CLEARED:
            return f"{earlier.label} is not done. Finish it, or skip it with a reason."
    return ""


def require_reached(version: Version, stage: Stage) -> None:
    if reason := blocker(version, stage):
        raise Conflict(reason, code="stage_not_reached")


def mark(
    version: Version, stage: Stage, status: Status, author: str, note: str, evaluation: Evaluation | None = None
) -> None:
    version.records.create(stage=stage, status=status, author=author, note=note, evaluation=evaluation)
    summary = f"marked {stage.label} {status.replace('_', ' ')} for {version.prompt.name} {version.name}: {note}"
    audit.record(author, "release", summary)


def check_note(note: str, field: str) -> str:
    if len(note) > MAX_NOTE:
        raise BadInput(f"{field}: at most {MAX_NOTE} characters.")
    return note.strip()


def may_skip(stage: Stage, record: StageRecord) -> bool:
    return stage is not Stage.RELEASE and record.status in (Status.OPEN, Status.RUNNING)


def skip(version: Version, stage: Stage, *, reason: str, author: str) -> None:
    """A stage that failed stays failed: only a new try clears it."""
    if not (reason := check_note(reason, "reason")):
        raise BadInput("reason: say why the stage is skipped. It stays on the version's record.")
    with locked(version):
        record = standing(version)[stage]
        if not may_skip(stage, record):
            raise Conflict(f"{stage.label} cannot be skipped: it is {record.status}.", code="cannot_skip")
        if stage is Stage.SPOT_CHECK and (rejected := _rejected_as(version)):
            message = f"A person has rejected a run of this text, as version {rejected}. Finish the spot check."
            raise Conflict(message, code="cannot_skip")
        mark(version, stage, Status.SKIPPED, author, reason)


def _rejected_as(version: Version) -> str | None:
    """The same text under a new name may come with a mended agent, but a person has to see that."""
    alike = version.prompt.versions.filter(text=version.text) if version.text else [version]
    rejected = SpotCheck.objects.filter(attempt__evaluation__version__in=alike, good=False)
    return rejected.order_by("pk").values_list("attempt__evaluation__version__name", flat=True).last()
