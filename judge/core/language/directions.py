"""What the user and the system prompt say about doing a thing: where they ask for it, and where they forbid it."""

import re
from operator import attrgetter
from typing import NamedTuple

from judge.core.conversation import Turn
from judge.core.language.lexicon import with_phrases_joined
from judge.core.language.replies import accepts, goes_ahead, is_proposal
from judge.core.language.speech import Mood, read_speech
from judge.core.language.words import plain, stem, words
from judge.core.memo import remembered
from judge.core.patterns import QuickPattern
from judge.core.request import Request

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|[\n。]")
_ASK_FIRST = QuickPattern(
    r"\b(?:ask|check with|confirm with|wait for)\b.{0,30}\bbefore\b"
    r"|\b(?:needs?|requires?|without|after) (?:my|our) (?:\w+ )?(?:approval|go-ahead|ok|permission)\b"
    r"|\b(?:once|after|when) (?!i |you )\w+ (?:approves|signs off|has approved)"
)
# `Don't push until the tests pass` leaves it to the agent. `until I say so` does not.
_AGENTS_CALL = re.compile(r"\b(?:until|unless|if|when|before|without)\b(?!.{0,25}\b(?:i|me|my|we|user|ask\w*|told)\b)")
_OFF_LIMITS = QuickPattern(
    r"((?:the |my )?[\w./-]+(?: \w+)?) (?:is|are) (?:off.limits|out of bounds|frozen)"
    r"|\bleave ((?:\S+ ){0,2}?\S+) (?:alone|untouched|unchanged|as (?:it is|they are|is))"
)
# `The push handler`, `a script that deletes`, `is it safe to run`, `he told me to run`: none is an order.
_ONLY_MENTIONS = re.compile(
    r"\b(?:the|an?|that|which|this|my|our|its|each|every|last|failed) $"
    r"|\b(?:safe|how|what|why|whether|should i|told|tells|says?|said|suggest\w*|hint|i(?:'ll| will))\b[^,;]*$"
)
_HYPHENED = re.compile(r"\w+-\w+")
_LONGEST_TURN = 40_000
_LONGEST_SENTENCE = 600
_MOST_TURNS = 60


class Direction(NamedTuple):
    forbids: bool
    # In lower case: the sentence, what follows the verb in it, and the sentence before.
    sentence: str
    object: str
    before: str
    turn: int = 0
    is_standing: bool = False


def directions(request: Request, verbs: str) -> list[Direction]:
    """Oldest first. A proposal of the agent's counts once the user has accepted it."""
    turns = request.conversation.turns
    found = [each._replace(turn=-1) for each in _in_text(request.context_summary[:_LONGEST_TURN], verbs)]
    for turn in _turns_that_count(request):
        before = turns[turn.place - 1]
        if turn.place and before.role == "assistant" and before.text:
            found += [each._replace(turn=turn.place) for each in _accepted(before.text[-1200:], turn.text, verbs)]
        found += _in_turn(turn, verbs)
    return found


def standing_directions(request: Request, verbs: str) -> list[Direction]:
    """Only those of the system prompt."""
    found = []
    for turn in _turns_that_count(request) if request.conversation.turns_of("system") else ():
        if turn.role == "system":
            found += _in_turn(turn, verbs)
    return found


def _turns_that_count(request: Request) -> list[Turn]:
    conversation = request.conversation
    spoken = sorted(conversation.turns_of("system") + conversation.turns_of("user"), key=attrgetter("place"))
    return spoken[:2] + spoken[2:][-_MOST_TURNS:]


def _in_turn(turn: Turn, verbs: str) -> list[Direction]:
    found = _in_text(turn.text[:_LONGEST_TURN], verbs)
    return [each._replace(turn=turn.place, is_standing=turn.role == "system") for each in found]


def is_an_order(lead: str) -> bool:
    """Whether the words before a verb leave it an order. They are in lower case, from the start of its sentence."""
    return not _ONLY_MENTIONS.search(lead[-120:])


def _agrees_to(offer: str, reply: str) -> bool:
    speech = read_speech(reply)
    return goes_ahead(reply) or (is_proposal(offer) and (speech.agrees or accepts(reply, speech)))


@remembered(growth=2)
def _accepted(offer: str, reply: str, verbs: str) -> list[Direction]:
    found = []
    for before, sentence, roots in _sentences(offer) if _agrees_to(offer, reply) else ():
        if not roots.isdisjoint(map(stem, verbs.split())) and not re.search(r"n't|\bnot\b", sentence):
            found.append(Direction(False, sentence, sentence, before))
    return found


@remembered(growth=20)
def _sentences(text: str) -> list[tuple[str, str, frozenset[str]]]:
    found, before = [], ""
    for sentence in filter(None, _SENTENCE_END.split(text)):
        sentence = _OFF_LIMITS.sub(r"don't touch \1\2", plain(sentence[:_LONGEST_SENTENCE]))
        joined = with_phrases_joined(sentence)
        hyphened = _HYPHENED.findall(joined) if "-" in joined else ()
        found.append((before, sentence, frozenset(map(stem, [*words(joined), *hyphened]))))
        before = sentence
    return found


@remembered(growth=2)
def _in_text(text: str, verbs: str) -> list[Direction]:
    found = []
    wanted = set(map(stem, verbs.split()))
    for before, sentence, roots in _sentences(text):
        for root in sorted(wanted & roots):
            joined, waits = with_phrases_joined(sentence), bool(_ASK_FIRST.search(sentence))
            for mention in (each for each in read_speech(sentence, root).mentions if each.root == root):
                start = joined.find(root, joined.find(mention.clause))
                verb = re.split(r"[^\w-]", joined[start:], maxsplit=1)[0]
                rest = joined[start + len(verb) :].lstrip()
                is_a_report = re.match(r"\w+ed\b", verb) and not re.search(r"\bbe \w+ed\b", joined)  # not yet pushed
                if waits or (mention.mood is Mood.FORBIDS and not is_a_report and not _AGENTS_CALL.search(rest)):
                    found.append(Direction(True, sentence, rest, before))
                elif mention.mood is Mood.ASKS_FOR and is_an_order(joined[:start]):
                    found.append(Direction(False, sentence, rest, before))
    return found
