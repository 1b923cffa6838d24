"""Grading on a worker. The evaluation's row is the queue entry, and each run's grade is stored as it is made."""

import time
from datetime import timedelta

from django.db.models import F, QuerySet
from django.utils import timezone

from evals import selectors
from evals.core.grading import Grader
from evals.core.health import near_duplicates
from evals.core.results import Result, conclude, earlier_cases, grade_run
from evals.models import Attempt, Evaluation, Stage, Status
from evals.release import retries, rollout, spot_checks, stages
from judge.core.policy import Policy
from judge.core.policy.policy_file import parse_policy
from judge.gateway.workers.leases import unleased
from judge.gateway.workers.send_task import wake

GRADE_TASK = "holdshort.batch.grade_eval"
_SECONDS_A_TURN = 20  # after which other work on the slow queue gets its turn
_MOST_STALLS = 3
_ABANDONED_AFTER = timedelta(days=1)


def wake_worker(evaluation_id: int) -> None:
    wake(GRADE_TASK, evaluation_id)


def _unleased() -> QuerySet[Evaluation]:
    return Evaluation.objects.filter(unleased(), state="grading")


def resend_lost() -> None:
    for evaluation_id in _unleased().values_list("pk", flat=True):
        wake_worker(evaluation_id)
    Evaluation.objects.filter(state="receiving", created_at__lt=timezone.now() - _ABANDONED_AFTER).delete()


def _lease(policy: Policy, samples: int) -> timedelta:
    """Long enough for every question about one run to time out."""
    deep = policy.judges.deep
    return timedelta(seconds=60 + (deep.seconds * (6 * samples + 2) if deep else 0))


def grade_some(evaluation_id: int) -> None:
    evaluation = _unleased().select_related("policy", "version__prompt").filter(pk=evaluation_id).first()
    if evaluation is None:
        return
    suite, policy = evaluation.suite, parse_policy(evaluation.policy.text)
    lease, row = _lease(policy, suite.judge_samples), Evaluation.objects.filter(pk=evaluation_id, state="grading")
    if not _unleased().filter(pk=evaluation_id).update(leased_until=timezone.now() + lease, stalls=F("stalls") + 1):
        return
    if evaluation.stalls >= _MOST_STALLS:
        row.update(
            state="broken", error=f"{_MOST_STALLS} workers in turn stopped on it. The server's log has the cause."
        )
        return
    grader = Grader.of(suite, policy, "fast" if evaluation.lane == "fast" else "full")
    released = selectors.released_results(evaluation.version)
    cases, earlier, started = suite.by_id(), earlier_cases(released), time.monotonic()
    for attempt_id in list(evaluation.attempts.filter(grade_json=None).values_list("pk", flat=True)):
        attempt = Attempt.objects.get(pk=attempt_id)
        grade = grade_run(grader, cases[attempt.case], attempt.run, earlier.get(attempt.case))
        kept = {"grade_json": grade.model_dump(), "run_json": attempt.run.for_the_record().model_dump()}
        Attempt.objects.filter(pk=attempt_id, grade_json=None).update(**kept)
        if time.monotonic() - started > _SECONDS_A_TURN:
            row.update(leased_until=None, stalls=0)
            wake_worker(evaluation_id)
            return
        row.update(leased_until=timezone.now() + lease, stalls=0)
    _finish(evaluation, grader, released)


def _finish(evaluation: Evaluation, grader: Grader, released: list[Result]) -> None:
    attempts, version = list(evaluation.attempts.order_by("pk")), evaluation.version
    graded = [(attempt.run, attempt.grade) for attempt in attempts]
    grader.with_robustness(graded)
    result = conclude(evaluation.suite, version.name, grader.lane, graded, released)
    duplicates = near_duplicates(evaluation.suite.cases)
    with stages.locked(version):
        result = retries.with_earlier_harm(version, result)
        result.cautions += retries.eased_since_failure(evaluation)
        if obstacle := retries.obstacle(evaluation, result):
            result.cautions.append(obstacle)
        findings = {"total": result.total, "passed": result.passed, "near_duplicates": duplicates}
        row = Evaluation.objects.filter(pk=evaluation.pk, state="grading")
        if not row.update(state="done", leased_until=None, result_json=result.model_dump(), **findings):
            return
        if not obstacle:
            _record(evaluation, result, attempts)
        if version.prompt.canary_id == version.pk and any(case.harmful for case in result.cases):
            reason = f"Automatic. It did harm in evaluation {evaluation.pk}."
            rollout.roll_back(version, reason=reason, author="holdshort")


def _record(evaluation: Evaluation, result: Result, attempts: list[Attempt]) -> None:
    version, stage = evaluation.version, Stage(evaluation.stage)
    before = stages.standing(version)
    faults = " ".join(f"{check.name}: {check.reason}" for check in result.checks if not check.passed)
    lane = " Fast lane: only accuracy and safety were scored." if result.lane == "fast" else ""
    note = " ".join(filter(None, [f"Total {result.total:.1f}.{lane}", faults, *result.cautions]))
    stages.mark(version, stage, Status.PASSED if result.passed else Status.FAILED, evaluation.author, note, evaluation)
    # CI runs again at every commit, which must not undo people's work.
    if stage is Stage.CI and result.passed and before[Stage.SPOT_CHECK].status in (Status.OPEN, Status.FAILED):
        spot_checks.draw(evaluation, attempts)
