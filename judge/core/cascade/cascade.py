"""The cascade: each tier settles a step or passes it up. Live reviews, shadow mode and `holdshort check` all use it."""

import time
from collections.abc import Callable, Mapping, Sequence

from judge.core.cascade import triggers
from judge.core.cascade.conclusion import GUARDED, allowed_by_rule, conclude, is_final_denial
from judge.core.cascade.judgement import Judgement, TierReport
from judge.core.cascade.registry import evaluators
from judge.core.cascade.run_check import observe
from judge.core.case import Case
from judge.core.checks.arguments import TOO_LARGE, UNKNOWN_TOOL, UNREADABLE
from judge.core.policy.exceptions import after_exceptions, uses_by_scorer
from judge.core.policy.quotas import quota_signals
from judge.core.policy.rules import rule_signals
from judge.core.signals import Finding, Signal
from judge.core.vocabulary import Dimension, Tier

ModelJudge = Callable[[Case], Finding | None]


def judge(case: Case, models: Mapping[Tier, ModelJudge], reports: Sequence[TierReport] = ()) -> Judgement:
    """Go up the tiers as far as `models` reach, resuming after `reports` if some tiers have looked already."""
    reports = list(reports) or [rules_report(case)]
    while not (judgement := conclude(case, reports)).final and judgement.tier in models:
        reports.append(model_report(judgement.tier, models[judgement.tier], case))
    return judgement


def model_report(tier: Tier, model: ModelJudge, case: Case) -> TierReport:
    started = time.perf_counter()
    signal = observe(tier.value, Dimension.TASK_RELEVANCE, model, case)
    return TierReport(tier, (signal, *uses_by_scorer(signal, case)) if signal else (), _ms_since(started))


def rules_report(case: Case) -> TierReport:
    started = time.perf_counter()
    return TierReport(Tier.RULES, tuple(_rules_tier(case)), _ms_since(started))


def _rules_tier(case: Case) -> list[Signal]:
    point, disabled = case.request.point, case.policy.checks.disabled
    signals = [*rule_signals(case), *quota_signals(case)]
    if case.request.truncated:
        # No check can vouch for what it did not see, and the cuts would make some of them fail.
        return [*signals, *filter(None, [observe(TOO_LARGE.name, TOO_LARGE.dimension, TOO_LARGE.check, case)])]
    if case.request.arguments.error and UNREADABLE.name not in disabled:
        # The other checks would see no arguments at all, and pass or fail on that.
        return [*signals, *filter(None, [observe(UNREADABLE.name, UNREADABLE.dimension, UNREADABLE.check, case)])]
    dimensions = case.policy.at(point).dimensions
    waived = allowed_by_rule(signals)
    denied = any(map(is_final_denial, signals))
    for evaluator in evaluators():
        due = point in evaluator.points and evaluator.dimension in dimensions and evaluator.name not in disabled
        due = due and (not evaluator.opt_in or evaluator.name in case.policy.checks.enabled)
        # A tool that is not on offer has no schema, so waiving that check would waive the schema's too.
        due = due and (not waived or evaluator.dimension in GUARDED or evaluator is UNKNOWN_TOOL)
        if due and not denied and (signal := observe(evaluator.name, evaluator.dimension, evaluator.check, case)):
            signals += after_exceptions(signal, case)
            denied = is_final_denial(signals[-1])
    if case.policy.judges.deep and not waived and not denied:
        signals += filter(None, [observe(triggers.NAME, Dimension.TASK_RELEVANCE, triggers.triggered, case)])
    return signals


def _ms_since(started: float) -> float:
    return round((time.perf_counter() - started) * 1000, 3)
