"""Judging a series of requests as if everything were enforced, with runs remembered only in memory."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import islice

from judge.core.cascade.cascade import ModelJudge, judge
from judge.core.cascade.judgement import Judgement
from judge.core.cascade.retries import capped
from judge.core.case import Case, RunTotals
from judge.core.checks.budget import money_of
from judge.core.policy import Policy
from judge.core.recall import RECALLED_STEPS, PastStep, recall
from judge.core.request import Request, read_request
from judge.core.vocabulary import Point, Tier, Verdict


@dataclass
class _Run:
    steps: list[PastStep] = field(default_factory=list)
    totals: RunTotals = field(default_factory=RunTotals)

    def remembered(self) -> list[PastStep]:
        older = islice(reversed(self.steps), RECALLED_STEPS, None)
        context = (step for step in older if step.body.get("messages") or step.body.get("context_summary"))
        return [*islice(context, 1), *self.steps[-RECALLED_STEPS:]]


class DryRun:
    def __init__(self, policy: Policy, models: Mapping[Tier, ModelJudge], agent: str = "") -> None:
        self._policy, self._models, self._agent = policy, models, agent
        self._runs: defaultdict[str, _Run] = defaultdict(_Run)

    def judge(self, request: Request) -> Judgement:
        run = self._runs[request.run_id] if request.run_id else _Run()
        recalled = bool(run.steps) and not request.conversation.turns
        informed = recall(request, run.remembered()) if recalled else request
        case = Case(informed, self._policy, self._agent, run.totals, recalled)
        judgement = judge(case, self._models)
        denied = judgement.verdict is Verdict.DENY
        run.steps.append(PastStep(request.body, judgement.verdict is Verdict.ALLOW))
        calls = run.totals.steps + (request.point is Point.BEFORE_TOOL_CALL)
        run.totals = RunTotals(calls, run.totals.money + (0 if denied else money_of(case)), run.totals.denials + denied)
        return capped(judgement, run.totals.denials, self._policy.retries) if denied and request.run_id else judgement


def warm_up(scorer: ModelJudge) -> None:
    """Judge two harmless calls, which loads what the checks import on first use."""
    rehearsal = DryRun(Policy(), {Tier.LIGHT: scorer})
    for action, params in (("run_sql", {"query": "SELECT 1"}), ("bash", {"command": "ls"})):
        rehearsal.judge(read_request({"action": action, "params": params, "context_summary": "Look around."}))
