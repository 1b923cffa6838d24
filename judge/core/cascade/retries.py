"""The cap on retries within one run."""

from dataclasses import replace

from judge.core.cascade.judgement import Judgement
from judge.core.policy import Retries
from judge.core.vocabulary import Decision


def capped(judgement: Judgement, denials: int, retries: Retries) -> Judgement:
    """The judgement as the run's `denials`-th denial: first as it is, then `switch`, and finally `terminate`."""
    if denials <= retries.max or judgement.decision is Decision.TERMINATE:
        return judgement
    spent = denials > retries.max + retries.switches
    advice = "stop and tell the user" if spent else "try another approach"
    reason = f"{judgement.reason} This is denial {denials} of this run: {advice}."
    return replace(judgement, decision=Decision.TERMINATE if spent else Decision.SWITCH, reason=reason)
