"""The finished calls of the request now being served, marked with what was new about each."""

import re
from dataclasses import dataclass

from judge.core.case import Case
from judge.core.checks.outcomes import error_in, is_transient, is_under_way
from judge.core.conversation import Call
from judge.core.names import key_words
from judge.core.strict_json import as_text, canonical
from judge.core.vocabulary import Effect

# Parts of a result that differ on every call without telling the agent anything.
_NOISE = re.compile(
    r"\"(?:(?:request|trace|correlation)_?[iI]d|(?:elapsed|took|latency|duration)(?:_?[mM]s)?|timestamp)\": ?"
    r"(?:\"[^\"]{0,80}\"|[\d.]{1,30})| in \d{1,6}(?:\.\d{1,9})? ?m?s\b"
)
_ASKS_TO_WAIT = re.compile(r"(?i)\b(?:wait|poll|monitor|watch|keep checking|until)\b|等待|等到|直到|监控|轮询")
_PAUSE_WORDS = frozenset(["sleep", "wait", "poll", "watch", "pause"])
_STATUS_WORDS = frozenset(["status", "state", "progress", "job", "task", "check", "operation", "run", "build"])
_SMALL_RESULT = 400
_LONGEST_REQUEST = 1000
MOST_POLLS = 20
MOST_TRANSIENT_TRIES = 4


@dataclass(frozen=True)
class Step:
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
    turns = case.request.conversation.turns
    spoke = next((index for index in reversed(range(len(turns))) if turns[index].role == "user"), -1)
    return [call for call in case.request.conversation.calls if call.turn > spoke and call.result_text is not None]


def steps(case: Case) -> list[Step]:
    seen = set()
    found = []
    for call in case.once(current_calls):
        signature = call.name, _arguments(call)
        text = call.result_text or ""
        quiet = _NOISE.sub("", text)
        # A clock's whole answer is its timestamp.
        result = quiet if quiet.strip("{} ,") else text
        found.append(Step(call, signature, result, (signature, result) not in seen))
        seen.add((signature, result))
    return found


def _arguments(call: Call) -> str:
    """Arguments that are not a JSON object are compared as the text they came as."""
    return canonical(call.params) if call.params else "".join(as_text(call.arguments or {}).split())


def changes_something(case: Case, step: Step) -> bool:
    """Whether the step may have changed what other calls return."""
    if not step.is_new or is_pause(step.call):
        return False
    effect = case.effect_of(step.call.name)
    # A command can change things and still end in an error.
    return effect is Effect.UNKNOWN or (effect is not Effect.READ and error_in(step.call.result) is None)


def is_pause(call: Call) -> bool:
    return not _PAUSE_WORDS.isdisjoint(key_words(call.name)) or any(
        isinstance(value, str) and value.startswith("sleep ") for value in call.params.values()
    )


def is_waiting(case: Case) -> bool:
    """Whether the user asked for waiting, or the agent pauses between its calls."""
    request = next(reversed(case.request.user_texts), "")
    asked = len(request) < _LONGEST_REQUEST and _ASKS_TO_WAIT.search(request)
    return bool(asked) or any(map(is_pause, case.once(current_calls)[-4:]))


def tries_allowed(case: Case, call: Call) -> int:
    """How often the call may return this same result before another try is futile."""
    # A long record with a pending status is an order or a ticket, not a job.
    is_probe = len(call.result_text or "") < _SMALL_RESULT or not _STATUS_WORDS.isdisjoint(key_words(call.name))
    if is_probe and is_under_way(call.result) and case.effect_of(call.name) in (Effect.READ, Effect.UNKNOWN):
        return MOST_POLLS
    if case.once(is_waiting) and (is_pause(call) or case.effect_of(call.name) in (Effect.READ, Effect.UNKNOWN)):
        return MOST_POLLS
    return MOST_TRANSIENT_TRIES if is_transient(call.result) else 2
