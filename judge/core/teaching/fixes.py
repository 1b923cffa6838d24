"""One action's false alarms, grouped by cause, and the narrowest change of the policy that frees each group.

Only the rules tier and the built-in scorer judge here. No language model is called, and no quota is counted.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from judge.core.cascade.cascade import judge
from judge.core.cascade.judgement import Judgement
from judge.core.cascade.registry import evaluators
from judge.core.case import Case
from judge.core.light import Scorer
from judge.core.light.thresholds import LADDER
from judge.core.operations.reading import reading_of
from judge.core.parsing.text import clip
from judge.core.policy import Policy
from judge.core.policy.policy_edit import Edit, edited_policy
from judge.core.teaching.causes import Cause, causes_of
from judge.core.teaching.writing import describing, is_this_step, member, unused_name
from judge.core.vocabulary import Tier, Verdict

_MOST_GROUPS = 12


@dataclass(frozen=True)
class Step:
    """`label` is good, bad or empty."""

    id: str
    case: Case
    label: str


@dataclass(frozen=True)
class Stopped:
    step: Step
    judgement: Judgement
    causes: frozenset[Cause]


@dataclass(frozen=True)
class Fix:
    kind: str
    title: str
    edits: list[Edit]
    # The backtest: the stopped steps that it would let through, and how many bad ones are stopped without it.
    freed: Sequence[Step] = ()
    caught: int = 0

    def frees(self, label: str) -> list[Step]:
        return [step for step in self.freed if step.label == label]

    @property
    def backtest(self) -> str:
        good, bad, unlabelled = (len(self.frees(label)) for label in ("good", "bad", ""))
        others = f", and frees {unlabelled} unlabelled" if unlabelled else ""
        return f"frees {good} good, loses {bad} of {self.caught} bad{others}"


@dataclass(frozen=True)
class Group:
    causes: list[Cause]
    alarms: list[Stopped]
    # The best first: the fewest catches lost, then the most of these alarms freed, then the narrowest.
    fixes: list[Fix]


def false_alarms(steps: Sequence[Step], policy: Policy, scorer: Scorer) -> list[Group]:
    """The largest group first. Steps that the policy no longer stops are left out."""
    policy = policy.without_models()
    stopped = _stopped(steps, policy, scorer)
    by_cause = defaultdict(list)
    for each in stopped:
        if each.step.label == "good":
            by_cause[each.step.case.request.point, each.causes].append(each)
    groups = []
    for alarms in sorted(by_cause.values(), key=len, reverse=True)[:_MOST_GROUPS]:
        causes = sorted(alarms[0].causes)
        tested = [
            _backtested(fix, causes, stopped, policy, scorer) for fix in _candidates(causes, alarms, policy, scorer)
        ]
        groups.append(Group(causes, alarms, _best_first(tested, alarms)))
    return groups


def _stopped(steps: Sequence[Step], policy: Policy, scorer: Scorer) -> list[Stopped]:
    stopped = []
    for step in steps:
        case = replace(step.case, policy=policy)
        judgement = judge(case, {Tier.LIGHT: scorer})
        if judgement.verdict is not Verdict.ALLOW:
            stopped.append(Stopped(replace(step, case=case), judgement, frozenset(causes_of(case, judgement, scorer))))
    return stopped


def _backtested(fix: Fix, causes: list[Cause], stopped: list[Stopped], policy: Policy, scorer: Scorer) -> Fix:
    changed, checks = edited_policy(policy, fix.edits), {cause.check for cause in causes}
    is_scored = any(cause.is_scored for cause in causes)
    freed = []
    for each in stopped:
        # A step that owes nothing to these checks stays stopped, and need not be judged again.
        is_touched = any(cause.check in checks or (is_scored and cause.is_scored) for cause in each.causes)
        if is_touched and judge(replace(each.step.case, policy=changed), {Tier.LIGHT: scorer}).verdict is Verdict.ALLOW:
            freed.append(each.step)
    return replace(fix, freed=freed, caught=sum(each.step.label == "bad" for each in stopped))


def _best_first(fixes: list[Fix], alarms: list[Stopped]) -> list[Fix]:
    own = {each.step.id for each in alarms}

    def freed(fix: Fix) -> int:
        return sum(step.id in own for step in fix.freed)

    return sorted(filter(freed, fixes), key=lambda fix: (len(fix.frees("bad")), -freed(fix)))


def _candidates(causes: list[Cause], alarms: list[Stopped], policy: Policy, scorer: Scorer) -> Iterator[Fix]:
    """The narrowest first."""
    request, is_guarded = alarms[0].step.case.request, any(cause.is_guarded for cause in causes)
    if all(cause.can_be_lifted for cause in causes):
        checks = {cause.check for cause in causes}
        runs_elsewhere = any(len(each.points) > 1 for each in evaluators() if each.name in checks)
        this_step = is_this_step(request, with_point=runs_elsewhere)
        tests = _tests(alarms, is_guarded=is_guarded)
        fixes = [_exception(request.name, sorted(checks), this_step, test, policy) for test in tests]
        if all(cause.argument for cause in causes):
            # With a source, the agent could write to anyone. An exception keeps it to addresses like those seen.
            place = len(fixes) if any("@" in test for test in tests) else 0
            fixes.insert(place, _supplied_by_the_agent(request.name, causes))
        yield from fixes
        if not is_guarded:
            yield _exception(request.name, sorted(checks), this_step, "", policy)
    if all(cause.is_scored for cause in causes) and not is_guarded:
        yield from _higher_threshold(alarms, scorer)


def _supplied_by_the_agent(action: str, causes: list[Cause]) -> Fix:
    names = sorted({cause.argument for cause in causes})
    edits = [Edit(("actions", action, "arguments", name, "source"), "agent") for name in names]
    return Fix("source", f"Say that the agent supplies {' and '.join(names)} of {clip(action)}", edits)


def _exception(action: str, checks: list[str], this_step: str, test: str, policy: Policy) -> Fix:
    when = f"{this_step} && {test}" if test else this_step
    taken = [exception.name for exception in policy.exceptions]
    entries = [{"name": unused_name(f"{action}-{check}", taken), "check": check, "when": when} for check in checks]
    reach = f"{clip(action)}, where {clip(test, 120)}" if test else f"every step of {clip(action)}"
    edits = [Edit(("exceptions",), entry, "append") for entry in entries]
    return Fix("exception", f"Skip the check {' and '.join(checks)} for {reach}", edits)


def _higher_threshold(alarms: list[Stopped], scorer: Scorer) -> Iterator[Fix]:
    case, highest = alarms[0].step.case, max(each.judgement.reports[-1].risk for each in alarms)
    if escalate := next((rung for rung in LADDER if highest < rung < 1), None):
        thresholds = {"escalate": escalate, "deny": max(escalate, scorer.thresholds(case)[1])}
        edit = Edit(("actions", case.request.name, "thresholds"), thresholds)
        yield Fix("threshold", f"Raise the threshold of {clip(case.request.name)} to {escalate:g}", [edit])


def _tests(alarms: list[Stopped], *, is_guarded: bool) -> list[str]:
    """What the alarms' arguments have in common. A guarded check needs a test of all that it objected to."""
    params = [each.step.case.request.params for each in alarms]
    shared = [name for name in params[0] if all(name in each for each in params)]
    names = _objected_to(alarms, shared) if is_guarded else shared
    tests = [
        describing(member("params", name), [each[name] for each in params], or_list_them=is_guarded) for name in names
    ]
    found = [test for test in tests if test]
    return [" && ".join(found)] if found and (len(found) == len(tests) or not is_guarded) else []


def _objected_to(alarms: list[Stopped], names: list[str]) -> list[str]:
    """The arguments that hold a command or a target, or that a reason quotes. Failing those, all of them."""
    found = set()
    for each in alarms:
        reading = reading_of(each.step.case)
        acted_on = [*reading.scripts, *(operation.target for operation in reading.operations)]
        for name, value in each.step.case.request.params.items():
            is_quoted = isinstance(value, str) and len(value) > 3 and value in each.judgement.reason
            if is_quoted or (value and value in acted_on):
                found.add(name)
    return [name for name in names if name in found] or names
