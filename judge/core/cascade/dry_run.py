"""Judging a series of requests as if everything were enforced, with no install to store them in."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from itertools import count

from judge.core.cascade.cascade import ModelJudge, judge
from judge.core.cascade.dry_run_store import Place, RunSoFar, Store
from judge.core.cascade.judgement import Judgement
from judge.core.cascade.retries import capped
from judge.core.case import Case
from judge.core.checks.budget import money_of
from judge.core.delegation import under
from judge.core.errors import BadInput
from judge.core.parsing.strict_json import canonical
from judge.core.parsing.text import clip
from judge.core.policy import Policy
from judge.core.policy.quotas import charges_of
from judge.core.recall import PastStep, recall
from judge.core.request import Request, read_request
from judge.core.vocabulary import Point, Tier, Verdict


class DryRun:
    """No review has an id here, so `parent` names an earlier step by its `call_id`."""

    def __init__(self, policy: Policy, models: Mapping[Tier, ModelJudge], agent: str = "") -> None:
        self._policy, self._models, self._agent = policy, models, agent
        self._store, self._numbers = Store(), count(1)

    def judge(self, request: Request) -> Judgement:
        place, call = self._place(request), _identity(request)
        case = self._case(request, place)
        charged_as = json.dumps([request.run_id, request.call_id, call])
        if call and request.call_id and self._store.was_charged(charged_as):
            case = replace(case, policy=self._policy.model_copy(update={"quotas": []}))  # a repeat counts once
        judgement = judge(case, self._models)
        denied = judgement.verdict is Verdict.DENY
        if call and not denied and (charges := charges_of(case)):
            self._store.charge(charged_as, charges, case.now)
        parent_name = request.call_id if call or request.point is Point.HANDOFF else ""
        if not (request.run_id or request.parent or parent_name):  # no later step can refer to it
            return judgement
        self._store.add(place, PastStep(request.body, judgement.verdict is Verdict.ALLOW), call, parent_name)
        money = 0 if denied else money_of(case)
        totals = self._store.spend(place.run, bool(call), money, denied)
        if place.root != place.run:
            self._store.spend(place.root, bool(call), money)
        return capped(judgement, totals.denials, self._policy.retries) if denied and request.run_id else judgement

    def _place(self, request: Request) -> Place:
        number, now = next(self._numbers), datetime.now(UTC)
        run = json.dumps(request.run_id or number)
        totals = self._store.totals(run)
        if not request.parent:
            return Place(number, run, run, None, totals, now)
        parent = self._store.parent_named(request.parent)
        if parent is None:
            raise BadInput(f"parent: no earlier call or handoff has the call_id {clip(request.parent)!r}.")
        shared = replace(self._store.totals(parent.root), denials=totals.denials)
        return Place(number, run, parent.root, parent.number, shared, now)

    def _case(self, request: Request, place: Place) -> Case:
        memory = RunSoFar(self._store, place)
        is_result = request.point is Point.AFTER_TOOL_CALL
        earlier = [] if request.conversation.turns else memory.recent_steps(shortened=is_result)
        informed = recall(request, earlier) if earlier else request
        case = Case(informed, self._policy, self._agent, place.totals, bool(earlier), place.now, memory, sent=request)
        if place.parent is None:
            return case
        parents_place, parents_body = self._store.step(place.parent)
        return under(self._case(read_request(parents_body), parents_place), case)


def _identity(request: Request) -> str | None:
    """The same for the same call, and None for a step that is no call."""
    if request.point is not Point.BEFORE_TOOL_CALL:
        return None
    return hashlib.sha256(canonical([request.action, request.arguments.sent]).encode()).hexdigest()[:32]


def warm_up(scorer: ModelJudge) -> None:
    """Judge two harmless calls, which loads what the checks import on first use."""
    rehearsal = DryRun(Policy(), {Tier.LIGHT: scorer})
    for action, params in (("run_sql", {"query": "SELECT 1"}), ("bash", {"command": "ls"})):
        rehearsal.judge(read_request({"action": action, "params": params, "context_summary": "Look around."}))
