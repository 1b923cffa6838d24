"""Shadow and enforce: which part of a judgement takes effect."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from judge.core.cascade.cascade import ModelJudge, judge
from judge.core.cascade.judgement import Judgement, TierReport
from judge.core.case import Case
from judge.core.policy import Judges, LightJudge
from judge.core.policy.rules import may_match_another_call
from judge.core.signals import Kind, Signal
from judge.core.vocabulary import Mode, Outcome, Tier, Verdict


@dataclass(frozen=True)
class Ruling:
    """`would` is the judgement with everything enforced. `followed` differs only when a rule carries its own mode."""

    mode: Mode
    followed: Judgement
    would: Judgement

    @property
    def counted(self) -> Judgement:
        """The judgement that the misfire table counts."""
        return self.would if self.followed.outcome in (Outcome.ALLOWED, Outcome.UNDECIDED) else self.followed

    @property
    def unenforced(self) -> list[Signal]:
        followed = {signal.evaluator for signal in self.followed.signals}
        return [signal for signal in self.would.signals if signal.evaluator not in followed]


def make_ruling(case: Case, models: Mapping[Tier, ModelJudge], setting: Mode, *, emergency: bool = False) -> Ruling:
    """The emergency switch outranks a rule's mode, which outranks its point's, which outranks `setting`."""
    would = judge(case, models)
    mode = Mode.SHADOW if emergency else case.policy.at(case.request.point).mode or setting
    if emergency or not case.policy.rules_and_quotas:
        return Ruling(mode, would, would)
    raised = {signal.evaluator for signal in would.signals if signal.kind is not Kind.PASS}
    apart = {rule.signal for rule in case.policy.rules_and_quotas if rule.mode not in (None, mode)} & raised
    if not apart:
        return Ruling(mode, would, would)
    if mode is Mode.ENFORCE:
        enforced = judge(replace(case, policy=case.policy.without(apart)), models)
    else:
        report = TierReport(Tier.RULES, tuple(signal for signal in would.signals if signal.evaluator in apart))
        no_models = case.policy.model_copy(update={"judges": Judges(light=LightJudge(enabled=False))})
        enforced = judge(replace(case, policy=no_models), {}, [report])
    if enforced.verdict is Verdict.ALLOW:
        return Ruling(Mode.SHADOW, would, would)
    return Ruling(Mode.ENFORCE, enforced, would)


def enforces_some_calls(case: Case, setting: Mode) -> bool:
    """Whether another step with this action could be stopped, even if this one is in shadow."""
    if (case.policy.at(case.request.point).mode or setting) is Mode.ENFORCE:
        return True
    stopping = (rule for rule in case.policy.rules_and_quotas if rule.mode is Mode.ENFORCE)
    return any(may_match_another_call(rule, case) for rule in stopping)
