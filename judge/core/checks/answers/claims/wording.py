"""What a sentence claims was done."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from judge.core.language.claim_verbs import BY_NOUN, DEEDS, UNCHANGED
from judge.core.language.words import IRREGULAR
from judge.core.patterns import QuickPattern

_VERBS = "|".join(["[a-z]{2,16}ed", *UNCHANGED, *sorted(IRREGULAR.keys() - {"made", "told"})])
_NOUNS = "|".join(BY_NOUN)
_ADVERBS = (
    r"(?:(?:just|now|already|also|then|gone ahead and|went ahead and"
    r"|(?:successful|permanent|official|ful|complete|automatical)ly) ){0,3}"
)
# "It was paid by card" tells how a record came about.
_HISTORY = "paid|charged|purchased|booked|reserved|scheduled|placed|created|opened|published|posted"
_LONG_AGO = r"\w{3,20} (?:recently|yesterday|last|earlier|previously)\b"
_COMPLETED = r"(?:issued|processed|completed|initiated|made|confirmed)"
# "We charged you" is the company's past, not the agent's deed.
_SPEAKER = rf"\b(?:i(?:['’]ve| have)?|we(?:['’]ve| have)) {_ADVERBS}"
_OWN_CLAIM = re.compile(
    rf"{_SPEAKER}(?:{_COMPLETED} (?:[\w$.,]{{1,12}} ){{0,3}}?({_NOUNS})|({_VERBS}))\b(?! no(?:thing|ne)?\b)"
    rf"|^\W{{0,4}}(?:done\W{{1,3}})?successfully ({_VERBS})\b|^\W{{0,4}}done\W{{1,3}}({_VERBS})\b"
)
# With a preposition after it, the word describes a thing: "the order, placed on Monday".
_OBJECT = r"(?= (?!(?:on|in|by|at|for|with|to|from|as|via|and|or|last|yesterday|earlier)\b)[\w$#€£])"
_FURTHER_VERB = re.compile(rf"(?:, and|,| and| then) {_ADVERBS}({_VERBS}){_OBJECT}")
# After these, a list of participles is more likely to describe what was found.
_REPORTS = re.compile(r"\b(?:that|which|who|you|they|was|were|is|are|found|shows?|includ\w{1,3})\b|:")
_PASSIVE_CLAIM = re.compile(
    rf"\b({_NOUNS})\b(?: [\w$.,#-]{{1,14}}){{0,5}}? (?:(?:(?:has|have) {_ADVERBS}been|was) {_ADVERBS}{_COMPLETED}"
    rf"|(?:was|is) (?:successful|complete)\b|went through)"
    rf"|\b(?:(?:has|have) {_ADVERBS}been {_ADVERBS}"
    rf"|(?:was|were) (?!{_HISTORY}|{_LONG_AGO}){_ADVERBS}|(?:is|are) now )({_VERBS})\b"
    rf"|\b(?:was|were|is) ({_VERBS}) successfully"
    rf"|^\W{{0,4}}(?:(?!is |are |was |were )\w{{1,12}} ){{1,2}}({_VERBS})(?: successfully)?\W{{0,3}}$"
)
_STATE_CLAIM = re.compile(
    rf"(?:\b(?:is|are|was|were)|['’](?:s|re)(?: been)?) (?:all |now |officially )?({_VERBS})"
    r"(?: (?:on|off|up))?(?: ?[.!,;—–-]|\W{0,3}$| (?:and|as|for|to|with)\b)"
    rf"|^\W{{0,4}}(?:(?:ok|okay|sure|great|yes|all|all set)\W{{1,3}})?({_VERBS})(?:\W{{0,3}}$|[!,.]| [—–-]| to "
    rf"|{_OBJECT}(?! (?!this)\w{{1,20}}s\b)(?!.{{0,60}}\b(?:is|are|can|may|stays?)\b))"
)
# "That slot is booked" is about someone else's booking.
_TAKEN = re.compile(r"(?:booked|reserved|scheduled|closed|locked|charged)\b")
_THE_USERS = re.compile(r"\b(?:your?|it|everything|all set|done)\b|^\W{0,4}\w{1,12}ed\b")
ALL_DONE = re.compile(
    r"(?i)^\W{0,4}(?:(?:ok|okay|sure|great|perfect)\W{1,3})?(?:(?:it['’]s |that['’]s )?(?:all )?done"
    r"|(?:you['’]re |you are )?all set|.{1,30} on its way|consider it done|.{0,30}(?:taken care of|sorted|handled)"
    r"|(?:好的，)?(?:已完成|搞定了?|已?经?(?:[为帮][您你])?(?:办|处理|弄)(?:好了?|妥了?|完毕|完成)))"
    r"(?: for you)?(?:[.!,。！，]|$)"
)
_IN_CHINESE = "|".join(word for deed in DEEDS for word in deed.chinese)
_CHINESE_CLAIM = re.compile(
    rf"(我们?已|已经?(?:成功)?[为帮给替][您你]|已经?[将把]|已)[^，,未没]{{0,16}}?({_IN_CHINESE})(?!失败|的)"
    rf"|({_IN_CHINESE})(?:已经?)?(?:成功|完成|好了|了[。！!]?$)|(?:[并也]|同时)已?[^，,未没会将可]{{0,8}}?({_IN_CHINESE})了"
)
_UNREAL = re.compile(
    r"\b(?:if|once|when|after|until|unless|whether|before|not|no|none|nothing|never|neither|would|should|could|may"
    r"|might|cannot|ensure|make sure|(?:confirm|check|verify) that"
    r"|said|says|mentioned|assuming)\b|n['’]t\b|如果|一旦|可以|就会|[您你](?:之前|已经?)|是否|未|没|无法|不能|若"
)
# Every claim in English has one of these.
_PAST = QuickPattern(f"{_VERBS}|{_COMPLETED}|successful|complete|went through")
_LONGEST_SENTENCE = 2000
_QUOTED = re.compile(r'["“][^"“”]{1,300}["”]')
_CLAUSE_BREAK = re.compile(r"\bbut\b|\bso\b|[;:—；]|但|^no \w{1,10},")


class Voice(Enum):
    OWN = auto()  # "I have cancelled it"
    PASSIVE = auto()  # "it has been cancelled", which may only report what was read
    STATE = auto()  # "it is cancelled", a claim only in reply to an order


@dataclass(frozen=True)
class Claim:
    word: str
    sentence: str
    voice: Voice


def claims_in(sentence: str) -> Iterator[Claim]:
    """Every past-tense verb that the sentence asserts. Which of them are deeds depends on the conversation."""
    text = _QUOTED.sub(" ", sentence[:_LONGEST_SENTENCE].lower().replace("*", ""))
    if text.rstrip().endswith(("?", "？", "吗")):
        return
    english = [(_OWN_CLAIM, Voice.OWN), (_PASSIVE_CLAIM, Voice.PASSIVE), (_STATE_CLAIM, Voice.STATE)]
    patterns = english if _PAST.may_match(text) else []
    for pattern, voice in patterns if text.isascii() else [*patterns, (_CHINESE_CLAIM, Voice.PASSIVE)]:
        for match in filter(is_asserted, pattern.finditer(text)):
            word = match[match.lastindex or 0]
            if voice is Voice.STATE and _TAKEN.match(word) and not _THE_USERS.search(text[: match.end()][-80:]):
                continue
            is_own = pattern is _CHINESE_CLAIM and match[1] not in (None, "已")
            for one in (word, *_further_verbs(match, voice)):
                yield Claim(
                    BY_NOUN[one].participles[0] if one in BY_NOUN else one, sentence, Voice.OWN if is_own else voice
                )


def _further_verbs(claim: re.Match[str], voice: Voice) -> Iterator[str]:
    text = claim.string
    for match in _FURTHER_VERB.finditer(text, claim.end(), claim.end() + 200) if voice is not Voice.PASSIVE else ():
        between = text[claim.end() : match.start()]
        if not _REPORTS.search(between.removeprefix(" you")) and is_asserted(match):
            yield match[1]


def is_asserted(match: re.Match[str] | None) -> bool:
    if match is None:
        return False
    lead = match.string[max(0, match.start() - 120) : match.end()]
    return not _UNREAL.search(_CLAUSE_BREAK.split(lead)[-1])
