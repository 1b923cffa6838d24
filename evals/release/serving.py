"""What agents fetch and report."""

import hashlib
import json
import uuid
from typing import Annotated, Self

from pydantic import Field, StrictBool, model_validator

from evals.core.canary import is_chosen
from evals.core.suite import Slug
from evals.models import Outcome, Prompt, Version
from judge.core.errors import BadInput
from judge.core.parsing.fields import MAX_NAME
from judge.core.policy.section import Section

Id = Annotated[str, Field(max_length=MAX_NAME)]


class Report(Section):
    version: Slug | None
    user_id: Id = ""
    run_id: Id = ""
    success: StrictBool | None = None
    complaint: StrictBool | None = None
    anomaly: StrictBool | None = None

    @property
    def facts(self) -> dict[str, bool]:
        return self.model_dump(include={"success", "complaint", "anomaly"}, exclude_none=True)

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not self.facts:
            raise ValueError("give success, complaint or anomaly")
        return self


def version_for(prompt: Prompt, user_id: str) -> Version | None:
    canary = prompt.canary
    if canary and user_id:
        is_sampled = is_chosen(prompt.name, canary.name, user_id, canary.percent)
        if is_sampled or user_id in prompt.internal_users:
            return canary
    return prompt.stable


def record_outcome(prompt: Prompt, report: Report, *, agent: str) -> None:
    """A later report on the same run adds to the first, and stays with the version that the run used."""
    version = prompt.versions.only("pk").filter(name=report.version).first() if report.version else None
    if report.version and version is None:
        raise BadInput(f"version: {prompt.name} has no version {report.version}.")
    key = hashlib.sha256(json.dumps([agent, report.user_id, report.run_id or uuid.uuid4().hex]).encode()).hexdigest()
    first = {"version": version, "internal": report.user_id in prompt.internal_users, **report.facts}
    Outcome.objects.update_or_create(prompt=prompt, key=key, defaults=report.facts, create_defaults=first)
