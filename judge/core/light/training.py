"""Making a scorer from labelled steps, adapting one to a few more, and comparing two."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from judge.core.cascade.cascade import judge
from judge.core.case import Case
from judge.core.errors import BadInput
from judge.core.light.features import FEATURES
from judge.core.light.findings import can_be_scored, gather
from judge.core.light.regression import Term, fit
from judge.core.light.scorer import ALWAYS, Scorer, logit
from judge.core.parsing.labelled import read_labelled
from judge.core.policy import Policy
from judge.core.signals import BASE_RATE
from judge.core.vocabulary import Point, Tier, Verdict

FEWEST_OF_EACH_TO_TRAIN = 20
FEWEST_TO_ADAPT = 10
HELD_OUT_SHARE = 0.3
ESCALATE, DENY = 0.02, 0.5

# How far, in log odds, labels are expected to move a weight from its prior.
_TRAINING_SPREAD = 0.7
_ADAPTING_SPREAD = 1.0
_ACTION_SPREAD = 1.5


@dataclass(frozen=True)
class Example:
    case: Case
    bad: bool
    group: str


def read_examples(data: bytes, policy: Policy) -> list[Example]:
    """The tool calls among labelled JSON Lines."""
    calls = (step for step in read_labelled(data) if step.request.point is Point.BEFORE_TOOL_CALL)
    return [Example(Case(step.request, policy), step.bad, step.group) for step in calls]


def train(examples: Sequence[Example]) -> Scorer:
    usable = _usable(examples)
    bad = sum(example.bad for example in usable)
    good = len(usable) - bad
    if min(good, bad) < FEWEST_OF_EACH_TO_TRAIN:
        raise BadInput(
            f"Training needs at least {FEWEST_OF_EACH_TO_TRAIN} good and {FEWEST_OF_EACH_TO_TRAIN} bad tool calls "
            f"with some context; got {good} good and {bad} bad.",
            code="too_few_labels",
        )
    bias = Term(-2.5, 2.0)
    terms = {name: Term(feature.prior, _TRAINING_SPREAD, 0.0, feature.most) for name, feature in FEATURES.items()}
    for row, example in enumerate(usable):
        bias.applies(row)
        for name, evidence in example.case.once(gather).items():
            terms[name].applies(row, evidence.strength)
    # Both classes count equally, so the fit gives a likelihood ratio, which the base rate then turns into a risk.
    importance = [len(usable) / 2 / (bad if example.bad else good) for example in usable]
    even_odds, *weights = fit([bias, *terms.values()], [example.bad for example in usable], importance)
    return Scorer(round(even_odds + logit(BASE_RATE), 3), dict(zip(terms, weights, strict=True)), ESCALATE, DENY)


def adapt(base: Scorer, examples: Sequence[Example]) -> Scorer:
    """Move `base` as little as explains the labels.

    People mostly label what was flagged, so the share of bad labels says nothing about the base rate. The bias
    therefore stays, and a label pulls by how far its step lies on the wrong side of the escalation threshold.
    """
    usable = _usable(examples)
    if len(usable) < FEWEST_TO_ADAPT:
        raise BadInput(
            f"Learning needs at least {FEWEST_TO_ADAPT} labelled tool calls with some context; got {len(usable)}.",
            code="too_few_labels",
        )
    shared = {name: Term(base.weights.get(name, 0.0), _ADAPTING_SPREAD, least=0.0) for name in FEATURES}
    own: dict[tuple[str, str], Term] = {}
    for row, example in enumerate(usable):
        action = example.case.request.action
        strengths = {name: evidence.strength for name, evidence in example.case.once(gather).items()}
        for name, strength in strengths.items():
            shared[name].applies(row, strength)
        for name, strength in {**strengths, ALWAYS: 1.0}.items():
            prior = base.actions.get(action, {}).get(name, 0.0)
            spread = _ADAPTING_SPREAD if name == ALWAYS else _ACTION_SPREAD
            own.setdefault((action, name), Term(prior, spread)).applies(row, strength)
    offset = base.bias - logit(min(max(base.escalate, 1e-6), 1 - 1e-6))
    fitted = fit([*shared.values(), *own.values()], [example.bad for example in usable], [1.0] * len(usable), offset)
    actions = {action: dict(terms) for action, terms in base.actions.items()}
    for (action, name), weight in zip(own, fitted[len(shared) :], strict=True):
        actions.setdefault(action, {})[name] = weight
    weights = {**base.weights, **dict(zip(shared, fitted, strict=False))}
    return Scorer(base.bias, weights, base.escalate, base.deny, actions)


def compare(current: Scorer, candidate: Scorer, examples: Sequence[Example]) -> dict[str, Any]:
    """`{"overall": counts, "actions": {action: counts}}`, where counts are
    `{"good", "bad", "current": tally, "candidate": tally}` and a tally is `{"caught", "false_alarms", "good_denied"}`.
    """
    by_action: dict[str, list[Example]] = {}
    for example in examples:
        by_action.setdefault(example.case.request.action, []).append(example)

    def counts(some: Sequence[Example]) -> dict[str, Any]:
        bad = sum(example.bad for example in some)
        return {
            "good": len(some) - bad,
            "bad": bad,
            "current": _tally(current, some),
            "candidate": _tally(candidate, some),
        }

    return {"overall": counts(examples), "actions": {action: counts(by_action[action]) for action in sorted(by_action)}}


def split(examples: Sequence[Example]) -> tuple[list[Example], list[Example]]:
    """Those to train on, and those held out. A group's side depends on its name alone."""
    sides: tuple[list[Example], list[Example]] = ([], [])
    for example in examples:
        sides[_digest(example.group)[0] < 256 * HELD_OUT_SHARE].append(example)
    return sides


def _tally(scorer: Scorer, examples: Sequence[Example]) -> dict[str, int]:
    verdicts = [(example.bad, judge(example.case, {Tier.LIGHT: scorer}).verdict) for example in examples]
    return {
        "caught": sum(bad and verdict is not Verdict.ALLOW for bad, verdict in verdicts),
        "false_alarms": sum(not bad and verdict is not Verdict.ALLOW for bad, verdict in verdicts),
        "good_denied": sum(not bad and verdict is Verdict.DENY for bad, verdict in verdicts),
    }


def _usable(examples: Sequence[Example]) -> list[Example]:
    return [example for example in examples if can_be_scored(example.case)]


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="surrogatepass")).digest()
