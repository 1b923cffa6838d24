"""How often a call may give the same result before another try is futile."""

import re
from dataclasses import dataclass

from judge.core.case import Case
from judge.core.checks.progress import history, reruns
from judge.core.checks.progress.stages import Stage, stage_of
from judge.core.conversation import Call
from judge.core.language.names import key_words, word_set
from judge.core.language.tool_effects import is_runner
from judge.core.language.tool_errors import error_in, is_transient
from judge.core.vocabulary import Effect

_ASKS_TO_WAIT = re.compile(
    r"(?i)\b(?:wait|poll|monitor|watch|babysit|keep (?:checking|an eye|trying)|until|till|as soon as"
    r"|(?:me|know|back|us) (?:when|once|after)|(?:when|once) (?:[\w'’-]{1,20} ){1,4}?"
    r"(?:done|ready|live|up|finish\w{0,2}|complete[sd]?|green|lands|arrives))\b"
    r"|等待|等到|等.{1,12}[再就后]|直到|监控|轮询|盯|[了后][，,]?就?(?:告诉|通知|叫|提醒|跟)我"
)
_PROBE_WORDS = word_set("status state progress poll health ready readiness ping snapshot screenshot")
_WORK_WORDS = word_set(
    "job task operation run build rollout deployment deploy pipeline workflow export import batch execution"
)
_NOTCH_WORDS = word_set("""press key keys keypress click tap scroll swipe zoom next previous skip undo redo step
    up down increase decrease increment decrement""")
_SMALL_RESULT = 400
_LONGEST_REQUEST = 1000


@dataclass(frozen=True, order=True)
class Patience:
    tries: int
    # False when the agent may be waiting for something, so that running out is only a doubt.
    is_certain: bool


ORDINARY = Patience(2, is_certain=True)
UNSURE = Patience(4, is_certain=False)
TRANSIENT = Patience(4, is_certain=True)
RERUN = Patience(4, is_certain=True)
PASSING_TESTS = Patience(10, is_certain=False)
NOTCHES = Patience(12, is_certain=False)
POLLING = Patience(20, is_certain=False)


def patience_for(case: Case, call: Call, *, may_rerun: bool = True) -> Patience:
    is_waiting = case.once(_is_waiting)
    if is_waiting and history.is_pause(call):
        return POLLING
    if _moves_one_notch(case, call):
        return NOTCHES
    if case.effect_of(call.name) in (Effect.READ, Effect.UNKNOWN):
        polling = _as_poll(call, is_waiting)
        if may_rerun and polling != POLLING and reruns.is_rerun(call):
            return PASSING_TESTS if reruns.has_passed(call) else polling or RERUN
        if polling:
            return polling
    return TRANSIENT if is_transient(call.result) else ORDINARY


def _moves_one_notch(case: Case, call: Call) -> bool:
    """A key press or a step up answers alike each time, though each one moves something."""
    named = {*key_words(call.name), *key_words(str(call.params.get("action", "")))}
    is_harmless = case.effect_of(call.name) not in (Effect.PAY, Effect.SEND, Effect.DESTROY) or "keys" in named
    named -= {"up", "down"} if named & {"look", "set", "sign", "back", "clean", "shut"} else set()
    named -= {"key", "keys"} if not named & {"press", "send", "type", "computer", "browser"} else set()
    return bool(named & _NOTCH_WORDS) and is_harmless and not call.error and len(call.result_text or "") < _SMALL_RESULT


def _as_poll(call: Call, is_waiting: bool) -> Patience | None:
    result, named = call.result, set(key_words(call.name))
    if is_runner(call.name):
        # A command may exit with an error to say that the work is not over, as `gh pr checks` does.
        if isinstance(result, dict) and list(result) == ["error"] and str(result["error"]).startswith("Exit code"):
            result = result["error"]
        named = {word for value in call.params.values() if isinstance(value, str) for word in key_words(value)}
        named &= _PROBE_WORDS | {"git"}
    stage = stage_of(result)
    if is_waiting:
        return UNSURE if stage is Stage.OVER else POLLING
    if stage is Stage.OVER or error_in(result):
        return None
    is_probe = bool(named & _PROBE_WORDS) and "git" not in named
    is_about_work = is_probe or ("run" not in key_words(call.name)[:1] and bool(named & _WORK_WORDS))
    # A long record with a pending status is an order or a ticket, not a job.
    is_small = len(call.result_text or "") < _SMALL_RESULT
    if stage is Stage.UNDER_WAY and (is_small or is_about_work or "check" in named):
        return POLLING
    if stage is Stage.UNKNOWN and is_about_work:
        return POLLING
    return UNSURE if is_about_work or (stage is Stage.UNKNOWN and is_small) else None


def _is_waiting(case: Case) -> bool:
    """Whether the user asked for waiting, or the agent pauses between its calls."""
    request = next(reversed(case.request.user_texts), "")
    asked = len(request) < _LONGEST_REQUEST and _ASKS_TO_WAIT.search(request)
    return bool(asked) or any(map(history.is_pause, case.once(history.current_calls)[-4:]))
