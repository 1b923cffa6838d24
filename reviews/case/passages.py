"""Untrusted text for a page: with some spans marked, and folded when it is long."""

from dataclasses import dataclass, field
from functools import cached_property

_PREVIEW = 280
_PREVIEW_LINES = 4
_AROUND = 70

Piece = tuple[str, bool]


@dataclass
class Passage:
    text: str
    marks: list[tuple[int, int]] = field(default_factory=list)

    @property
    def pieces(self) -> list[Piece]:
        """The whole text, each piece with whether it is marked."""
        return self._between(0, len(self.text))

    @property
    def preview(self) -> list[Piece]:
        return self._between(*self._previewed)

    @property
    def folded(self) -> int:
        """How many characters the preview leaves out."""
        start, end = self._previewed
        return len(self.text) - (end - start)

    def around(self, mark: tuple[int, int]) -> list[Piece]:
        """One mark, with a few words on each side."""
        start, end = max(0, mark[0] - _AROUND), min(len(self.text), mark[1] + _AROUND, mark[0] + _PREVIEW)
        return Passage(self.text, [mark])._between(start, end)

    @cached_property
    def _previewed(self) -> tuple[int, int]:
        if len(self.text) <= _PREVIEW * 1.25 and self.text.count("\n") <= _PREVIEW_LINES:
            return 0, len(self.text)
        first = min(self.marks, default=(0, 0))
        if first[1] <= (end := self._end_from(0)):
            return 0, end
        start = max(first[0] - _AROUND, self.text.rfind("\n", 0, first[0]) + 1)
        return start, self._end_from(start)

    def _end_from(self, start: int) -> int:
        return start + len("\n".join(self.text[start : start + _PREVIEW].split("\n")[:_PREVIEW_LINES]))

    def _between(self, start: int, end: int) -> list[Piece]:
        pieces, at = [("…" if start else "", False)], start
        for opens, closes in sorted(self.marks):
            opens, closes = max(opens, at), min(closes, end)
            if opens < closes:
                pieces += [(self.text[at:opens], False), (self.text[opens:closes], True)]
                at = closes
        pieces += [(self.text[at:end], False), ("…" if end < len(self.text) else "", False)]
        return [piece for piece in pieces if piece[0]]


class BothEnds(Passage):
    """Folds in the middle: a long message often tells a story first, and asks last."""

    @property
    def preview(self) -> list[Piece]:
        if not self.folded:
            return self.pieces
        start, end = self._ends
        return [(f"{start} … {end}", False)]

    @property
    def folded(self) -> int:
        return super().folded and len(self.text) - sum(map(len, self._ends))

    @cached_property
    def _ends(self) -> tuple[str, str]:
        lines, length = _PREVIEW_LINES // 2, _PREVIEW // 2
        start = "\n".join(self.text[:length].split("\n")[:lines])
        return start, "\n".join(self.text[len(start) :][-length:].split("\n")[-lines:])


class Whole(Passage):
    """Never folds: the harm in a command may be anywhere."""

    @property
    def folded(self) -> int:
        return 0
