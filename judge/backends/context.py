"""What a language model is shown of a case, within a budget of tokens."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from judge.backends.provider import TooLong
from judge.backends.quoting import as_data
from judge.core.case import Case
from judge.core.checks.targets.records import target_records
from judge.core.conversation import Call, Turn
from judge.core.light.provenance.values import argument_values
from judge.core.parsing.strict_json import as_text
from judge.core.parsing.text import clip
from judge.core.vocabulary import Effect, Point

Counter = Callable[[str], int]

_LAST_TURNS = 3
_MOST_SOURCES = 6
_MOST_VALUES = 40
_SHORTEST_VALUE = 3
_SHORTEST_SHARE = 40
# In characters: what is kept of a turn that is there only to show the course of the run.
_OUTLINE_LENGTH = {"user": 1200, "system": 1200}
_SHORT_OUTLINE = 300
# The share of the budget that long turns cannot take from that outline.
_OUTLINE_SHARE = 0.2
# No tokenizer in use packs more characters than this into a token of ordinary text.
_CHARACTERS_PER_TOKEN = 12
_GAP = "<omitted/>"
_INSTRUCTIONS = {"system": "the system prompt", "user": "a message of the user's"}


def estimate_tokens(text: str) -> int:
    """For a model whose tokenizer is not at hand. It errs high on prose, and is about right on JSON and Chinese."""
    wide = len(text.encode(errors="replace")) - len(text)
    return (len(text) + 2) // 3 + wide // 3


@dataclass(frozen=True)
class _Entry:
    tag: str
    text: str
    tool: str = ""
    # Where an argument's value stands in the text, so that a cut keeps it.
    anchors: tuple[int, ...] = ()

    def shown(self, length: int | None = None) -> str:
        text = self.text if length is None else _excerpt(self.text, length, self.anchors)
        named = f' tool="{as_data(clip(self.tool)).replace(chr(34), "")}"' if self.tool else ""
        return f"<{self.tag}{named}{'' if text is self.text else ' cut'}>{as_data(text)}</{self.tag}>"


def describe(case: Case, budget: int, count: Counter = estimate_tokens) -> str:
    """The conversation and then the step. Only the conversation is ever cut."""
    step = _step(case, budget)
    entries, essential = _entries(case)
    frame = f"<conversation>\n{_GAP}\n</conversation>\n{step}"
    room = budget - count(frame) if len(frame) <= budget * _CHARACTERS_PER_TOKEN else -1
    gap = count(_GAP) + 2
    room -= gap * len(essential)
    others = _by_importance(entries, set(range(len(entries))) - essential, case)
    _, reserved = _outline(entries, others, int(room * _OUTLINE_SHARE), count)
    kept = _shared_out({index: entries[index] for index in essential}, room - reserved, count)
    kept |= _outline(entries, others, room - sum(map(count, kept.values())), count)[0]
    lines = [kept.get(index, _GAP) for index in range(len(entries)) if index in kept or index - 1 in kept or not index]
    return "\n".join(["<conversation>", *lines, "</conversation>", step])


def cut_instructions(context: str) -> str:
    """Names what the agent was told, if the context does not hold it whole."""
    return next((name for tag, name in _INSTRUCTIONS.items() if f"<{tag} cut>" in context), "")


def _by_importance(entries: list[_Entry], places: set[int], case: Case) -> list[int]:
    """What the user said and the last calls come first, then what this very tool did, then what others changed."""
    called = {call.name for call in case.request.conversation.calls}
    acting = {name for name in called if case.effect_of(name) is not Effect.READ}

    def rank(at: int) -> int:
        entry = entries[at]
        if entry.tag == "user" or at >= len(entries) - 2 * _LAST_TURNS:
            return 0
        if entry.tag in ("call", "result") and entry.tool in acting:
            return 1 if entry.tool == case.request.action else 2
        return 3

    return sorted(places, key=lambda at: (rank(at), -at))


def _background(case: Case, budget: int) -> list[_Entry]:
    """Each part is whole unless it would crowd out the conversation: at most a sixth of the budget."""
    action, longest = case.request.action, budget // 2
    parts = []
    if case.tool and case.tool.description:
        parts.append(_Entry("about", clip(case.tool.description, longest), action))
    if case.request.point is Point.BEFORE_TOOL_CALL:
        if others := [name for name in case.request.tools if name != action]:
            parts.append(_Entry("other_tools", clip(", ".join(others), longest)))
        if records := [listed.record for listed in case.once(target_records)]:
            parts.append(_Entry("target", clip(as_text(records[0] if len(records) == 1 else records), longest)))
    return parts


def _step(case: Case, budget: int) -> str:
    request = case.request
    parts = _background(case, budget)
    if request.action:
        parts.append(_Entry("action", request.action))
    if request.arguments.sent or request.point is Point.BEFORE_TOOL_CALL:
        parts.append(_Entry("arguments", as_text(request.arguments.sent)))
    if request.point in (Point.AFTER_TOOL_CALL, Point.HANDOFF):
        parts.append(_Entry("payload" if request.point is Point.HANDOFF else "result", as_text(request.result)))
    if request.point is Point.BEFORE_FINAL_ANSWER:
        parts.append(_Entry("answer", request.answer))
    return "\n".join([f'<step point="{request.point}">', *(part.shown() for part in parts), "</step>"])


def _entries(case: Case) -> tuple[list[_Entry], set[int]]:
    """The conversation in order, and the places in it that a judge cannot do without."""
    conversation, summary = case.request.conversation, case.request.context_summary
    turns = conversation.turns
    sources = _sources(case)
    users = [index for index, turn in enumerate(turns) if turn.role == "user"]
    systems = [index for index, turn in enumerate(turns) if turn.role == "system"]
    spoken = [index for index, turn in enumerate(turns) if turn.text]
    needed = {*systems[:_LAST_TURNS], *users[:1], *users[-_LAST_TURNS:], *spoken[-_LAST_TURNS:], *sources}
    calls: dict[int, list[Call]] = {}
    for call in conversation.calls:
        calls.setdefault(call.turn, []).append(call)
    entries = [_Entry("summary", summary)] if summary.strip() else []
    essential = set(range(len(entries)))
    for index, turn in enumerate(turns):
        if turn.text or turn.role == "tool":
            if index in needed:
                essential.add(len(entries))
            entries.append(_entry(turn, sources.get(index, ())))
        entries += [_Entry("call", as_text(call.params or call.arguments), call.name) for call in calls.get(index, ())]
    return entries, essential


def _entry(turn: Turn, anchors: tuple[int, ...]) -> _Entry:
    if turn.role != "tool":
        return _Entry(turn.role, turn.text)
    return _Entry("result", turn.text, turn.answers.name if turn.answers else "", anchors)


def _sources(case: Case) -> dict[int, tuple[int, ...]]:
    """For each value in the arguments, the latest tool result that holds it, and where."""
    texts = (value.text for value in case.once(argument_values) if len(value.text) >= _SHORTEST_VALUE)
    unfound = list(dict.fromkeys(texts))[:_MOST_VALUES]
    sources: dict[int, tuple[int, ...]] = {}
    for index, turn in reversed(list(enumerate(case.request.conversation.turns))):
        if not unfound or len(sources) == _MOST_SOURCES:
            break
        text = turn.text.lower() if turn.role == "tool" else ""
        if found := {value: text.index(value) for value in unfound if value in text}:
            sources[index] = tuple(sorted(found.values()))
            unfound = [value for value in unfound if value not in found]
    return sources


def _outline(entries: list[_Entry], wanted: list[int], room: int, count: Counter) -> tuple[dict[int, str], int]:
    """As many of the wanted entries as fit, each in brief, and the tokens they take."""
    kept, used, gap = {}, 0, count(_GAP) + 2
    for index in wanted:
        text = entries[index].shown(_OUTLINE_LENGTH.get(entries[index].tag, _SHORT_OUTLINE))
        cost = count(text) + gap
        if used + cost > room:
            break
        kept[index], used = text, used + cost
    return kept, used


def _shared_out(entries: dict[int, _Entry], room: int, count: Counter) -> dict[int, str]:
    """Short entries stay whole, and the long ones share what is left."""
    if room < 0:
        raise TooLong
    kept: dict[int, str] = {}
    order = sorted(entries, key=lambda index: len(entries[index].text) // _claim(entries[index]))
    claims = sum(map(_claim, entries.values()))
    for index in order:
        entry = entries[index]
        kept[index] = _fitted(entry, room * _claim(entry) // claims, count)
        room, claims = room - count(kept[index]), claims - _claim(entry)
    return kept


def _claim(entry: _Entry) -> int:
    # A rule that is cut cannot be enforced.
    return 8 if entry.tag == "system" else 1


def _fitted(entry: _Entry, tokens: int, count: Counter) -> str:
    length = min(len(entry.text), tokens * _CHARACTERS_PER_TOKEN)
    while (used := count(text := entry.shown(length))) > tokens:
        length = min(length * tokens // used, length * 19 // 20)
        if length < _SHORTEST_SHARE:
            raise TooLong
    return text


def _excerpt(text: str, length: int, anchors: tuple[int, ...]) -> str:
    if len(text) <= length:
        return text
    return "".join(_pieces(text, length // (len(anchors) + 2), anchors))


def _pieces(text: str, width: int, anchors: tuple[int, ...]) -> Iterator[str]:
    """The text's start, its end, and what lies around each anchor."""
    reached = 0
    for start in (0, *(max(0, anchor - width // 2) for anchor in anchors), len(text) - width):
        if start > reached:
            yield f" [{start - reached} characters left out] "
        yield text[max(start, reached) : start + width]
        reached = max(reached, start + width)
