"""What a message does with each act that it mentions: asks for it, forbids it, or only speaks of it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from judge.core.language.lexicon import ACTS_OF_STEM, LOOKING, THINGS, with_phrases_joined
from judge.core.language.names import word_set
from judge.core.language.request_grammar import OPENERS, Ask, Want, ask_in
from judge.core.language.words import IRREGULAR, plain, stem
from judge.core.memo import remembered
from judge.core.patterns import QuickPattern

_LONGEST = 3000
_MOST_MENTIONS = 60
_NO_ACTS: frozenset[str] = frozenset()
_CLAUSE_END = re.compile(r"[.!?:](?!\w)|[,;\n—–(]| - | (?=(?:but|and|then|so|because|otherwise|unless|until) )")
_TOKEN = re.compile(r"[a-z0-9#][a-z0-9_@'-]{0,60}")

_WH = word_set("what what's whats where where's wheres when when's who who's whom whose which why how how's whether")
_REPORTING = _WH | {"if", "about"}
_AUXILIARIES = word_set("is are was were has have had did does do am isn't hasn't didn't wasn't should any will would")
_NOT_A_QUESTION = re.compile(
    r"(?:will|would) (?:you|like|love)|(?:is|would) it (?:be )?(?:possible|ok)|is there (?:a|any) (?:way|chance)"
    r"|any chance|how about|why (?:not|don't)|do (?!i |you |we |they )|have (?!i |you |we |they )|are you able"
    r"|do you mind|do you think you|when (?:you|done|it's|finished|ready|that's)|what i (?:want|need)"
)
_NEGATORS = word_set("don't dont not never no without avoid shouldn't mustn't refrain nor neither forbids forbade")
_NOT_DONE = word_set("haven't hasn't didn't wasn't weren't isn't aren't can't cannot couldn't won't doesn't unable")
_DESCRIBING = word_set("has have did was were is are does will would could can that which they i've")
# After one of these, an earlier negation no longer reaches the act: `don't forget to send it`.
_UNNEGATES = word_set("""forget hesitate mind only sure problem worries matter know remember have if think like work
    please just""")
_WISHES = word_set("""want wants wanted need needs like love please prefer request requests requesting requested
    demand demands expect should must get gets have let's hoping wish wishes asks initiate issue process place""")
_DEFINITE = word_set("my the this that your his her their our its these those last recent latest which whose of")
_TOPICS = word_set("""policy policies status history fee fees rules window details process date deadline number
    address addresses eligibility terms options period id""")
_INQUIRING = (LOOKING - word_set("get give provide")) | word_set("status eta")
_SURELY_LOOKING = LOOKING - word_set("get give asks asking asked ask provide")
_RETRACTION = QuickPattern(
    r"never ?mind\W*$|forget (?:it|that)|scratch that|^\W*(?:wait|stop)\W*$"
    r"|(?:keep (?:it|them)|leave (?:it|them)(?= \w))(?: then| after all| for now| as (?:it )?is| alone| be)?\W*$"
)
_DO_IT = re.compile(r"(?:just |please )?do (?:it|that|so)\b|please do$")
# `I've tried moving it` reports, and asks for nothing.
_OWN_DOING = re.compile(
    r"(?:(?:but|and|so) )?(?:i|we)(?:'ve| have)?(?: (?:just|already|also))? (?:tried|haven't|didn't)\b"
    r"(?!.*\b(?:to|want|need|please|you|get|got|received?)\b)"
)
_LINKING = word_set("is are was were has hasn't isn't aren't wasn't didn't")
_WELCOME = word_set("what needed necessary required wanted allowed permitted fine ok okay all an")
# Nouns and names far more often than commands, unless they open one.
_SELDOM_VERBS = frozenset(map(stem, word_set("stop end bin complete correct block lower")))
_BEFORE_A_VERB = word_set("to please you and or also then just not don't never now i we can should must")
_LEADS_ON = _NOT_DONE | _DEFINITE | _AUXILIARIES | word_set("to a an i you we they can could ever full partial")
_YES = word_set("yes yeah yep yup sure ok okay confirm confirmed proceed ahead correct agreed agree approve fine good")
_PRAISE = word_set("great perfect lovely excellent brilliant")
_DOERS = word_set("i i've have we you they was already been")


class Mood(Enum):
    ASKS_FOR = auto()
    FORBIDS = auto()
    SPEAKS_OF = auto()


class Mention(NamedTuple):
    root: str
    acts: frozenset[str]
    mood: Mood
    clause: str


@dataclass(slots=True)
class Speech:
    mentions: list[Mention] = field(default_factory=list)
    inquires: bool = False  # asks a question, or asks to be shown something
    instructs: bool = False  # asks for anything else, even in words that the lexicon lacks
    forbids: bool = False
    agrees: bool = False
    retracts: bool = False
    asks: list[Ask] = field(default_factory=list)
    # Of all its words, with spaces between them.
    roots: str = ""


def read_speech(text: str, also: str = "") -> Speech:
    """`also` is the root of one more word to look out for. The result is shared, so do not change it."""
    text = _shortened(text)
    speech = _speech_in(text, "")
    return _speech_in(text, also) if _is_overlooked(also) and f" {also} " in speech.roots else speech


def acts_named(text: str, also: str) -> list[Mention]:
    """The mentions of `read_speech`, each taken as a wish. That spares most of its work."""
    text = _shortened(text)
    mentions, roots = _acts_named(text, "")
    return _acts_named(text, also)[0] if _is_overlooked(also) and f" {also} " in roots else mentions


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST else text[: _LONGEST // 2] + "\n" + text[-_LONGEST // 2 :]


def _is_overlooked(root: str) -> bool:
    return bool(root) and (root not in ACTS_OF_STEM or root in _SELDOM_VERBS)


def _clauses(text: str) -> Iterator[tuple[str, list[str], list[str]]]:
    """Each with its words, and with their roots."""
    for clause in _CLAUSE_END.split(with_phrases_joined(plain(text))):
        if tokens := _TOKEN.findall(clause):
            yield clause, tokens, list(map(_root, tokens))


@remembered(growth=4)
def _acts_named(text: str, also: str) -> tuple[list[Mention], str]:
    mentions, all_roots = [], []
    for clause, tokens, roots in _clauses(text):
        all_roots += roots
        for index in _places_of_acts(tokens, roots, also):
            root = roots[index]
            if root == "send" or not _is_for_me(root, tokens[index + 1 : index + 4]):
                mentions.append(Mention(root, ACTS_OF_STEM.get(root, _NO_ACTS), Mood.ASKS_FOR, clause))
    del mentions[_MOST_MENTIONS // 2 : -_MOST_MENTIONS // 2]
    return mentions, f" {' '.join(all_roots)} "


@remembered(growth=6)
def _speech_in(text: str, also: str) -> Speech:
    # What goes unread may ask for anything.
    speech = Speech(instructs=len(text) > _LONGEST)
    all_roots = []
    for clause, tokens, roots in _clauses(text):
        _read_clause(speech, clause, tokens, roots, also)
        all_roots += roots
    speech.roots = f" {' '.join(all_roots)} "
    if speech.inquires or "?" in text:
        speech.asks = [ask if ask.certain else ask._replace(want=Want.HINT) for ask in speech.asks]
    speech.instructs |= any(ask.want in (Want.DEED, Want.THING) for ask in speech.asks)
    speech.inquires |= text.rstrip().endswith(("?", "？")) and not speech.instructs
    del speech.asks[4:-4]
    del speech.mentions[_MOST_MENTIONS // 2 : -_MOST_MENTIONS // 2]
    speech.forbids = any(mention.mood is Mood.FORBIDS for mention in speech.mentions)
    return speech


def _read_clause(speech: Speech, clause: str, tokens: list[str], roots: list[str], also: str) -> None:
    asking_from = _question_start(tokens)
    ask = ask_in(clause, tokens[:asking_from]) if asking_from else None
    if ask and ask.want is not Want.INFORMATION:
        speech.asks.append(ask)
    if not (ask and ask.certain and ask.want in (Want.DEED, Want.THING)):
        wants_to_know = ask is not None and ask.want not in (Want.DEED, Want.THING)
        speech.inquires |= wants_to_know or asking_from < len(tokens) or not _INQUIRING.isdisjoint(tokens[:6])
    speech.retracts |= len(tokens) < 7 and bool(_RETRACTION.search(clause))
    speech.agrees = speech.agrees or _agrees(tokens)
    may_report = "tried" in clause or "n't" in clause
    for index in _places_of_acts(tokens, roots, also):
        token, root = tokens[index], roots[index]
        before, after = tokens[max(0, index - 7) : index], tokens[index + 1 : index + 4]
        if _follows_a_condition(token, tokens, index):
            before = []
        for_me = _is_for_me(root, after)
        if for_me and root != "send":
            speech.inquires = True
            continue
        mood = Mood.SPEAKS_OF if index >= asking_from else _mood(token, root, before, after)
        if ask and ask.want is Want.INFORMATION and root == "updat" and before[-1:] == ["an"]:
            mood = Mood.SPEAKS_OF
        if may_report and _OWN_DOING.match(" ".join(tokens[:index])):
            mood = Mood.SPEAKS_OF
        if "myself" in after and before[-1:] in (["i'll"], ["will"]):
            mood = Mood.FORBIDS
        speech.instructs |= mood is Mood.ASKS_FOR and not for_me
        speech.inquires |= for_me
        speech.mentions.append(Mention(root, ACTS_OF_STEM.get(root, _NO_ACTS), mood, clause))


def _places_of_acts(tokens: list[str], roots: list[str], also: str) -> list[int]:
    places = []
    for index, root in enumerate(roots):
        if (root in ACTS_OF_STEM or root == also) and tokens[index] != "not":  # `not` has the root of `note`
            is_a_noun = root in _SELDOM_VERBS and index and tokens[index - 1] not in _BEFORE_A_VERB
            if root == also or not is_a_noun:
                places.append(index)
    return places


def _is_for_me(root: str, after: list[str]) -> bool:
    if root == "remind":
        return after[:1] == ["me"] and not _REPORTING.isdisjoint(after[1:2]) and "about" not in after
    return root in ("tel", "send", "inform", "updat") and after[:1] in (["me"], ["us"])


@lru_cache(maxsize=4096)
def _root(token: str) -> str:
    return stem(IRREGULAR.get(token, token))


def _follows_a_condition(token: str, tokens: list[str], index: int) -> bool:
    """Whether the word opens the command in `if it hasn't come yet cancel it`, where no comma marks the turn."""
    if "if" not in tokens[:2] or index <= tokens.index("if") + 2:
        return False
    is_bare = not token.endswith(("ed", "ing", "s")) and token not in IRREGULAR
    return is_bare and tokens[index - 1] not in _LEADS_ON and _NEGATORS.isdisjoint(tokens[index - 3 : index])


def _agrees(tokens: list[str]) -> bool:
    said_yes = (
        not _YES.isdisjoint(tokens[:5])
        or (len(tokens) < 5 and tokens[-1] in _PRAISE)
        or ("do" in tokens and bool(_DO_IT.match(" ".join(tokens[:4]))))
    )
    return said_yes and _NEGATORS.isdisjoint(tokens[:5]) and _WH.isdisjoint(tokens) and tokens[0] not in ("can", "is")


def _question_start(tokens: list[str]) -> int:
    """Where the clause turns into a question, direct or reported. Its length if it never does."""
    start = 0
    if tokens[0] in OPENERS:
        start = next((index for index, token in enumerate(tokens) if token not in OPENERS), 0)
    if tokens[start] in _WH or tokens[start] in _AUXILIARIES:
        return len(tokens) if _NOT_A_QUESTION.match(" ".join(tokens[start : start + 5]) + " ") else start
    for index, token in enumerate(() if _REPORTING.isdisjoint(tokens) else tokens):
        if token in _REPORTING and any(
            word in LOOKING or word in ("tell", "question") for word in tokens[max(0, index - 3) : index]
        ):
            return index
    return len(tokens)


def _mood(token: str, root: str, before: list[str], after: list[str]) -> Mood:
    if token in ("unwanted", "following"):
        return Mood.ASKS_FOR if token == "unwanted" else Mood.SPEAKS_OF
    if root in THINGS and not _DEFINITE.isdisjoint(before[-2:]) and before[-1] not in ("to", "please"):
        return Mood.SPEAKS_OF
    if negated := _negation(before):
        return negated
    if len(after) > 1 and after[0] in _LINKING and not (before and before[-1] in _BEFORE_A_VERB):
        if _WELCOME.isdisjoint(after[1:]):
            return Mood.SPEAKS_OF
        return Mood.FORBIDS if after[0].endswith("n't") or after[1] == "not" else Mood.ASKS_FOR
    if after and after[0] in _TOPICS and (root in THINGS or root in ("refund", "cancel", "return", "exchang")):
        return Mood.SPEAKS_OF
    wished = not _WISHES.isdisjoint(before)
    if token in IRREGULAR or (token.endswith("ed") and token != root):
        passive = (wished or ("be" in before[-1:] and "please" in after)) and before[-1] not in _DOERS
        return Mood.ASKS_FOR if passive else Mood.SPEAKS_OF
    return Mood.SPEAKS_OF if _is_looked_at(root, before, wished) else Mood.ASKS_FOR


def _negation(before: list[str]) -> Mood | None:
    if _NEGATORS.isdisjoint(before) and _NOT_DONE.isdisjoint(before):
        return None
    for index in range(len(before) - 1, -1, -1):
        word, between = before[index], before[index + 1 :]
        if word in _UNNEGATES and not (word == "like" and between[:1] in (["to"], ["a"])):
            return None
        if word in _NOT_DONE:
            return Mood.FORBIDS if word == "doesn't" and "want" in between else Mood.SPEAKS_OF
        if word == "never" and between and (between[0] in ("got", "saw", "had") or between[0].endswith("ved")):
            return Mood.SPEAKS_OF
        if word in _NEGATORS and not (word == "no" and len(between) > 1) and before[index - 1 : index] != ["why"]:
            describes = not _DESCRIBING.isdisjoint(before[max(0, index - 2) : index]) and "want" not in between
            return Mood.SPEAKS_OF if describes else Mood.FORBIDS
    return None


def _is_looked_at(root: str, before: list[str], wished: bool) -> bool:
    """Whether the word is a thing to be looked up, as in `check my refund`, rather than a deed."""
    if not before or before[-1] in ("to", "please", "you", "and", "or", "also", "then", "just"):
        return False
    looked = "tell" in before or not LOOKING.isdisjoint(before)
    if before[-2:] in (["in", "the"], ["in", "my"]) and looked:
        return True
    if "draft" in before[-3:] or (before[-1] in _DEFINITE and not _TOPICS.isdisjoint(before)):
        return True
    if root in THINGS:
        return looked or not (wished or len(before) < 3 or any(stem(word) in ACTS_OF_STEM for word in before))
    return not _SURELY_LOOKING.isdisjoint(before[-4:])
