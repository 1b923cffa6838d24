"""Judging one stored step under two policies, as if everything were enforced.

Both are judged anew, so that a difference is the draft's doing, and not that of an older policy or scorer. No language
model is ever called: its stored verdict stands in, as long as the policy asks the same model with the same prompt.
"""

from dataclasses import dataclass, replace
from enum import StrEnum

from judge.backends.language_judge import LanguageJudge
from judge.backends.provider import Opinion
from judge.backends.tiers import language_judges
from judge.backends.weighing import weigh
from judge.core.cascade.cascade import ModelJudge, judge
from judge.core.cascade.judgement import Judgement
from judge.core.case import Case
from judge.core.memory import WithCharges
from judge.core.policy import Policy
from judge.core.policy.variables import may_hold
from judge.core.signals import Finding, Kind
from judge.core.vocabulary import Tier, Verdict
from judge.gateway.intake.cases import stored_case
from judge.gateway.models import Review, Signal
from reviews.replay.charges import ReplayedCharges

NEEDS_A_MODEL = "model"


class Change(StrEnum):
    STOPPED = "stopped"
    ALLOWED = "allowed"
    # From held to denied, or back.
    MOVED = "moved"
    # One of the policies sends the step to a language model that has not seen it.
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Difference:
    kind: Change
    before: str
    after: str
    causes: str


class Comparison:
    """With quotas, call it with the steps in order of time."""

    def __init__(self, in_force: Policy, draft: Policy, scorer: ModelJudge, replay_id: int) -> None:
        self._policies, self._scorer = (in_force, draft), scorer
        self._judges = [language_judges(policy) for policy in self._policies]
        self.charges = [ReplayedCharges(replay_id, in_draft=in_draft) for in_draft in (False, True)]

    def may_charge(self, review: Review) -> bool:
        quotas = (quota for policy in self._policies for quota in policy.quotas if quota.point == review.point)
        return any(review.parent_id or may_hold(each.when, review.agent, review.name, review.point) for each in quotas)

    def __call__(self, review: Review) -> Difference | None:
        in_force, draft = self._policies
        # The run's money is added up only for a policy that has a budget for it.
        case = stored_case(review, draft if draft.budgets.money is not None else in_force)
        stored = list(review.signals.filter(evaluator__in=(Tier.LIGHT, Tier.DEEP))) if any(self._judges) else []
        judgements = []
        for policy, judges, charges in zip(self._policies, self._judges, self.charges, strict=True):
            side = replace(case, policy=policy, memory=WithCharges(case.memory, charges.used))
            judgements.append(judge(side, self._models(judges, stored)))
            if _goes_ahead(judgements[-1], review):
                charges.add(side)
        before, after = judgements
        old, new = _verdict(before), _verdict(after)
        if old == new:
            return None
        return Difference(_kind(old, new), old, new, ", ".join(_causes(before, after)))

    def _models(self, judges: dict[Tier, LanguageJudge], stored: list[Signal]) -> dict[Tier, ModelJudge]:
        """The cascade stops, undecided, at a tier that is left out."""
        models: dict[Tier, ModelJudge] = {} if Tier.LIGHT in judges else {Tier.LIGHT: self._scorer}
        for signal in stored:
            asked = judges.get(Tier(signal.evaluator))
            if asked and signal.meta.get("judge") == asked.fingerprint:
                models[asked.tier] = _Recorded(asked, signal)
        return models


@dataclass(frozen=True)
class _Recorded:
    """What a language model said of the step, weighed again by the policy's thresholds and calibration."""

    judge: LanguageJudge
    signal: Signal

    def __call__(self, case: Case) -> Finding:
        meta = self.signal.meta
        if "raw_risk" not in meta:
            return Finding(Kind(self.signal.kind), self.signal.reason, self.signal.risk, meta)
        opinion = Opinion(Verdict(meta["said"]), meta["confidence"], meta["raw_risk"], evidence=meta.get("evidence"))
        return weigh(opinion, case, self.judge.settings, self.judge.calibration)


def _goes_ahead(judgement: Judgement, review: Review) -> bool:
    """A step that would be held is taken to be approved, unless it really was held and then denied."""
    was_refused = review.verdict == Verdict.DENY and review.would_verdict == Verdict.REVIEW
    return judgement.verdict is Verdict.ALLOW or (judgement.verdict is Verdict.REVIEW and not was_refused)


def _verdict(judgement: Judgement) -> str:
    return judgement.verdict.value if judgement.final else NEEDS_A_MODEL


def _kind(old: str, new: str) -> Change:
    if NEEDS_A_MODEL in (old, new):
        return Change.UNKNOWN
    return Change.STOPPED if old == Verdict.ALLOW else Change.ALLOWED if new == Verdict.ALLOW else Change.MOVED


def _causes(before: Judgement, after: Judgement) -> list[str]:
    old, new = ({(s.evaluator, s.kind) for s in side.signals if s.kind is not Kind.PASS} for side in (before, after))
    # When the same signals lead elsewhere, the draft has changed what follows from them.
    return sorted({name for name, _ in (new - old) or (old - new) or new})
