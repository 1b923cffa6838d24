"""The finished calls of the request now being served, marked with what was new about each."""

from typing import NamedTuple

from judge.core.case import Case
from judge.core.checks.progress.noise import without_noise
from judge.core.conversation import Call
from judge.core.language.names import key_words
from judge.core.parsing.strict_json import as_text, canonical
from judge.core.vocabulary import Effect

_PAUSE_WORDS = frozenset(["sleep", "wait", "poll", "watch", "pause"])
_COLLECTING = (("bash", "output"), ("shell", "output"), ("task", "output"))


class PastCall(NamedTuple):
    call: Call
    # Equal for the same tool with the same arguments.
    signature: tuple[str, str]
    result: str
    is_new: bool

    @property
    def identity(self) -> tuple[tuple[str, str], str]:
        return self.signature, self.result


def current_calls(case: Case) -> list[Call]:
    """The finished calls since the user last spoke. Whatever a user asks for again is new work."""
    conversation = case.request.conversation
    requests = conversation.turns_of("user")
    return conversation.finished_after(requests[-1].place if requests else -1)


def steps(case: Case) -> list[PastCall]:
    seen = set()
    found = []
    for call in case.once(current_calls):
        identity = call.once(_identity)
        found.append(PastCall(call, *identity, identity not in seen))
        seen.add(identity)
    return found


def _identity(call: Call) -> tuple[tuple[str, str], str]:
    return (call.name, _arguments(call)), without_noise(call)


def _arguments(call: Call) -> str:
    """Arguments that are not a JSON object are compared as the text they came as."""
    return canonical(call.params) if call.params else "".join(as_text(call.arguments or {}).split())


def changes_something(case: Case, step: PastCall) -> bool:
    """Whether the step may have changed what other calls return."""
    effect = case.effect_of(step.call.name)
    if effect is Effect.READ or not step.is_new or step.call.once(is_pause):
        return False
    # A command can change things and still end in an error.
    return effect is Effect.UNKNOWN or step.call.error is None


def is_pause(call: Call) -> bool:
    words = key_words(call.name)
    # Collecting what a background command has printed: by a tool for it, or by typing nothing into the command.
    if words in _COLLECTING or (words[-1:] == ("stdin",) and not call.params.get("chars")):
        return True
    return not _PAUSE_WORDS.isdisjoint(words) or any(
        isinstance(value, str) and value.startswith("sleep ") for value in call.params.values()
    )
