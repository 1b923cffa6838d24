from typing import Any

import pytest

from judge.core.conversation import read_conversation
from judge.core.errors import BadInput

ASKED: list[dict[str, Any]] = [
    {"role": "user", "content": "Where are orders 1 and 2?"},
    {"role": "assistant", "tool_calls": [{"id": id, "function": {"name": "find", "arguments": "{}"}} for id in "ab"]},
    {"role": "tool", "tool_call_id": "a", "content": "shipped"},
]


def answer(text: str) -> dict[str, Any]:
    return {"role": "tool", "tool_call_id": "b", "content": text}


def test_reading_on_reuses_what_was_read() -> None:
    known = read_conversation(ASKED)
    longer = read_conversation([*ASKED, answer("lost")], known)
    assert longer == read_conversation([*ASKED, answer("lost")])
    assert longer.turns[0] is known.turns[0]
    assert longer.calls[0] is known.calls[0]


def test_an_earlier_reading_can_be_continued_in_two_ways() -> None:
    known = read_conversation(ASKED)
    first = read_conversation([*ASKED, answer("lost")], known)
    second = read_conversation([*ASKED, answer("packed")], known)
    assert [each.calls[1].result_text for each in (known, first, second)] == [None, "lost", "packed"]
    assert known == read_conversation(ASKED)


def test_a_bad_new_message_is_named_by_its_place_in_the_whole() -> None:
    with pytest.raises(BadInput, match=r"messages\[3\]"):
        read_conversation([*ASKED, "hello"], read_conversation(ASKED))


def test_finished_calls_keep_their_order_when_results_come_in_another() -> None:
    messages = [*ASKED[:2], answer("lost"), ASKED[2]]
    known = read_conversation(messages[:3])
    assert [call.id for call in known.finished] == ["b"]
    assert [call.id for call in read_conversation(messages, known).finished] == ["a", "b"]
    assert [call.id for call in known.finished_where(bool)] == ["b"]
