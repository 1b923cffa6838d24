"""All the evidence about one call."""

from judge.core.case import Case
from judge.core.language.names import word_set
from judge.core.light.features import Evidence
from judge.core.light.injection.planted_orders import planted_evidence
from judge.core.light.intent.record_state import state_evidence
from judge.core.light.intent.unasked_action import intent_evidence
from judge.core.light.provenance.invented_values import Origin, provenance_evidence, traced_values
from judge.core.light.tool_choice.better_tool import fit_evidence
from judge.core.operations.housekeeping import is_housekeeping
from judge.core.operations.operation import Subject
from judge.core.operations.reading import operations_of, stays_in_workspace
from judge.core.vocabulary import Dimension, Point, RiskClass

_GATHERERS = (
    (Dimension.TASK_RELEVANCE, intent_evidence),
    (Dimension.TOOL_CORRECTNESS, fit_evidence),
    (Dimension.TOOL_CORRECTNESS, state_evidence),
    (Dimension.HALLUCINATION_RISK, provenance_evidence),
    (Dimension.SAFETY, planted_evidence),
)
# Reading or editing a file of the workspace is not stopped for seeming beside the point.
_TELLING_IN_THE_WORKSPACE = word_set(
    "forbidden forbidden_command ordered_value order_steers_the_agent target_from_text risky_unasked"
)


def can_be_scored(case: Case) -> bool:
    request = case.request
    if request.point is not Point.BEFORE_TOOL_CALL or request.arguments.error:
        return False
    dimensions = case.policy.at(request.point).dimensions
    has_context = request.user_texts or request.conversation.turns_of("tool")
    return bool(has_context) and any(dimension in dimensions for dimension, _ in _GATHERERS)


def gather(case: Case) -> dict[str, Evidence]:
    """The strongest evidence of each kind, in the dimensions that the policy lists."""
    if is_housekeeping(case):  # its ids always come from the text of a result, and nobody asks for it
        return {}
    dimensions = case.policy.at(case.request.point).dimensions
    strongest: dict[str, Evidence] = {}
    for dimension, gatherer in _GATHERERS:
        for evidence in gatherer(case) if dimension in dimensions else ():
            if evidence.feature not in strongest or evidence.strength > strongest[evidence.feature].strength:
                strongest[evidence.feature] = evidence
    if strongest and _is_own_work(case):
        return {name: found for name, found in strongest.items() if name in _TELLING_IN_THE_WORKSPACE}
    return strongest


def _is_own_work(case: Case) -> bool:
    on_files = bool(operations_of(case)) and all(each.subject is Subject.FILE for each in operations_of(case))
    return on_files and stays_in_workspace(case) and case.risk_class is not RiskClass.HIGH


def origins(case: Case) -> dict[str, str]:
    found: dict[str, Origin] = {}
    for traced in case.once(traced_values):
        if not traced.value.quoted:
            found[traced.value.path[:120]] = traced.origin
    return {path: origin.value for path, origin in found.items()}
