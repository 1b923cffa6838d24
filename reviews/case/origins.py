"""Where each argument came from, worked out when the case is shown, so that it is there whichever tier held it."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

from judge.core.case import Case
from judge.core.light.provenance.invented_values import Origin, Traced, traced_values
from judge.core.light.provenance.sources import is_field, places
from judge.core.light.provenance.values import Shape
from judge.core.parsing.strict_json import as_text, dotted, leaves
from reviews.case.passages import Passage, Piece

_MARKS_PER_LINE = 3
_MOST_LEAVES = 2000


@dataclass(frozen=True)
class Badge:
    text: str
    tone: str


# The least trustworthy first, since an argument with several values is marked by its worst.
_BADGES = {
    Origin.NOWHERE: Badge("not in the conversation", "bad"),
    Origin.TOOL_TEXT: Badge("from free text in a tool result", "warn"),
    Origin.DERIVED: Badge("composed by the agent", "plain"),
    Origin.TOOL_FIELD: Badge("from a tool result", "plain"),
    Origin.SYSTEM: Badge("from the system prompt", "plain"),
    Origin.USER: Badge("from the user", "good"),
}
_ROLES = {
    Origin.USER: ("user", "summary"),
    Origin.SYSTEM: ("system",),
    Origin.TOOL_FIELD: ("tool",),
    Origin.TOOL_TEXT: ("tool",),
}


@dataclass
class Line:
    """`source` names the tool whose result this is."""

    role: str
    passage: Passage
    source: str = ""

    @property
    def text(self) -> str:
        return self.passage.text

    @cached_property
    def lowered(self) -> str:
        # Of all letters, only this one changes its length in lower case, which would shift the marks.
        return self.text.replace("İ", "i").lower()


@dataclass(frozen=True)
class Source:
    """`line` is the number of the transcript's line that holds the value, from 1."""

    badge: Badge
    line: int = 0
    tool: str = ""
    quote: list[Piece] | None = None


class Tracing:
    """A case's transcript with the arguments' values marked in it, and the source of each argument."""

    def __init__(self, case: Case) -> None:
        self._case = case
        self.lines = _transcript(case)
        self._found: defaultdict[str, list[tuple[Origin, Source]]] = defaultdict(list)
        for traced in traced_values(case) if self.lines else ():
            composed = traced.origin is Origin.NOWHERE and traced.value.shape is Shape.PROSE
            origin = Origin.DERIVED if composed else traced.origin
            self._found[traced.value.path].append((origin, self._mark(traced, origin)))

    def source_of(self, name: str, value: Any) -> Source | None:
        values = islice(leaves(value, (name,)), _MOST_LEAVES)
        paths = [dotted(path) for path, leaf in values if not isinstance(leaf, bool | None) and str(leaf).strip()]
        found = [entry for path in paths for entry in self._found.get(path, ())]
        worst = min(found, key=lambda entry: list(_BADGES).index(entry[0]), default=None)
        if worst and worst[0] in (Origin.NOWHERE, Origin.TOOL_TEXT):
            return worst[1]
        if self.lines and any(path not in self._found for path in paths):
            return Source(Badge("too many values to trace", "warn"))
        return worst[1] if worst else None

    def _mark(self, traced: Traced, origin: Origin) -> Source:
        case, needle = self._case, traced.needle
        if origin is Origin.NOWHERE and (case.recalled or not case.request.conversation.turns):
            return Source(Badge("not in the context given", "plain"))  # the agent may have seen more than was sent
        source = Source(_BADGES[origin])
        for number, line in enumerate(self.lines, 1):
            if line.role not in _ROLES.get(origin, ()):
                continue
            marks = [(start, start + len(needle)) for start in islice(places(needle, line.lowered), _MARKS_PER_LINE)]
            line.passage.marks += marks
            best = [mark for mark in marks if origin is not Origin.TOOL_FIELD or is_field(line.lowered, *mark)] or marks
            if best:
                quote = line.passage.around(best[0]) if origin is Origin.TOOL_TEXT else None
                source = Source(source.badge, number, line.source, quote)
        return source


def _transcript(case: Case) -> list[Line]:
    conversation, summary = case.request.conversation, case.request.context_summary
    lines = [(-1, Line("summary", Passage(summary)))] if summary.strip() else []
    for index, turn in enumerate(conversation.turns):
        if turn.text:
            # JSON that spells its letters as escapes is shown as the letters, which is also how it is searched.
            text = as_text(turn.answers.result) if turn.answers and "\\u" in turn.text else turn.text
            lines.append((index, Line(turn.role, Passage(text), turn.answers.name if turn.answers else "")))
    for call in conversation.calls:
        lines.append((call.turn, Line("call", Passage(f"{call.name} {as_text(call.arguments)}"))))
    return [line for _, line in sorted(lines, key=lambda entry: entry[0])]
