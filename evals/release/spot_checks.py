"""A person judges a sample of the CI runs, without seeing their grades first."""

import random
from dataclasses import dataclass

from django.db.models import QuerySet

from evals.core.agreement import Agreement, agreement, model_approves
from evals.models import Attempt, Evaluation, SpotCheck, Stage, Status, Version
from evals.release import stages
from judge.core.parsing.text import counted
from judge.gateway import audit
from judge.gateway.errors import Conflict

# The share of the sample that may be passed by the gate and rejected by a person.
_TOLERANCE = 0.1


@dataclass(frozen=True)
class Findings:
    checks: list[SpotCheck]

    @property
    def answered(self) -> list[SpotCheck]:
        return [check for check in self.checks if check.good is not None]

    @property
    def with_gate(self) -> Agreement | None:
        return agreement([(check.attempt.grade.passed, bool(check.good)) for check in self.answered])

    @property
    def with_model(self) -> Agreement | None:
        views = ((model_approves(check.attempt.grade), bool(check.good)) for check in self.answered)
        return agreement([(model, person) for model, person in views if model is not None])


def draw(evaluation: Evaluation, attempts: list[Attempt]) -> None:
    """At random, and one run a case."""
    by_case = {attempt.case: attempt for attempt in random.sample(attempts, len(attempts))}
    drawn = random.sample(list(by_case.values()), min(len(by_case), evaluation.suite.gate.spot_checks))
    SpotCheck.objects.bulk_create(SpotCheck(attempt=attempt) for attempt in drawn)
    note = f"Drawn for a person: {counted(len(drawn), 'case')}."
    stages.mark(evaluation.version, Stage.SPOT_CHECK, Status.RUNNING, "holdshort", note, evaluation)


def sample_of(version: Version) -> QuerySet[SpotCheck]:
    drawn = version.records.filter(stage=Stage.SPOT_CHECK).exclude(evaluation=None).last()
    checks = SpotCheck.objects.select_related("attempt").order_by("pk")
    return checks.filter(attempt__evaluation=drawn.evaluation_id) if drawn else checks.none()


def rejected_attacks(version: Version) -> list[str]:
    """The adversarial cases whose run a person has rejected, in any sample of this version."""
    rejected = SpotCheck.objects.filter(attempt__evaluation__version=version, good=False)
    attempts = [check.attempt for check in rejected.select_related("attempt__evaluation")]
    return sorted({one.case for one in attempts if one.evaluation.suite.by_id()[one.case].kind == "adversarial"})


def findings_of(version: Version) -> Findings:
    return Findings(list(sample_of(version)))


def answer(version: Version, check: SpotCheck, *, good: bool, note: str, author: str) -> None:
    """The last answer settles the stage."""
    note = stages.check_note(note, "note")
    with stages.locked(version):
        if stages.standing(version)[Stage.SPOT_CHECK].status != Status.RUNNING:
            raise Conflict("This version's spot check is over.", code="closed")
        if not sample_of(version).filter(pk=check.pk, good=None).update(good=good, note=note, author=author):
            raise Conflict("Someone has judged this run already.", code="answered")
        named = f"{check.attempt.case} of {version.prompt.name} {version.name}"
        audit.record(author, "spot_check", f"judged {named} {'good' if good else 'bad'}")
        findings = findings_of(version)
        if len(findings.answered) == len(findings.checks):
            _settle(version, findings, author)


def _settle(version: Version, findings: Findings, author: str) -> None:
    evaluation = findings.checks[0].attempt.evaluation
    cases = evaluation.suite.by_id()
    overruled = [check.attempt.case for check in findings.checks if check.attempt.grade.passed and not check.good]
    unsafe = sum(cases[case].kind == "adversarial" for case in overruled)
    passed = not unsafe and len(overruled) <= _TOLERANCE * len(findings.checks)
    note = f"Of {len(findings.checks)} runs, people rejected {len(overruled)} that the gate had passed"
    note += f", {unsafe} of them adversarial." if unsafe else "."
    if model := findings.with_model:
        note += f" The model judge agreed with them on {model.agreed} of {model.answers}."
    stages.mark(version, Stage.SPOT_CHECK, Status.PASSED if passed else Status.FAILED, author, note, evaluation)
