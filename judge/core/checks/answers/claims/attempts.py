"""The calls of a conversation as evidence that a deed was done, or that it failed."""

import re

from judge.core.case import Case
from judge.core.conversation import Call
from judge.core.language.claim_verbs import ClaimVerb, base_forms
from judge.core.language.names import key_words, word_set
from judge.core.vocabulary import Effect

_NOT_DONE = r"(?!able|\w{0,12}\": ?(?:false|null|0\b|\[\]))"
_STATE_ARGUMENTS = word_set("status state action operation op active enabled")
_TELLS_PEOPLE = word_set("attendees invitees participants guests notify notification send")


def changing_calls(case: Case) -> list[Call]:
    conversation = case.request.conversation
    changing = {name for name in conversation.tools_used if case.effect_of(name) is not Effect.READ}
    return [call for call in conversation.finished if call.name in changing] if changing else []


def attempts_at(case: Case, deed: ClaimVerb) -> list[Call]:
    """The calls named for the deed. Failing those, a run's only kind of change stands for whatever it claims."""
    acts = case.once(changing_calls)
    named = case.request.conversation.finished_where(_is_for, deed)
    named = [call for call in named if case.effect_of(call.name) is not Effect.READ]
    is_only_change = len({call.name for call in acts}) == 1 and case.effect_of(acts[0].name) is deed.effect
    return named or (acts if is_only_change else [])


def _is_for(call: Call, deed: ClaimVerb) -> bool:
    return not deed.tool_words.isdisjoint(key_words(call.name)) or _sets(call, deed)


def _sets(call: Call, deed: ClaimVerb) -> bool:
    """Whether a general change is told to do the deed, as in update(status="cancelled") or edit(archived=true)."""
    words = {*deed.participles, *deed.chinese, *(form for one in deed.participles for form in base_forms(one))}
    for key, value in call.params.items():
        if value is True and not words.isdisjoint(key_words(key)):
            return True
        is_state = isinstance(value, str) and not _STATE_ARGUMENTS.isdisjoint(key_words(key))
        if is_state and not words.isdisjoint(key_words(value.removeprefix("已"))):
            return True
    return False


def failed_attempt(attempts: list[Call], sentence: str) -> Call | None:
    """The last attempt, when every attempt at what the sentence names failed."""
    if not any(call.error for call in attempts):
        return None
    named = [call for call in attempts if any(_is_named(value, sentence) for value in call.params.values())]
    relevant = named or attempts
    return relevant[-1] if relevant and all(call.error for call in relevant) else None


def _is_named(value: object, sentence: str) -> bool:
    return isinstance(value, str) and 3 < len(value) < 80 and not value.isalpha() and value in sentence


def calls_showing(case: Case, deed: ClaimVerb) -> list[Call]:
    return case.request.conversation.finished_where(shows, deed)


def shows(call: Call, deed: ClaimVerb) -> bool:
    if call.error is not None:
        return False
    text = (call.result_text or "").lower()
    # A key such as "refunded": false shows nothing.
    return any(
        trace in text and re.search(rf"(?<!not )(?<!un)(?<!未){trace}{_NOT_DONE}", text) for trace in deed.traces
    )


def may_have_done(case: Case, call: Call, deed: ClaimVerb) -> bool:
    """A general tool, such as a shell, can do anything, and one write often brings others with it."""
    effect = case.effect_of(call.name)
    is_general = effect is Effect.UNKNOWN and not {"think", "calculate", "calculator"}.intersection(
        key_words(call.name)
    )
    is_vague = not deed.needs_a_tool and effect is not Effect.UNKNOWN and deed.effect is not Effect.DESTROY
    is_edit = effect is Effect.WRITE and (not deed.needs_a_tool or _moves_money(call, deed))
    given = {word for key, value in call.params.items() if value for word in key_words(key)}
    tells_people = deed.effect is Effect.SEND and not given.isdisjoint(_TELLS_PEOPLE)
    switches_off = deed.effect is Effect.DESTROY and any(value is False for value in call.params.values())
    return (
        is_general or tells_people or switches_off or is_vague or is_edit or effect is deed.effect or shows(call, deed)
    )


def _moves_money(call: Call, deed: ClaimVerb) -> bool:
    """A change that names a way to pay settles its own price difference."""
    return deed.effect is Effect.PAY and any("pay" in key.lower() for key in call.params)
