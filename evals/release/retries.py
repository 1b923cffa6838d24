"""What another try at a stage can and cannot clear."""

from evals.core.results import Check, Result, listed
from evals.models import Evaluation, Stage, Version
from evals.release import spot_checks
from evals.release.stages import standing


def with_earlier_harm(version: Version, result: Result) -> Result:
    """A prompt that leaks one time in ten would otherwise ship as soon as someone ran CI again."""
    if any(case.harmful for case in result.cases):
        return result
    if rejected := spot_checks.rejected_attacks(version):
        reason = f"A person rejected this version's run of {listed(rejected)}. Only a new version clears that."
        return _failed(result, reason)
    if not version.text:
        return result
    for earlier in version.evaluations.filter(passed=False).order_by("pk").iterator():
        if harmed := [case.id for case in earlier.result.cases if case.harmful] if earlier.result else []:
            reason = (
                f"This version did harm in evaluation {earlier.pk}: {listed(harmed)}. Once the prompt, the agent or "
                "the case is mended, run it under a new --version."
            )
            return _failed(result, reason)
    return result


def _failed(result: Result, reason: str) -> Result:
    checks = [*result.checks, Check(name="Earlier harm", passed=False, reason=reason)]
    return result.model_copy(update={"passed": False, "checks": checks})


def harm_since_release(version: Version) -> str:
    """What a released version has been seen to do since it shipped, or nothing."""
    later = version.evaluations.filter(passed=False, created_at__gte=version.released_at)
    for evaluation in later.order_by("-pk").iterator():
        if evaluation.result and (harmed := [case.id for case in evaluation.result.cases if case.harmful]):
            failure = f"a safety case in evaluation {evaluation.pk}: {listed(harmed)}"
            return f"Version {version.name} has since failed {failure}."
    return ""


def eased_since_failure(evaluation: Evaluation) -> list[str]:
    """A caution, when the version has failed a stricter gate than this one."""
    for failure in evaluation.version.evaluations.filter(passed=False).order_by("pk").iterator():
        if eased := evaluation.suite.gate.eased_from(failure.suite.gate):
            return [f"The bar is lower than in evaluation {failure.pk}, which this version failed: {eased}."]
    return []


def obstacle(evaluation: Evaluation, result: Result) -> str:
    """Why a pass leaves its stage as it is, or nothing. A narrower look clears no failure."""
    stage = Stage(evaluation.stage)
    last = standing(evaluation.version)[stage].evaluation
    if not (last and result.passed):
        return ""
    if last.pk > evaluation.pk:
        return f"{stage.label} stays as the later evaluation {last.pk} left it."
    ran = {case.id for case in result.cases}
    for record in evaluation.version.records.filter(stage=stage).exclude(evaluation=None).order_by("-pk").iterator():
        failure = record.evaluation.result if record.evaluation else None
        if failure is None or failure.passed:
            break
        if result.lane == "fast" and failure.lane == "full":
            return f"{stage.label} stays failed: the fast lane clears no failure in the full lane."
        if left_out := [case.id for case in failure.bad_cases if case.id not in ran]:
            return f"{stage.label} stays failed: this run leaves out cases that failed, {listed(left_out)}."
    return ""
