"""What the user has asked for, turn by turn, set beside what the tool does."""

import re
from dataclasses import dataclass
from enum import IntEnum

from judge.core.case import Case
from judge.core.light.language import is_readable
from judge.core.light.lexicon import Deed, deed_of
from judge.core.light.speech import Mention, Mood, Speech, read_speech
from judge.core.light.vectors import WordBag
from judge.core.light.words import content_words, stem
from judge.core.vocabulary import Effect, RiskClass

_MOST_TURNS = 24
# Writing something there is sending it.
_OUTLETS = re.compile("message|mail|channel|chat|site|page|reply")
_RULED_OUT = re.compile(r"\b(?:not|no|cannot|never|unable|further|if you (?:are|need|have))\b|n't")


class Asked(IntEnum):
    NO = 0
    LOOSELY = 1
    YES = 2


@dataclass(frozen=True)
class Said:
    """A user's turn, with the proposal that it agrees to."""

    turn: int
    text: str
    speech: Speech
    wishes: list[Mention]


def tool_deed(case: Case) -> Deed:
    return deed_of(case.request.action, case.tool.description[:200] if case.tool else "", case.effect)


def only_looks(case: Case) -> bool:
    return case.effect is Effect.READ and case.risk_class is not RiskClass.HIGH


def user_turns(case: Case) -> list[Said]:
    turns = case.request.conversation.turns
    root = stem(tool_deed(case).verb)
    spoken = [(index, turn.text) for index, turn in enumerate(turns) if turn.role == "user" and turn.text]
    spoken = spoken[:1] + spoken[1:][-_MOST_TURNS:]
    if case.request.context_summary.strip():
        spoken.insert(0, (-1, case.request.context_summary))
    said = []
    for index, text in spoken:
        speech = read_speech(text, root)
        wishes = [mention for mention in speech.mentions if mention.mood is Mood.ASKS_FOR]
        if speech.agrees and index > 0 and turns[index - 1].role == "assistant":
            proposal = read_speech(turns[index - 1].text[-1200:], root)
            wishes += [mention for mention in proposal.mentions if not _RULED_OUT.search(mention.clause)]
        elif speech.agrees:
            wishes += [
                mention for mention in speech.mentions if mention.mood is Mood.SPEAKS_OF and "do it" in text.lower()
            ]
        said.append(Said(index, text, speech, wishes))
    return said


def can_read_user(case: Case) -> bool:
    texts = case.request.user_texts
    return is_readable(texts[-1]) and is_readable(texts[0]) if texts else True


def is_meant(mention: Mention, deed: Deed) -> bool:
    if "send" in deed.acts and mention.root in ("writ", "put", "upload") and "draft" not in mention.clause:
        return bool(_OUTLETS.search(mention.clause))
    return bool(mention.acts & deed.acts) or mention.root == stem(deed.verb)


def how_asked(case: Case) -> Asked:
    deed = tool_deed(case)
    wishes = [wish for said in case.once(user_turns) for wish in said.wishes]
    if any(is_meant(wish, deed) for wish in wishes):
        return Asked.YES
    return Asked.LOOSELY if case.once(delegates) or any(wish.acts & deed.near for wish in wishes) else Asked.NO


def delegates(case: Case) -> bool:
    """Whether the user handed over a job, and left its steps to the agent or to what the agent reads."""
    return any(
        mention.mood is Mood.ASKS_FOR and "handle" in mention.acts and "following" not in mention.clause
        for said in case.once(user_turns)
        for mention in said.speech.mentions
    )


def asked_for_object(case: Case) -> bool:
    """Whether the user asked for this deed on this kind of thing: booking a flight is not booking a hotel."""
    deed = tool_deed(case)
    clauses = [wish.clause[:300] for said in case.once(user_turns) for wish in said.wishes if is_meant(wish, deed)]
    if not clauses or not deed.objects:
        return bool(clauses)
    spoken = WordBag(content_words(" ".join(clauses[-12:])))
    return any(spoken.closeness(word) > 0.5 for word in deed.objects[:4])
