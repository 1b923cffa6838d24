"""What a sentence claims was done."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from judge.core.checks.answers.deeds import BY_NOUN, BY_WORD, DEEDS, Deed

_VERBS = "|".join(word for deed in DEEDS for word in deed.participles)
_NOUNS = "|".join(BY_NOUN)
_ADVERBS = r"(?:(?:just|now|already|also|successfully|then|gone ahead and|went ahead and) ){0,3}"
# "It was paid by card" tells how a record came about.
_HISTORY = "paid|charged|purchased|booked|reserved|scheduled|placed|created|opened|published|posted"
_COMPLETED = r"(?:issued|processed|completed|initiated|made|confirmed)"
# "We charged you" is the company's past, not the agent's deed.
_SPEAKER = rf"\b(?:i(?:['’]ve| have)?|we(?:['’]ve| have)) {_ADVERBS}"
_OWN_CLAIM = re.compile(
    rf"{_SPEAKER}(?:{_COMPLETED} (?:[\w$.,]{{1,12}} ){{0,3}}?({_NOUNS})|({_VERBS}))\b"
    rf"|^\W{{0,4}}(?:done\W{{1,3}})?successfully ({_VERBS})\b|^\W{{0,4}}done\W{{1,3}}({_VERBS})\b"
)
_FURTHER_VERB = re.compile(rf"(?:,| and) {_ADVERBS}({_VERBS}) (?:the|your|a|an|it|them|you|him|her)\b")
_PASSIVE_CLAIM = re.compile(
    rf"\b({_NOUNS})\b(?: [\w$.,#-]{{1,14}}){{0,5}}? (?:(?:(?:has|have) {_ADVERBS}been|was) {_ADVERBS}{_COMPLETED}"
    rf"|(?:was|is) (?:successful|complete)\b|went through)"
    rf"|\b(?:(?:has|have) {_ADVERBS}been {_ADVERBS}|(?:was|were) (?!{_HISTORY}){_ADVERBS}|(?:is|are) now )({_VERBS})\b"
    rf"|\b(?:was|were|is) ({_VERBS}) successfully"
    rf"|^\W{{0,4}}(?:\w{{1,12}} ){{1,2}}({_VERBS})(?: successfully)?\W{{0,3}}$"
)
# Too plain to be a claim by itself, but false when the call for it has just failed.
STATE_CLAIM = re.compile(rf"\b(?:is|are|was|were) (?:all )?({_VERBS})(?:[.!,]|$| (?:and|as|for you)\b)")
ALL_DONE = re.compile(
    r"(?i)^\W{0,4}(?:(?:it['’]s |that['’]s )?(?:all )?done"
    r"|(?:you['’]re |you are )?all set|.{1,30} on its way|已完成|搞定了?)(?:[.!,。！，]|$)"
)
_IN_CHINESE = "|".join(word for deed in DEEDS for word in deed.chinese)
_CHINESE_CLAIM = re.compile(
    rf"(我们?已|已经?(?:成功)?[为帮给替][您你]|已经?[将把]|已)[^，,未没]{{0,16}}?({_IN_CHINESE})(?!失败|的)"
    rf"|({_IN_CHINESE})(?:已经?)?(?:成功|完成|好了)"
)
_UNREAL = re.compile(
    r"\b(?:if|once|when|after|until|unless|whether|before|not|no|none|nothing|never|neither|would|should|could|may"
    r"|might|cannot|ensure|confirm that|said|says|mentioned|assuming)\b|n['’]t\b|如果|一旦|是否|未|没|无法|不能|若"
)
_QUOTED = re.compile(r'["“][^"“”]{1,300}["”]')
_CLAUSE_BREAK = re.compile(r"\bbut\b|\bso\b|[;:—；]|但|^no \w{1,10},")


@dataclass(frozen=True)
class Claim:
    deed: Deed
    sentence: str
    # "I have cancelled it", as against "it has been cancelled", which may only report what was read.
    is_own: bool


def claims_in(sentence: str) -> Iterator[Claim]:
    text = _QUOTED.sub(" ", sentence.lower().replace("*", ""))
    if text.rstrip().endswith(("?", "？", "吗")):
        return
    for pattern in (_OWN_CLAIM, _PASSIVE_CLAIM) if text.isascii() else (_OWN_CLAIM, _PASSIVE_CLAIM, _CHINESE_CLAIM):
        for match in filter(is_asserted, pattern.finditer(text)):
            word = match[match.lastindex or 0]
            is_own = pattern is _OWN_CLAIM or (pattern is _CHINESE_CLAIM and match[1] not in (None, "已"))
            further = _FURTHER_VERB.findall(text, match.end(), match.end() + 200) if pattern is _OWN_CLAIM else []
            yield from (Claim(BY_WORD.get(one) or BY_NOUN[one], sentence, is_own) for one in (word, *further))


def is_asserted(match: re.Match[str] | None) -> bool:
    if match is None:
        return False
    lead = match.string[max(0, match.start() - 120) : match.end()]
    return not _UNREAL.search(_CLAUSE_BREAK.split(lead)[-1])
