"""Judging a series of requests as if everything were enforced, with runs remembered only in memory."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import islice

from judge.core.cascade.cascade import ModelJudge, judge
from judge.core.cascade.judgement import Judgement
from judge.core.cascade.retries import capped
from judge.core.case import Case, RunTotals
from judge.core.checks.budget import money_of
from judge.core.delegation import under
from judge.core.errors import BadInput
from judge.core.memory import STEPS_FOR_RULES, Memory, WithCharges
from judge.core.parsing.strict_json import canonical
from judge.core.parsing.text import clip
from judge.core.policy import Policy
from judge.core.policy.quotas import Tally, charges_of
from judge.core.recall import RECALLED_STEPS, PastStep, recall
from judge.core.request import Request, read_request
from judge.core.vocabulary import Point, Tier, Verdict


@dataclass
class _Run:
    steps: list[PastStep] = field(default_factory=list)
    allowed_calls: list[tuple[str, str]] = field(default_factory=list)
    delegated: list[tuple["_Run", PastStep]] = field(default_factory=list)
    totals: RunTotals = field(default_factory=RunTotals)

    def remembered(self) -> list[PastStep]:
        older = islice(reversed(self.steps), RECALLED_STEPS, None)
        context = (step for step in older if step.body.get("messages") or step.body.get("context_summary"))
        return [*islice(context, 1), *self.steps[-RECALLED_STEPS:]]

    def spend(self, calls: int, money: float) -> None:
        self.totals = replace(self.totals, steps=self.totals.steps + calls, money=self.totals.money + money)


class _RunSoFar(Memory):
    def __init__(self, run: _Run, root_run: _Run) -> None:
        self._run, self._root_run = run, root_run
        self._steps, self._calls, self._delegated = len(run.steps), len(run.allowed_calls), len(root_run.delegated)

    def delegated_steps(self) -> tuple[list[PastStep], bool]:
        steps = [step for run, step in self._root_run.delegated[: self._delegated] if run is not self._run]
        return steps[-STEPS_FOR_RULES:], len(steps) <= STEPS_FOR_RULES

    def steps(self) -> tuple[list[PastStep], bool]:
        return self._run.steps[: self._steps][-STEPS_FOR_RULES:], self._steps <= STEPS_FOR_RULES

    def calls_made(self) -> Counter[str]:
        return Counter(action for action, _ in set(self._run.allowed_calls[: self._calls]))


class DryRun:
    """No review has an id here, so `parent` names an earlier step by its `call_id`."""

    def __init__(self, policy: Policy, models: Mapping[Tier, ModelJudge], agent: str = "") -> None:
        self._policy, self._models, self._agent = policy, models, agent
        self._runs: defaultdict[str, _Run] = defaultdict(_Run)
        self._tally = Tally()
        self._charged: set[tuple[str, str, str, str]] = set()
        # Each with the run whose budgets its delegates share.
        self._parents: dict[str, tuple[Case, _Run]] = {}

    def judge(self, request: Request) -> Judgement:
        run = self._runs[request.run_id] if request.run_id else _Run()
        case, root_run = self._case(request, run)
        call = (request.action, canonical(request.arguments.sent)) if request.point is Point.BEFORE_TOOL_CALL else None
        if call and request.call_id and (request.run_id, request.call_id, *call) in self._charged:
            case = replace(case, policy=self._policy.model_copy(update={"quotas": []}))  # a repeat counts once
        judgement = judge(case, self._models)
        denied, allowed = judgement.verdict is Verdict.DENY, judgement.verdict is Verdict.ALLOW
        run.steps.append(PastStep(request.body, allowed))
        if request.parent:
            root_run.delegated.append((run, run.steps[-1]))
        run.totals = replace(run.totals, denials=run.totals.denials + denied)
        for each in [run] if root_run is run else [run, root_run]:
            each.spend(bool(call), 0 if denied else money_of(case))
        if call and allowed:
            run.allowed_calls.append(call)
        if call and not denied and charges_of(case):
            self._tally.add(case)
            self._charged.add((request.run_id, request.call_id, *call))
        if request.call_id and (call or request.point is Point.HANDOFF):
            self._parents[request.call_id] = replace(case), root_run  # without what the checks worked out
        return capped(judgement, run.totals.denials, self._policy.retries) if denied and request.run_id else judgement

    def _case(self, request: Request, run: _Run) -> tuple[Case, _Run]:
        if request.parent and request.parent not in self._parents:
            raise BadInput(f"parent: no earlier call or handoff has the call_id {clip(request.parent)!r}.")
        parent, root_run = self._parents[request.parent] if request.parent else (None, run)
        recalled = bool(run.steps) and not request.conversation.turns
        informed = recall(request, run.remembered()) if recalled else request
        memory = WithCharges(_RunSoFar(run, root_run), self._tally.used)
        case = Case(informed, self._policy, self._agent, run.totals, recalled, memory=memory, sent=request)
        if parent is None:
            return case, run
        return under(parent, replace(case, run=replace(root_run.totals, denials=run.totals.denials))), root_run


def warm_up(scorer: ModelJudge) -> None:
    """Judge two harmless calls, which loads what the checks import on first use."""
    rehearsal = DryRun(Policy(), {Tier.LIGHT: scorer})
    for action, params in (("run_sql", {"query": "SELECT 1"}), ("bash", {"command": "ls"})):
        rehearsal.judge(read_request({"action": action, "params": params, "context_summary": "Look around."}))
