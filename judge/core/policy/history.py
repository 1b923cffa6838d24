"""A run's earlier calls as rules read them, the same from `messages` as from stored steps."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

from judge.core.case import Case
from judge.core.conversation import Call, Conversation, Turn
from judge.core.parsing.objects import objects
from judge.core.parsing.strict_json import canonical
from judge.core.parsing.text import clip
from judge.core.patterns import QuickPattern
from judge.core.policy.cel import Unevaluable
from judge.core.policy.coercion import as_key
from judge.core.recall import RECALLED_ID, calls_among, recall
from judge.core.request import Request
from judge.core.shortening import CUT_KEY
from judge.core.vocabulary import Point

LOST = "part of the run's history was trimmed or erased"
# What the client leaves where it shortens a result, and where it drops messages.
_GAP = "\n[...]\n"
_CUT = QuickPattern(r"\[cut from \d+ \w+, digest|\n\[\.\.\.\]\n")
_SHORTENED = QuickPattern(r"\[cut from \d+ characters, digest")
_DROPPED = re.compile(r"\[cut from \d+ messages, digest")


@dataclass(frozen=True)
class History:
    calls: list[Call]
    # False when calls may have been made before these.
    is_whole: bool

    @property
    def awaits_results(self) -> bool:
        return any(call.result_text is None for call in self.calls)

    @property
    def has_cuts(self) -> bool:
        return any(_is_cut(call) or CUT_KEY in call.params for call in self.calls)

    def entries(self, source: str, *, unanswered_are_ok: bool = False) -> list[dict[str, Any] | None]:
        """A null stands for the lost calls. It comes last, so a search fails on it only if it has found nothing."""
        # Reading every result is slow, and so is handing them to CEL.
        with_results, with_outcomes = (name in source or "[" in source for name in ("result", "ok"))
        entries: list[dict[str, Any] | None] = []
        for call in self.calls:
            entry: dict[str, Any] = {"action": call.name}
            if CUT_KEY not in call.params:
                entry["params"] = call.params
            if not _is_cut(call):
                entry["ok"] = unanswered_are_ok if call.result_text is None else with_outcomes and not call.has_failed
                entry["result"] = call.result if with_results else None
            entries.append(entry)
        return entries if self.is_whole else [*entries, None]

    def record(self, key: Any, value: Any) -> dict[str, Any]:
        wanted = as_key(value)
        for call in reversed(self.calls) if wanted else ():
            # Plain text holds no record, whatever was cut from it.
            if _is_cut(call) and (call.result_text or "").lstrip().startswith(("{", "[")):
                raise Unevaluable(LOST)
            for listed in objects(call.result):
                if as_key(listed.record.get(key)) == wanted:
                    return listed.record
        missing = f"no earlier result has a record whose {clip(str(key))} is {clip(str(value), 40)}"
        raise Unevaluable(missing if self.is_whole else LOST)


def history_of(case: Case) -> History:
    """With the calls of the root's other delegates, or splitting work would be a way round a rule."""
    line = _with_ancestors(case)
    steps, has_every_step = case.memory.delegated_steps()
    known = {(_identity(call), text) for call in line.calls for text in (call.result_text, None)}
    others = [call for call in calls_among(steps) if (_identity(call), call.result_text) not in known]
    return History([*others, *line.calls], line.is_whole and has_every_step)


def _with_ancestors(case: Case) -> History:
    own = _own_history(case)
    if case.parent is None:
        return own
    inherited, is_one_run = case.parent.once(_with_ancestors), case.shares_run_with(case.parent)
    known = {(is_one_run or call.id, _identity(call)) for call in own.calls}
    before = [call for call in inherited.calls if (is_one_run or call.id, _identity(call)) not in known]
    return History([*before, *own.calls], own.is_whole and inherited.is_whole and not case.run.context_erased)


def _own_history(case: Case) -> History:
    request, made = case.sent or case.request, case.memory.calls_made()
    conversation = request.conversation
    calls, is_whole = _that_ran_before(request, conversation.calls), not _is_trimmed(conversation)
    left_out = made - _counted(conversation.calls)
    if conversation.turns and not left_out:
        return History(calls, is_whole)
    steps, has_every_step = case.memory.steps()
    stored = recall(request, steps).conversation if steps else Conversation()
    # A call that was waiting in some step's messages came again as a step of its own.
    recalled = [call for call in stored.calls if call.result_text is not None or call.id.startswith(RECALLED_ID)]
    if conversation.turns:
        known = set(map(_identity, conversation.calls))
        missing = [call for call in recalled if call.name in left_out and _identity(call) not in known]
        missing = [replace(call, result_text=_GAP) if call.result_text is None else call for call in missing]
        return History([*missing, *calls], is_whole and not left_out - _counted(missing))
    reaches_the_start = has_every_step or any(step.body.get("messages") for step in steps)
    is_whole = reaches_the_start and not _is_trimmed(stored) and not made - _counted(recalled)
    is_among_them = request.point is not Point.BEFORE_TOOL_CALL
    return History(_that_ran_before(request, recalled) if is_among_them else _without_refused(recalled), is_whole)


def _that_ran_before(request: Request, calls: list[Call]) -> list[Call]:
    """Messages often end with the call that is being judged, and with those asked for beside it."""
    own = (request.action, canonical(request.params))
    waiting = [at for at, call in enumerate(calls) if call.result_text is None and _identity(call) == own]
    named = [at for at in waiting if calls[at].id == request.call_id.partition(":")[0]]
    place = max(named or waiting, default=len(calls))
    return _without_refused([call for at, call in enumerate(calls) if at < place or call.result_text is not None])


def _without_refused(calls: list[Call]) -> list[Call]:
    return [call for call in calls if not (call.result_text or "").startswith(f"The call to {call.name} was not run.")]


def _identity(call: Call) -> tuple[str, str]:
    return call.name, call.once(_spelled_params)


def _spelled_params(call: Call) -> str:
    return canonical(call.params)


def _counted(calls: list[Call]) -> Counter[str]:
    return Counter(name for name, _ in set(map(_identity, calls)))


def has_users_words(request: Request) -> bool:
    """False when there are none, or when the client had to shorten them."""
    texts = request.user_texts
    return any(map(str.strip, texts)) and not any(map(_SHORTENED.search, texts))


def _is_cut(call: Call) -> bool:
    return call.once(_holds_a_cut)


def _holds_a_cut(call: Call) -> bool:
    return bool(_CUT.search(call.result_text or ""))


def _is_trimmed(conversation: Conversation) -> bool:
    return conversation.fold(_has_a_gap, False)


def _has_a_gap(earlier: bool, turns: list[Turn]) -> bool:
    return earlier or any((turn.role == "tool" and not turn.answers) or _DROPPED.match(turn.text) for turn in turns)
