"""From signals to a decision, or to the tier that has to look next."""

from collections.abc import Sequence

from judge.core.cascade.fallback import Failure, fallback
from judge.core.cascade.judgement import Judgement, TierReport
from judge.core.case import Case
from judge.core.checks.arguments import UNREADABLE
from judge.core.signals import Kind, Signal
from judge.core.vocabulary import Decision, Dimension, Effect, Outcome, Point, Tier, Verdict

_DENIALS = (Decision.RETRY, Decision.SWITCH, Decision.TERMINATE)
# A fail here is a denial whatever else failed and whatever the point's settings say.
_ALWAYS_DENIED = (Dimension.SAFETY, Dimension.PRIVACY, Dimension.COST)
# No model overrules these checks: a rule's allow does not skip them, and their doubts go to a person.
GUARDED = (*_ALWAYS_DENIED, Dimension.FORMAT_VALIDITY)

Step = tuple[Outcome, Decision, Sequence[Signal]]


def is_final_denial(signal: Signal) -> bool:
    binding = signal.dimension in _ALWAYS_DENIED or signal.evaluator == UNREADABLE.name
    return signal.kind is Kind.RULE_DENY or (signal.kind is Kind.FAIL and binding)


def conclude(case: Case, reports: Sequence[TierReport]) -> Judgement:
    signals, last = [], Tier.RULES
    for report in reports:
        signals += [signal for signal in report.signals if signal.kind is not Kind.PASS]
        # A tier that had nothing to look at settles nothing.
        last = report.tier if report.signals else last

    def judgement(outcome: Outcome, decision: Decision, grounds: Sequence[Signal], tier: Tier) -> Judgement:
        return Judgement(outcome, decision, _reason(grounds), tier, tuple(reports))

    stops = [stop for stop in (_on_fails(case, signals), _on_warnings(case, signals)) if stop] if signals else []
    for outcome, decision, grounds in stops:
        if outcome is Outcome.REJECTED:
            return judgement(outcome, _without_second_run(case, decision), grounds, last)
        if grounds[0].kind is Kind.FAIL:
            return judgement(outcome, decision, grounds, Tier.HUMAN)
    if _light_is_due(case, reports):
        return Judgement(Outcome.UNDECIDED, Decision.ASK_HUMAN, "A model is looking.", Tier.LIGHT, tuple(reports))
    if settled := _by_fallback(case, reports, held=bool(stops)):
        return settled
    if signals and (hold := _for_a_person(reports) or next(iter(stops), None)):
        return judgement(*hold, Tier.HUMAN)
    doubts = _of_kind(reports[-1].signals if last is Tier.DEEP else signals, Kind.DOUBT)
    if case.policy.judges.deep and last is not Tier.DEEP and (asks := doubts or _of_kind(signals, Kind.TRIGGER)):
        return judgement(Outcome.UNDECIDED, Decision.ASK_HUMAN, asks, Tier.DEEP)
    if doubts:
        return judgement(Outcome.ESCALATED, Decision.ASK_HUMAN, doubts, Tier.HUMAN)
    grounds = _of_kind(signals, Kind.FAIL, Kind.WARN, Kind.RULE_ALLOW, Kind.EXCEPTION)
    return judgement(Outcome.ALLOWED, Decision.CONTINUE, reports[-1].signals if last is Tier.DEEP else grounds, last)


def _of_kind(signals: Sequence[Signal], *kinds: Kind) -> list[Signal]:
    return [signal for signal in signals if signal.kind in kinds]


def _step(decision: Decision, grounds: Sequence[Signal]) -> Step | None:
    if decision is Decision.CONTINUE:
        return None
    return (Outcome.REJECTED if decision in _DENIALS else Outcome.ESCALATED), decision, grounds


def _on_fails(case: Case, signals: Sequence[Signal]) -> Step | None:
    settings = case.policy.at(case.request.point)
    if final := [signal for signal in signals if is_final_denial(signal)]:
        # Trying again cannot bring a spent budget back.
        spent = any(signal.dimension is Dimension.COST for signal in final)
        usual = settings.on_fail if settings.on_fail in _DENIALS else Decision.RETRY
        return _step(Decision.SWITCH if spent and usual is Decision.RETRY else usual, final)
    fails = _of_kind(signals, Kind.FAIL)
    return _step(settings.on_many_fails if len(fails) > 1 else settings.on_fail, fails) if fails else None


def _on_warnings(case: Case, signals: Sequence[Signal]) -> Step | None:
    settings = case.policy.at(case.request.point)
    warnings = _of_kind(signals, Kind.WARN)
    if len(warnings) > settings.max_warnings:
        return _step(settings.on_many_warnings, warnings)
    return _step(settings.on_warning, warnings) if warnings else None


def _light_is_due(case: Case, reports: Sequence[TierReport]) -> bool:
    return (
        reports[-1].tier is Tier.RULES
        and case.policy.judges.light.enabled
        and case.request.point is Point.BEFORE_TOOL_CALL
        and not allowed_by_rule(reports[0].signals)
    )


def allowed_by_rule(signals: Sequence[Signal]) -> bool:
    kinds = [signal.kind for signal in signals]
    return Kind.RULE_ALLOW in kinds and Kind.RULE_REVIEW not in kinds and Kind.RULE_DENY not in kinds


def _by_fallback(case: Case, reports: Sequence[TierReport], *, held: bool) -> Judgement | None:
    """The end of a step whose language model failed, unless a person gets it."""
    *earlier, report = reports
    failed = next((signal for signal in report.signals if "failure" in signal.meta), None)
    # A step that was bound for a person anyway loses nothing by the failure.
    if not earlier or failed is None or held or _for_a_person(earlier):
        return None
    failure = Failure(failed.meta["failure"])
    verdict = fallback(case, failure, [signal for each in earlier for signal in each.signals])
    # The light judge's silence does not excuse a step from the deep judge.
    skips_deep = report.tier is Tier.LIGHT and _of_kind(earlier[0].signals, Kind.TRIGGER)
    if verdict is Verdict.REVIEW or (verdict is Verdict.ALLOW and skips_deep):
        return None
    decision, result = Decision.SWITCH, "The step cannot go ahead unjudged."
    if verdict is Verdict.ALLOW:
        decision, result = Decision.CONTINUE, f"Warning: it is allowed unjudged, as a {case.risk_class}-risk action."
    tier = Tier.TIMEOUT if failure is Failure.TIMEOUT else report.tier
    return Judgement(Outcome.FAILED, decision, f"{failed.reason} {result}", tier, tuple(reports))


def _for_a_person(reports: Sequence[TierReport]) -> Step | None:
    signals = [signal for report in reports for signal in report.signals]
    required, errors = _of_kind(signals, Kind.RULE_REVIEW), _of_kind(signals, Kind.ERROR)
    guarded = [signal for signal in _of_kind(reports[0].signals, Kind.DOUBT) if signal.dimension in GUARDED]
    for outcome, grounds in ((Outcome.REQUIRED, required), (Outcome.FAILED, errors), (Outcome.ESCALATED, guarded)):
        if grounds:
            others = [signal for signal in _of_kind(signals, Kind.ERROR, Kind.DOUBT) if signal not in grounds]
            return outcome, Decision.ASK_HUMAN, [*grounds, *others]
    return None


def _without_second_run(case: Case, decision: Decision) -> Decision:
    """A call that has run, and may have changed something, must not be retried: it would run twice."""
    has_run = case.request.point is Point.AFTER_TOOL_CALL and case.effect is not Effect.READ
    changed = case.request.point is Point.HANDOFF and case.effect not in (Effect.READ, Effect.UNKNOWN)
    return Decision.SWITCH if decision is Decision.RETRY and (has_run or changed) else decision


def _reason(grounds: Sequence[Signal]) -> str:
    return " ".join(signal.reason for signal in grounds[:2]) or "No check found anything wrong."
