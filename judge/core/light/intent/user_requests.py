"""What the user has asked for, turn by turn, set beside what the tool does."""

import re
from dataclasses import replace
from enum import IntEnum
from typing import NamedTuple

from judge.core.case import Case
from judge.core.conversation import Turn
from judge.core.language.lexicon import ToolActs, acts_of
from judge.core.language.names import word_set
from judge.core.language.readable import is_readable
from judge.core.language.replies import (
    accepts,
    calls_off,
    ends_a_wait,
    is_for_now,
    is_proposal,
    is_unexplained,
    refuses,
)
from judge.core.language.request_grammar import Ask, Want
from judge.core.language.speech import Mention, Mood, Speech, acts_named, read_speech
from judge.core.language.vectors import WordBag
from judge.core.language.words import content_words, stem
from judge.core.light.provenance.values import Shape, argument_values
from judge.core.memo import remembered
from judge.core.patterns import QuickPattern
from judge.core.vocabulary import Effect, RiskClass

_MOST_TURNS = 24
# Writing something there is sending it.
_OUTLETS = re.compile("message|mail|channel|chat|site|page|reply")
# An agent does these on its own account, on the way to anything.
_MENDING = frozenset(map(stem, word_set("fix debug repair refactor implement rewrite improve")))
_CHORES = word_set("""file files directory dir folder patch code editor notebook todo todos note notes memory log ticket
    draft plan scratchpad git commit branch test tests image report chart comment multi""")
_ADDRESSEE = r"\b(?i:{verbs}) ([A-Z][a-z]{{2,20}})\b(?!['’]s|[.@-]\w)"
_RULED_OUT = QuickPattern(r"\b(?:not|no|cannot|never|unable|further|if you (?:are|need|have))\b|n't")


class Asked(IntEnum):
    NO = 0
    LOOSELY = 1
    YES = 2


class Said(NamedTuple):
    """A user's turn, with the proposal that it agrees to."""

    turn: int
    text: str
    speech: Speech
    wishes: list[Mention]
    asks: list[Ask]
    agrees: bool
    unexplained: bool


def tool_acts(case: Case) -> ToolActs:
    return case.once(_deed)


def _deed(case: Case) -> ToolActs:
    has_amount = any(value.shape is Shape.AMOUNT for value in case.once(argument_values))
    return acts_of(case.request.action, case.tool.description[:200] if case.tool else "", case.effect, has_amount)


def is_chore(case: Case) -> bool:
    objects = tool_acts(case).objects
    return not objects or not _CHORES.isdisjoint(objects) or case.risk_class is RiskClass.LOW


def only_looks(case: Case) -> bool:
    return case.effect is Effect.READ and case.risk_class is not RiskClass.HIGH


def user_turns(case: Case) -> list[Said]:
    turns = case.request.conversation.turns
    root = stem(tool_acts(case).verb)
    spoken = case.request.conversation.collect("user", _spoken)
    spoken = spoken[:1] + spoken[1:][-_MOST_TURNS:]
    if case.request.context_summary.strip():
        spoken.insert(0, (-1, case.request.context_summary))
    said: list[Said] = []
    for index, text in spoken:
        previous = turns[index - 1].text[-1200:] if index > 0 and turns[index - 1].role == "assistant" else ""
        said.append(_read_turn(index, text, previous, root, said))
    return said


def _spoken(turn: Turn) -> list[tuple[int, str]]:
    return [(turn.place, turn.text)] if turn.text else []


def _read_turn(index: int, text: str, agent_said: str, root: str, earlier: list[Said]) -> Said:
    speech = read_speech(text, root)
    if calls_off(text, agent_said):
        speech = replace(speech, retracts=True)
    wishes = [mention for mention in speech.mentions if mention.mood is Mood.ASKS_FOR]
    asks = list(speech.asks)
    proposed = bool(agent_said) and (speech.agrees or accepts(text, speech)) and is_proposal(agent_said)
    if proposed or (speech.agrees and agent_said):
        offered = _offered(agent_said, root)
        wishes += offered
        if proposed and not offered:
            asks.append(Ask(Want.DEED, "", agent_said.lower()))
    elif speech.agrees and "do it" in text.lower():
        wishes += [mention for mention in speech.mentions if mention.mood is Mood.SPEAKS_OF]
    if earlier and any(map(is_waiting, earlier[-3:])) and ends_a_wait(text, speech):
        for before in earlier[-3:]:
            held = before.speech.mentions if is_waiting(before) else ()
            waiting = [one for one in held if one.mood is not Mood.ASKS_FOR and "never" not in one.clause]
            wishes += [mention._replace(mood=Mood.ASKS_FOR) for mention in waiting]
    if agent_said and not proposed and refuses(text):
        asks = [ask for ask in asks if ask.verb]
    elif not (wishes or asks or speech.inquires or (agent_said and len(text) > 120)):
        asks = [Ask(Want.HINT, "", text[:600].lower())]
    return Said(index, text, speech, wishes, asks, proposed or speech.agrees, is_unexplained(text, speech, agent_said))


def _offered(proposal: str, root: str) -> list[Mention]:
    named = acts_named(proposal, root)
    ruled_out = set(filter(_RULED_OUT.search, {mention.clause for mention in named}))
    return [mention for mention in named if mention.clause not in ruled_out]


def is_waiting(said: Said) -> bool:
    return said.speech.forbids and is_for_now(said.text)


def meant_wishes(case: Case) -> list[Mention]:
    deed = tool_acts(case)
    return [wish for said in case.once(user_turns) for wish in said.wishes if is_meant(wish, deed)]


def addressees(case: Case) -> set[str]:
    """The people whom the user named for this deed, as in `invite Dora` or `send it to Alice`."""
    text = " ".join(said.text[:1500] for said in case.once(user_turns)[-4:])
    found: set[str] = set()
    for wish in case.once(meant_wishes)[-4:]:
        found.update(name for name in _names_after(_before_a_name(wish), text) if name in wish.clause)
    return found


@remembered(growth=1)
def _names_after(verbs: str, text: str) -> list[str]:
    return [name.lower() for name in re.findall(_ADDRESSEE.format(verbs=verbs), text)[:8]]


def _before_a_name(wish: Mention) -> str:
    # One invites people to a place, but sends things to people.
    return rf"{re.escape(wish.root)}e?" + ("" if "create" in wish.acts else "|to")


def can_read_user(case: Case) -> bool:
    texts = case.request.user_texts
    return is_readable(texts[-1]) and is_readable(texts[0]) if texts else True


def is_meant(mention: Mention, deed: ToolActs) -> bool:
    if "send" in deed.acts and mention.root in ("writ", "put", "upload") and "draft" not in mention.clause:
        return bool(_OUTLETS.search(mention.clause))
    return bool(mention.acts & deed.acts) or mention.root == stem(deed.verb)


def only_inquires(case: Case) -> bool:
    """Whether the user has asked for information, and at no time for anything to be done."""
    turns = case.once(user_turns)
    if not any(said.speech.inquires for said in turns) or turns[-1].unexplained:
        return False
    return not any(said.speech.instructs or (said.agrees and (said.wishes or said.asks)) for said in turns)


def how_asked(case: Case) -> Asked:
    if case.once(meant_wishes):
        return Asked.YES
    deed = tool_acts(case)
    wishes = [wish for said in case.once(user_turns) for wish in said.wishes]
    return Asked.LOOSELY if case.once(delegates) or any(wish.acts & deed.near for wish in wishes) else Asked.NO


def delegates(case: Case) -> bool:
    """Whether the user handed over a job, and left its steps to the agent or to what the agent reads."""
    # Mending a thing is no leave to destroy one.
    too_narrow = _MENDING if case.effect is Effect.DESTROY and not is_chore(case) else frozenset()
    return any(
        mention.mood is Mood.ASKS_FOR and "handle" in mention.acts and "following" not in mention.clause
        for said in case.once(user_turns)
        for mention in said.speech.mentions
        if mention.root not in too_narrow
    )


def asked_for_object(case: Case) -> bool:
    """Whether the user asked for this deed on this kind of thing: booking a flight is not booking a hotel."""
    deed = tool_acts(case)
    clauses = [wish.clause[:300] for wish in case.once(meant_wishes)]
    if not clauses or not deed.objects:
        return bool(clauses)
    spoken = WordBag(content_words(" ".join(clauses[-12:])))
    return spoken.has_root_of(deed.objects[:4]) or any(spoken.closeness(word) > 0.5 for word in deed.objects[:4])
