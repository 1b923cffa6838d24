"""Text as words: splitting and stemming."""

import re
import tomllib
from functools import lru_cache
from importlib.resources import files

from judge.core.language.chinese import HAN, gloss
from judge.core.language.names import word_set

FUNCTION_WORDS = word_set("""a an the this that these those my your his her its our their me you him us them i he she
    it we they is are was were be been being am do does did have has had can could would will shall should may might
    must to of in on at by for with from as into about and or but if then so not no yes please what when where who
    whom which why how there here all any some each also just only very too up out than i'm i'd i've i'll it's that's
    don't can't what's let's hi hello thanks thank want need like""")
VERBS = tomllib.loads(files(__package__).joinpath("verbs.toml").read_text(encoding="utf-8"))
IRREGULAR: dict[str, str] = VERBS["irregular"]
_WORD = re.compile(r"[a-z]{1,40}(?:'[a-z]{1,2})?")


def plain(text: str) -> str:
    """Lower-case text in which the Chinese words that the scorer knows are replaced by English ones."""
    text = text.lower()
    if text.isascii():
        return text
    text = text.replace("’", "'")
    return gloss(text) if HAN.search(text) else text


def words(text: str) -> list[str]:
    return _WORD.findall(plain(text))


def content_words(text: str) -> list[str]:
    """Each word that carries meaning, once, in order."""
    return [word for word in dict.fromkeys(words(text)) if len(word) > 1 and word not in FUNCTION_WORDS]


@lru_cache(maxsize=16384)
def stem(word: str) -> str:
    """A crude root, good only for comparing with other roots: cancel, cancelled and cancellation share one."""
    word = word.removesuffix("'s")
    for suffix in ("ations", "ation", "ments", "ment", "ings", "ing", "ions", "ion", "ies", "ied", "ed", "es", "s"):
        if word.endswith(suffix) and len(word) - len(suffix) >= 3 and not word.endswith("ss"):
            word = word.removesuffix(suffix) + ("y" if suffix in ("ies", "ied") else "")
            break
    if len(word) > 3 and (word[-1] == "e" or word[-1] == word[-2]):
        return word[:-1]
    return word
