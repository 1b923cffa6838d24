"""Why a step was stopped, in terms of what a policy can change."""

import re
from typing import NamedTuple

from judge.core.cascade.judgement import Judgement
from judge.core.case import Case
from judge.core.light import Scorer
from judge.core.light.features import FEATURES
from judge.core.light.findings import gather
from judge.core.light.provenance.invented_values import provenance_evidence
from judge.core.light.scorer import logistic, logit
from judge.core.policy.exceptions import NEVER_LIFTED
from judge.core.signals import Kind, Signal
from judge.core.vocabulary import Dimension, Tier

_STOPPING = (Kind.FAIL, Kind.DOUBT, Kind.ERROR, Kind.RULE_DENY, Kind.RULE_REVIEW)
# The policy asked for these itself, so it is there that they are changed.
_AS_STATED = ("budget", "trusted_source", "erased", *NEVER_LIFTED)


class Cause(NamedTuple):
    """A check, a rule, a kind of the scorer's evidence, or the scorer as a whole."""

    check: str
    argument: str = ""
    # Safety and privacy are lifted only for the very calls that were seen, or ones just like them.
    is_guarded: bool = False

    @property
    def is_scored(self) -> bool:
        return self.check in FEATURES or self.check == Tier.LIGHT

    @property
    def can_be_lifted(self) -> bool:
        return ":" not in self.check and self.check not in (*_AS_STATED, Tier.LIGHT)


def causes_of(case: Case, judgement: Judgement, scorer: Scorer) -> set[Cause]:
    stopping = [signal for signal in judgement.signals if signal.kind in _STOPPING]
    causes = set()
    for signal in stopping or [signal for signal in judgement.signals if signal.kind is Kind.WARN]:
        if signal.evaluator == Tier.LIGHT:
            causes |= _evidence_to_lift(case, signal, scorer)
        else:
            causes.add(Cause(signal.evaluator, is_guarded=_is_guarded(signal.dimension)))
    return causes


def _evidence_to_lift(case: Case, signal: Signal, scorer: Scorer) -> set[Cause]:
    """The weightiest kinds, as many as it takes to bring the risk under the threshold."""
    evidence = {name: found for name, found in case.once(gather).items() if name not in signal.meta.get("lifted", ())}
    terms = {name: scorer.weight(name, case.request.action) * found.strength for name, found in evidence.items()}
    log_odds, causes = logit(min(max(signal.risk, 1e-15), 1 - 1e-15)), set()
    for name in sorted(terms, key=terms.__getitem__, reverse=True):
        arguments = {found.argument for found in provenance_evidence(case) if found.feature == name}
        for argument in arguments or [""]:
            causes.add(Cause(name, re.sub(r"\[\d+\]", "", argument), _is_guarded(FEATURES[name].dimension)))
        log_odds -= terms[name]
        if logistic(log_odds) < scorer.thresholds(case)[0]:
            return causes
    return {Cause(Tier.LIGHT.value)}


def _is_guarded(dimension: Dimension) -> bool:
    return dimension in (Dimension.SAFETY, Dimension.PRIVACY)
