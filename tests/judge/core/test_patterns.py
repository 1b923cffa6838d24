import random
import re

import pytest

from judge.core.patterns import QuickPattern

PIECES = ["go", "go ", " ", "ahead", "on", "GO", "a", "b", "ab", "ſ", "s", "İ", "i", "\u212a", "k", "1", "\n"]


@pytest.mark.parametrize(
    "pattern",
    [
        r"\bgo (?:ahead|on)\b",
        r"(?i)go|sk|ii",
        r"(?i:go)a|bb",
        r"(?:go)?a{0,2}b+",
        r"(?:go|)(?:a|\d)",
        r"[ab][^ab]on",
        r"(?<!go)a(?!b)|(?=on)\w",
        r"(a|b)\1|(?:on )*1",
        r"a*",
    ],
)
def test_it_finds_just_what_the_plain_pattern_does(pattern):
    quick, chance = QuickPattern(pattern), random.Random(0)
    texts = ["".join(chance.choices(PIECES, k=5)) for _ in range(20_000)]

    expected = [re.findall(pattern, text) for text in texts]

    assert any(expected)
    assert [quick.findall(text) for text in texts] == expected


def test_a_text_without_the_words_is_not_searched():
    quick = QuickPattern(r"\b(?:go (?:ahead|on)|proceed)\b")

    assert quick.clues == ("go ahead", "go on", "proceed")
    assert not quick.may_match("I want to go home")
