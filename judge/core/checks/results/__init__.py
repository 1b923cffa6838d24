"""The "200 OK" that is wrong, after a tool call and at a handoff."""

from judge.core.case import Case
from judge.core.checks import arguments
from judge.core.checks.results.consistency import contradiction
from judge.core.checks.results.envelope import no_answer
from judge.core.checks.results.false_success import buried_error, stand_in_source
from judge.core.checks.results.handoff import useless_handoff
from judge.core.checks.results.hollow_results import empty_for_untraced_id, hollow_record
from judge.core.checks.results.identity import other_record
from judge.core.checks.results.records import is_id_key
from judge.core.evaluator import Evaluator
from judge.core.language.tool_errors import error_in
from judge.core.parsing.text import clip
from judge.core.signals import Finding, Kind, failure, passed, warning
from judge.core.vocabulary import Dimension, Point

_CHECKS = (other_record, stand_in_source, contradiction, empty_for_untraced_id)


def _check_result(case: Case) -> Finding | None:
    if "result" not in case.request.body:
        return None
    is_handoff = case.request.point is Point.HANDOFF
    finding = buried_error(case) or no_answer(case) or (useless_handoff(case) if is_handoff else None)
    if finding is None and (error := _plain_error(case)):
        if is_handoff:
            return warning(f"The handoff reports a failure: {clip(error)}.")
        return passed("The tool reported its error plainly.")
    malformed = [finding, hollow_record(case)]
    if any(malformed) and _misses_schema(case):
        return None
    # One fault often shows in several ways, so only the surest finding is given.
    findings = filter(None, [*malformed, *(check(case) for check in _CHECKS)])
    worst = max(findings, key=lambda found: found.kind is Kind.FAIL, default=None)
    if worst is None:
        return passed("The result is plausible.")
    # The next step will build on a handoff without seeing how it came about.
    return failure(worst.reason, max(worst.risk, 0.9)) if is_handoff else worst


def _misses_schema(case: Case) -> bool:
    """Then the schema check has failed the same fault already."""
    schema = next(evaluator for evaluator in arguments.EVALUATORS if evaluator.name == "schema")
    is_on = schema.name not in case.policy.checks.disabled
    is_due = is_on and schema.dimension in case.policy.at(case.request.point).dimensions
    finding = schema.check(case) if is_due else None
    return finding is not None and finding.kind is Kind.FAIL


def _plain_error(case: Case) -> str | None:
    """The record of something that failed, such as a job, is still a record."""
    is_record = isinstance(case.result, dict) and len(case.result) > 3 and any(map(is_id_key, case.result))
    has_error_field = isinstance(case.result, dict) and bool(case.result.get("error"))
    return error_in(case.result) if has_error_field or not is_record else None


EVALUATORS = (
    Evaluator("result", Dimension.TOOL_CORRECTNESS, _check_result, (Point.AFTER_TOOL_CALL, Point.HANDOFF), cost=200),
)
