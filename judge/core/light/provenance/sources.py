"""The conversation as searchable text, by who wrote it."""

import re
import string
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from judge.core.case import Case
from judge.core.conversation import Call, Turn
from judge.core.language.numbers import all_readings, written_numbers
from judge.core.language.tool_errors import error_in
from judge.core.memo import cached
from judge.core.parsing.strict_json import as_text
from judge.core.request import Request

_MOST_TRIES = 400
_FEW_RESULTS = 20
_MOST_RESULTS = 200
_NO_NUMBERS: frozenset[float] = frozenset()
_ALPHANUMERIC = frozenset(string.ascii_letters + string.digits)
_JOINING = _ALPHANUMERIC | {"@"}
_FIELD_START = re.compile(
    r"""(?:(?:["']\s?:|\n *(?:- )?[\w@.-]+(?: \w+)?:|[\[{=|]|\n *-?)[ \t]*["']?|,(?:\s*["'])?)[#$]?$"""
)
_FIELD_END = re.compile(r"""(?:\.0{1,6})?["']?[ \t]{0,40}(?:[,\]}:|\n]|$)""")
# YAML folds long strings with a backslash at each side of the line break.
_FOLD = re.compile(r"\\\n {0,40}\\?")
_HOST = re.compile(r"[\w-]{1,80}\.[a-z]{2}")
_LAYOUT = re.compile(r"""\\[nt]|[\s'"\\]""")


@dataclass
class Result:
    text: str
    call: Call | None
    # The same text with its capitals, or empty where lower case shifts the positions.
    cased: str = ""

    def echoes(self, value: str) -> bool:
        """Whether this is an error that repeats what the agent sent, which makes the value no more real."""
        return self.is_error and self.call is not None and value in as_text(self.call.arguments)[:2000].lower()

    @cached
    def is_error(self) -> bool:
        return len(self.text) < 300 and bool(self.call.error if self.call else error_in(self.text))


class Sources:
    """All text is in lower case."""

    def __init__(self, request: Request) -> None:
        self._request, self.conversation = request, request.conversation

    @cached
    def user(self) -> str:
        return "\n".join((self._request.context_summary.lower(), *self.conversation.collect("user", _lowered)))

    @cached
    def system(self) -> str:
        metadata = map(str.lower, self._request.metadata_texts)
        return "\n".join((*self.conversation.collect("system", _lowered), *metadata))

    @cached
    def assistant(self) -> str:
        return "\n".join(self.conversation.collect("assistant", _lowered))

    @cached
    def each_result(self) -> list[Result]:
        return self.conversation.collect("tool", _results_in)

    @cached
    def results(self) -> list[Result]:
        """All but the latest are joined into one."""
        older, latest = self.each_result[:-_MOST_RESULTS], self.each_result[-_MOST_RESULTS:]
        return [Result("\n".join([result.text for result in older]), None), *latest] if older else latest

    @cached
    def everything(self) -> str:
        return "\n".join([self.user, self.system, *(result.text for result in self.results if not result.is_error)])

    def words_in_results(self, wanted: tuple[str, ...]) -> Sequence[str]:
        """Those of the words that some result may hold. In a long run, that saves looking for the rest again."""
        if len(self.each_result) <= _FEW_RESULTS:
            return wanted
        found: frozenset[str] = self.conversation.fold(_with_words, frozenset(), wanted)
        return [word for word in wanted if word in found]

    @cached
    def user_numbers(self) -> frozenset[float]:
        found = self.conversation.fold(_with_written_numbers, _NO_NUMBERS, "user")
        return found.union(written_numbers(summary.lower())) if (summary := self._request.context_summary) else found

    @cached
    def assistant_numbers(self) -> frozenset[float]:
        return self.conversation.fold(_with_written_numbers, _NO_NUMBERS, "assistant")

    @cached
    def data_numbers(self) -> frozenset[float]:
        """Of the system prompt, and of the results that are no errors."""
        found = self.conversation.fold(_with_data_numbers, _NO_NUMBERS)
        metadata = "\n".join(self._request.metadata_texts).lower()
        return found | all_readings(metadata) if metadata else found


def _with_words(earlier: frozenset[str], turns: list[Turn], wanted: tuple[str, ...]) -> frozenset[str]:
    text = "\n".join([result.text for turn in turns if turn.role == "tool" for result in _results_in(turn)])
    return earlier.union([word for word in wanted if word not in earlier and word in text])


def _with_written_numbers(earlier: frozenset[float], turns: list[Turn], role: str) -> frozenset[float]:
    text = "\n".join(turn.text for turn in turns if turn.role == role)
    return earlier.union(written_numbers(text.lower())) if text else earlier


def _with_data_numbers(earlier: frozenset[float], turns: list[Turn]) -> frozenset[float]:
    texts = [turn.text.lower() for turn in turns if turn.role == "system"]
    results = (result for turn in turns if turn.role == "tool" for result in _results_in(turn))
    return earlier | all_readings("\n".join([*texts, *(result.text for result in results if not result.is_error)]))


def sources_of(case: Case) -> Sources:
    return Sources(case.request)


def _lowered(turn: Turn) -> list[str]:
    return [turn.text.lower()] if turn.text else []


def _results_in(turn: Turn) -> list[Result]:
    text = as_text(turn.answers.result) if turn.answers and "\\u" in turn.text else turn.text
    cased = unfolded(text)
    lowered = cased.lower()
    if lowered == cased:
        lowered = cased  # a run's results are kept, so one copy is better than two
    return [Result(lowered, turn.answers, cased if len(cased) == len(lowered) else "")]


def unfolded(text: str) -> str:
    return _FOLD.sub("", text) if "\\\n" in text else text


def places(needle: str, text: str) -> Iterator[int]:
    """Where the needle stands in the text as a whole, and not as part of a longer word or number."""
    start = -1
    for _ in range(_MOST_TRIES):
        start = text.find(needle, start + 1)
        if start < 0:
            return
        end = start + len(needle)
        if start > 1 and text[start - 1] == "-" and text[start - 2].isalnum() and _HOST.match(needle):
            continue  # shop.com is not in my-shop.com
        escaped = text[start - 2 : start] in ("\\n", "\\t") if start > 1 else False
        joins_before = not escaped and text[start - 1 : start] in _JOINING and needle[0] in _ALPHANUMERIC
        if not joins_before and not (text[end : end + 1] in _JOINING and needle[-1] in _ALPHANUMERIC):
            yield start


def is_field(text: str, start: int, end: int) -> bool:
    """Whether the value fills a field by itself, be the result JSON, YAML, a table or a printed object."""
    if not _FIELD_END.match(text, end):
        return False
    before = text[start - 48 : start] if start > 48 else "\n" + text[:start]
    for prefix in ("www.", "https://", "http://"):
        before = before.removesuffix(prefix)
    return before.endswith(('": "', "': '")) or bool(_FIELD_START.search(before))


def opens_a_field(value: str, text: str) -> bool:
    """Whether a field starts with this long value, however its lines were folded, quoted or escaped."""
    wanted = _LAYOUT.sub("", value)
    return any(
        _FIELD_START.search(text[start - 48 : start] if start > 48 else "\n" + text[:start])
        and _LAYOUT.sub("", text[start : start + 2 * len(value)]).startswith(wanted)
        for start in islice(places(value.split()[0], text), 4)
    )


def stands_in(needle: str, text: str) -> bool:
    return bool(needle) and needle in text and next(places(needle, text), None) is not None
