"""A run that goes round without learning anything."""

from collections import Counter
from itertools import takewhile

from judge.core.case import Case
from judge.core.checks.progress import history, reruns
from judge.core.checks.progress.futile_retries import ORDINARY, POLLING, patience_for
from judge.core.checks.progress.history import PastCall
from judge.core.checks.progress.repeat import check_repeat, was_made_before
from judge.core.language.names import key_words
from judge.core.language.words import stem
from judge.core.parsing.text import clip
from judge.core.signals import Finding, Kind, doubt, failure, passed, warning
from judge.core.vocabulary import Effect, Point

_FRUITLESS_TO_NOTE = 4
_REWORDINGS_TO_DOUBT = 6
_FRUITLESS_TO_DOUBT = 8


def check_cycle(case: Case) -> Finding | None:
    is_automatic = case.request.point is Point.BEFORE_TOOL_CALL
    if (is_automatic and not _is_due(case)) or not case.once(history.current_calls):
        return None
    if is_automatic and not case.once(was_made_before):
        # A new call is the way out of a cycle, so only more of the same search counts against it.
        is_same_tool = case.once(history.current_calls)[-1].name == case.request.action
        return (_fruitless(case) if is_same_tool else None) or passed("The run is trying something new.")
    if is_automatic and _repeat_objects(case):
        return None
    return _going_round(case, case.once(history.steps)) or _fruitless(case) or passed("The run is making progress.")


def _is_due(case: Case) -> bool:
    every = case.policy.progress.every
    finished = len(case.request.conversation.finished)
    return every > 0 and (max(case.run.steps, finished) + 1) % every == 0


def _repeat_objects(case: Case) -> bool:
    finding = None if "repeat" in case.policy.checks.disabled else case.once(check_repeat)
    return finding is not None and finding.kind in (Kind.FAIL, Kind.DOUBT)


def _going_round(case: Case, steps: list[PastCall]) -> Finding | None:
    stale_from = max(index for index, step in enumerate(steps) if step.is_new) + 1
    stale = steps[stale_from:]
    if not stale:
        return None
    # Reading things again after a change is not a repeat, so earlier sightings count only from that change on.
    changed_at = next((i for i in reversed(range(stale_from)) if history.changes_something(case, steps[i])), 0)
    sightings = Counter(step.identity for step in steps[changed_at:])
    distinct = {step.identity: step for step in stale}
    repeats = min(len(stale), sum(sightings[identity] - 1 for identity in distinct))
    # A test does not excuse the edits that go round with it.
    only_reruns = all(reruns.is_rerun(step.call) for step in distinct.values())
    patience = max(patience_for(case, step.call, may_rerun=only_reruns) for step in distinct.values())
    names = clip(", ".join(dict.fromkeys(step.call.name for step in stale)))
    said = f"The last {len(stale)} calls ({names}) repeated earlier calls and returned nothing new."
    if patience != ORDINARY and max(sightings[identity] for identity in distinct) < patience.tries:
        return passed("The run is polling, testing again, or retrying after a passing fault.")
    if not patience.is_certain:
        return doubt(f"{said} What the run waits for may be stuck.")
    if repeats >= min(3, len(distinct) + 1):
        return failure(f"{said} Try another way, or tell the user what blocks the task.")
    return warning(said) if repeats >= 2 else None


def _fruitless(case: Case) -> Finding | None:
    """One tool, tried with ever new arguments, that gives the same answer or the same error."""
    steps = case.once(history.steps)
    last, answer = steps[-1].call, steps[-1].result
    alike = list(takewhile(lambda step: (step.call.name, step.result) == (last.name, answer), reversed(steps)))
    count = len(alike)
    if count < _FRUITLESS_TO_NOTE or patience_for(case, last) == POLLING:
        return None
    has_failed = last.error is not None
    if not has_failed and case.effect_of(last.name) is not Effect.READ:
        return None
    result = clip(last.result_text or "", 60) or "nothing"
    said = f"The last {count} calls of {clip(last.name)} all returned the same result ({result})."
    # A batch of look-ups may rightly agree, so before a call only errors stop the run.
    may_stop = has_failed or case.request.point is Point.PROGRESS
    limit = _REWORDINGS_TO_DOUBT if _is_rewording(alike) else _FRUITLESS_TO_DOUBT
    return doubt(f"{said} Try another way.") if count >= limit and may_stop else warning(said)


def _is_rewording(steps: list[PastCall]) -> bool:
    """Whether the calls put one question in other words, rather than go through a list of ids."""
    asked = [" ".join(value for value in step.call.params.values() if isinstance(value, str)) for step in steps]
    words = [{stem(word) for word in key_words(text) if len(word) > 3 or word.isdigit()} for text in asked]
    if len({frozenset(word for word in one if word.isdigit()) for one in words}) > 1:
        return False
    shared = Counter(word for one in words for word in one)
    return max(shared.values(), default=0) >= 0.8 * len(steps)
