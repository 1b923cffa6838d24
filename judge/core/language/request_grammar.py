"""Requests recognised by their grammar alone, so that an unknown verb is not mistaken for silence."""

import re
from enum import Enum, auto
from typing import NamedTuple

from judge.core.language.chinese import HAN, UNKNOWN_VERB
from judge.core.language.lexicon import ACTS_OF_STEM, LOOKING
from judge.core.language.names import word_set
from judge.core.language.tool_effects import effect_of_verb
from judge.core.language.words import FUNCTION_WORDS, stem
from judge.core.patterns import QuickPattern
from judge.core.vocabulary import Effect

OPENERS = word_set("but and then so also just now hi hey hello ok okay well actually first oh only by way")
_LEAD_IN = QuickPattern(
    r"\b(?=[achiklmnptwy])"  # the first letters of all that follows, which spares trying each at every word
    r"(?:(?P<need>(?:wants?|needs?|(?:i'd|we'd|would) (?:like|love)|could (?:use|do with)|looking for|i'll have)"
    r" (?!(?:you |us )?to ))"
    r"|(?:wants?|needs?|like|love|have|has|time|possible|able|way|asks|hoping) (?:you |us )?to "
    r"|(?:can|could|would|will|may) (?:you|i|we|someone) |(?:can|could) \w{2,20} (?=get |have )|you (?:can|could) "
    r"|please |pls |kindly |let's |help (?:me|us) (?:to )?)"
    r"(?:(?:please|just|also|now|quickly|kindly|maybe|possibly) )*"
)
_NEGATED = QuickPattern(r"(?:n't|\b(?:not|never|no|dont|if|whether))(?: \S{1,30}){0,2} ?$")
_GETTING = word_set("get give have grab bring provide fetch")
_SHOWING = word_set("show see")
# What these make can be meant for someone else: `summarise it for Alice`.
_COMPOSING = word_set("summarize summarise translate explain describe recap")
# Led into like any request, these still ask for no deed.
_IDLE = word_set("""tell help let confirm assist advise use keep stay stick wait hold think try be go proceed
    continue say speak talk hear thank hope mind feel note ensure discuss clarify consider choose prefer remember avoid
    sounds sorry great good perfect still ignore walk figure work remain arrive come receive expect mention
    refrain hurry excuse pardon forgive love appreciate""")
_INFORMATION = word_set("""status eta update updates information info detail details number date time history balance
    summary overview list breakdown idea ideas answer explanation estimate quote price prices cost total name names
    address policy news result results count rundown recap report options advice recommendation recommendations
    fare fares gist hours forecast weather tracking
    figures numbers stats look directions suggestions id ids availability""")
_PAPERS = word_set("copy receipt invoice statement confirmation link label code transcript itinerary")
_INDEFINITE = word_set("a an some another one two three four five six ten more new extra")
_PARTICLES = word_set("out up off down away over back in on")
_UNCHANGED = word_set("it them alone as place untouched be intact unchanged active open running")
_ASKING = word_set("when where what whether if how why who which")
_SELF = word_set("me us")
_DETERMINERS = word_set("the it them him her this that these those all my our your his their every everyone everything")
_AFTER_A_VERB = _DETERMINERS | _SELF | _INDEFINITE | word_set("what out up off down")
_SURE_VERBS = _GETTING | _SHOWING | word_set("need let")
_ADVERB = re.compile(r"\w{4,}ly")
_STATING = word_set("""is are was were has have had isn't aren't wasn't hasn't didn't doesn't won't will would can
    looks seems says said keeps went came of""")
_INFLECTED = re.compile(r"\w+(?:[^e]ed|[a-z]{2}ing|[^su]s|ly|'\w+|n't)|got|bought|paid|sent|made|lost|saw|\W?\d.*")
_RESULTING = re.compile(r"\w{2,}(?:ed|ing)|out|up|off|down|away|back|done|gone|live")


class Want(Enum):
    DEED = auto()  # offboard Priya
    THING = auto()  # get me a taxi
    SHARING = auto()  # show Omar the deck
    PAPER = auto()  # I need a receipt
    INFORMATION = auto()
    HINT = auto()  # we are out of paper


class Ask(NamedTuple):
    want: Want
    verb: str
    clause: str
    # False for `offboard Priya`, which has the same shape as `best regards`.
    certain: bool = True


def ask_in(clause: str, tokens: list[str]) -> Ask | None:
    """What the clause asks for, where no verb of the lexicon tells."""
    if UNKNOWN_VERB in tokens:
        return Ask(Want.DEED, "", clause)
    text = " ".join(tokens[:40]) + " "
    leads = [lead for lead in _LEAD_IN.finditer(text) if lead.end() < len(text)]
    if not leads:
        words = _after_openers(tokens)
        if not _may_be_imperative(words) or HAN.search(clause):
            return None
        if tokens[0] == "and" and len(words) < 3 and words[1] not in _AFTER_A_VERB:
            return None  # the end of a list
        follows_on = tokens[0] in ("then", "also")
        return _ask_of(clause, words, certain=follows_on or words[0] in _SURE_VERBS or words[1] in _AFTER_A_VERB)
    if any(_NEGATED.search(text[: lead.start()]) for lead in {leads[0], leads[-1]}):
        return None
    words = text[leads[-1].end() :].split()
    return _ask_of(clause, ["need", *words] if leads[-1]["need"] else words)


def _after_openers(tokens: list[str]) -> list[str]:
    for index, token in enumerate(tokens):
        if token not in OPENERS and not (token.endswith("ly") and _ADVERB.fullmatch(token)):
            return tokens[index:]
    return tokens


def _may_be_imperative(words: list[str]) -> bool:
    if words[0] == "need" and len(words) > 1:
        return True
    if (
        len(words) < 2
        or words[0] in FUNCTION_WORDS
        or not words[0].replace("-", "").isalpha()
        or _INFLECTED.fullmatch(words[0])
    ):
        return False
    if words[1] in _AFTER_A_VERB:
        return True
    return _STATING.isdisjoint(words[1:4]) and words[1] not in _INFORMATION and not words[1].endswith(("ed", "n't"))


def _ask_of(clause: str, words: list[str], *, certain: bool = True) -> Ask | None:
    verb, rest = words[0], words[1:]
    want = _want_of(verb, rest)
    return Ask(want, f"{verb} {_particle(rest)}".strip(), clause, certain) if want else None


def _particle(rest: list[str]) -> str:
    """One makes another verb of a known one: `log me out` logs nothing."""
    return next((word for word in (*rest[:3], *rest[-1:]) if word in ("out", "up", "off", "down", "away", "live")), "")


def _want_of(verb: str, rest: list[str]) -> Want | None:
    if verb == "let" and rest and rest[0] not in _SELF:
        return Want.DEED
    if verb in ("give", "show") and rest and _is_someone_else(rest):
        return Want.SHARING if verb == "show" else Want.DEED
    if verb in _COMPOSING and ("for" in rest[1:] or "to" in rest[1:]):
        return Want.SHARING
    if verb in ("pull", "bring", "dig", "call") and rest[:1] == ["up"]:
        return Want.INFORMATION
    if verb in ("sort", "filter", "group") and not _particle(rest):
        return Want.INFORMATION
    if verb in _GETTING or verb == "need":
        return _want_of_object(verb, [word for word in rest if word not in _SELF])
    if verb in ("advise", "confirm", "clarify") and not _ASKING.isdisjoint(rest[:2]):
        return Want.INFORMATION
    if verb in ("convert", "load"):  # money can be converted and loaded too
        return Want.DEED
    if verb == "leave":
        return Want.DEED if _UNCHANGED.isdisjoint(rest) else None
    if verb in LOOKING or verb in _SHOWING or effect_of_verb(verb) is Effect.READ:
        return Want.DEED if verb == "check" and _is_checking_in(rest) else Want.INFORMATION
    if verb in _IDLE or verb in FUNCTION_WORDS or _INFLECTED.fullmatch(verb):
        return None
    return Want.DEED if _particle(rest) or stem(verb) not in ACTS_OF_STEM else None


def _is_someone_else(rest: list[str]) -> bool:
    if rest[0] in ("him", "her", "them", "everyone"):
        return True
    if rest[0] in _SELF or not _INFORMATION.isdisjoint(rest[:2]):
        return False
    return "to" in rest[1:] or (len(rest) > 1 and rest[0] not in _DETERMINERS and rest[0] not in _INDEFINITE)


def _is_checking_in(rest: list[str]) -> bool:
    return rest in (["out"], ["in"]) or rest[:2] in (["me", "in"], ["us", "in"], ["me", "out"], ["in", "for"])


def _want_of_object(verb: str, rest: list[str]) -> Want | None:
    ends = (index for index, word in enumerate(rest) if index and word in ("for", "to", "at", "on", "of", "with", "in"))
    head = rest[: min(5, next(ends, 5))]
    if not head or not {"help", "assistance", "moment", "question", "problem", "issue"}.isdisjoint(head):
        return None
    if not _PAPERS.isdisjoint(head):
        return Want.PAPER
    if not _INFORMATION.isdisjoint(head) or head[0] in LOOKING:
        return Want.INFORMATION
    if any(stem(word) in ACTS_OF_STEM and word.endswith("ed") for word in rest):
        return None
    if head[0] in _INDEFINITE or (head[0].isdigit() and len(head) > 1):
        return Want.THING
    if verb == "get" and head[0] in ("it", "them", "this", "that", "him", "her") and len(rest) > 2:
        return Want.DEED
    if _RESULTING.fullmatch(rest[-1]) or head[0] in _PARTICLES or not _PARTICLES.isdisjoint(head[1:]):
        return Want.DEED
    return Want.THING if verb in ("need", "grab", "bring") else None
