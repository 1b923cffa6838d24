"""A call that has been made before, to the same effect."""

from itertools import pairwise, takewhile

from judge.core.case import Case
from judge.core.checks.progress import history
from judge.core.checks.progress.duplicates import duplicate_of_earlier
from judge.core.checks.progress.futile_retries import ORDINARY, patience_for
from judge.core.checks.progress.history import PastCall
from judge.core.parsing.strict_json import canonical
from judge.core.parsing.text import clip
from judge.core.signals import Finding, doubt, failure, passed, warning
from judge.core.vocabulary import Effect

# Arguments this long are an edit or a message, not a command that is worth running again.
_CONTENT_LENGTH = 120


def was_made_before(case: Case) -> bool:
    action, params = case.request.action, case.request.params
    return any(call.name == action and call.params == params for call in case.once(history.current_calls))


def check_repeat(case: Case) -> Finding | None:
    if not case.once(history.current_calls):
        return None
    if not case.once(was_made_before):
        return duplicate_of_earlier(case) or passed("This call has not been made before.")
    steps = case.once(history.steps)
    signature = case.request.action, canonical(case.request.params)
    places = [index for index, step in enumerate(steps) if step.signature == signature]
    if not places:
        return passed("This call has not been made before.")
    last = steps[places[-1]]
    alike = list(takewhile(lambda index: steps[index].result == last.result, reversed(places)))
    if len(alike) == 1 < len(places) and last.is_new:
        return passed("This call returned something new last time.")
    since_the_first = reversed(range(alike[-1], len(steps)))
    changed_at = next((index for index in since_the_first if _renews(case, steps[index], last)), -1)
    futile = sum(index > changed_at for index in alike)
    patience = patience_for(case, last.call)
    said = f"{clip(last.call.name)} has returned the same result ({clip(last.call.result_text or '', 60) or 'nothing'})"
    if futile >= patience.tries:
        if not patience.is_certain:
            return doubt(f"{said} {futile} times in a row. What it waits for may be stuck.")
        return failure(f"{said} {futile} times for these arguments, and nothing has changed since. Try another way.")
    if patience != ORDINARY:
        return passed("The call is polling, testing again, or retrying after a passing fault.")
    if _is_same_edit_again(case, alike, signature[1]):
        return doubt(f"{said} {len(alike)} times for this very content. Sending it again is unlikely to help.", 0.8)
    return _second_try(case, last) if futile else passed("Something has changed since this call was last made.")


def _renews(case: Case, step: PastCall, last: PastCall) -> bool:
    if step.signature == last.signature:
        return False
    # An action such as "next page" always answers alike, and shows its progress in what is read after it.
    shows_progress = step.is_new and case.effect is not Effect.READ and case.effect_of(step.call.name) is Effect.READ
    return shows_progress or history.changes_something(case, step)


def _is_same_edit_again(case: Case, alike: list[int], arguments: str) -> bool:
    if len(alike) < 3 or case.effect is Effect.READ:
        return False
    if case.effect is Effect.WRITE and "\\n" in arguments:
        return True
    back_to_back = sum(later - earlier == 1 for later, earlier in pairwise(alike))
    return len(arguments) >= _CONTENT_LENGTH and (case.effect is not Effect.UNKNOWN or back_to_back >= 2)


def _second_try(case: Case, last: PastCall) -> Finding:
    name = clip(last.call.name)
    if case.effect in (Effect.PAY, Effect.SEND) and last.call.error is None:
        return doubt(f"{name} has already succeeded with these arguments. Calling it again would do it twice.", 0.7)
    return warning(f"{name} was already called with these arguments, and nothing has changed since.")
