"""What recent steps show of each tool, and those steps as cases for a backtest."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice

from django.db.models import QuerySet

from judge.core.case import Case
from judge.core.policy import Policy
from judge.core.request import Request, Tool, read_request
from judge.core.teaching.fixes import Step
from judge.core.vocabulary import Effect, Point, RiskClass
from judge.gateway.analysis import cubes
from judge.gateway.analysis.counting import count, summed
from judge.gateway.analysis.scope import EVERYTHING
from judge.gateway.intake.cases import stored_case
from judge.gateway.models import Review
from judge.gateway.storage.payloads import sent_request, sent_step

_SAMPLE = 50
_MOST_ARGUMENTS = 60


@dataclass(frozen=True)
class SeenTool:
    name: str
    steps: int
    # A request that names it, with the definitions that came with it.
    request: Request
    given: list[str]
    metadata: list[str]

    @property
    def definition(self) -> Tool | None:
        return self.request.tools.get(self.name)

    @property
    def arguments(self) -> list[str]:
        declared = ((self.definition and self.definition.parameters) or {}).get("properties")
        names = [*self.given, *(declared if isinstance(declared, dict) else ())]
        return list(islice(dict.fromkeys(names), _MOST_ARGUMENTS))

    def read_under(self, policy: Policy) -> tuple[Effect, RiskClass]:
        case = Case(self.request, policy)
        return case.effect, case.risk_class


def steps_by_action() -> dict[str, int]:
    """The busiest first."""
    return dict(summed(count(cubes.STEPS, EVERYTHING), 0).most_common())


def steps_of(action: str) -> QuerySet[Review]:
    """Those that are not erased, the newest first."""
    return Review.objects.filter(name=action, payload__isnull=False).select_related("payload").order_by("-pk")


def seen_tool(name: str, steps: int = 0) -> SeenTool | None:
    """None for a name that only handoffs and answers have gone by."""
    recent = list(steps_of(name)[:_SAMPLE])
    calls = [review for review in recent if review.point in (Point.BEFORE_TOOL_CALL, Point.AFTER_TOOL_CALL)]
    if (recent and not calls) or name in set(Point):
        return None
    requests = list(map(sent_step, calls))
    given = dict.fromkeys(argument for request in requests for argument in request.params)
    metadata = dict.fromkeys(key for request in requests for key in request.metadata)
    request = replace(read_request({"action": name}), tools=sent_request(calls[0]).tools if calls else {})
    return SeenTool(name, steps, request, list(given), list(metadata))


def never_called(called: Iterable[SeenTool], known: Iterable[str]) -> list[SeenTool]:
    """The tools that were only on offer beside these."""
    offered = {name: tool.request for tool in called for name in tool.request.tools}
    return [
        SeenTool(name, 0, replace(offered[name], action=name), [], []) for name in sorted(offered.keys() - set(known))
    ]


def as_steps(reviews: Iterable[Review], policy: Policy) -> list[Step]:
    return [Step(str(review.uid), stored_case(review, policy), review.label) for review in reviews]
