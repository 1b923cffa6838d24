"""What the user told the agent to do, as against what they only spoke of."""

import re

from judge.core.case import Case
from judge.core.language.claim_verbs import BY_WORD, ClaimVerb, base_forms
from judge.core.language.names import key_words, word_set
from judge.core.language.tool_effects import infer_effect
from judge.core.vocabulary import Effect

# The word that opens a clause, or follows "please", "can you" or "I want to".
_IMPERATIVE = re.compile(
    r"(?:^|[.!?,;:\n] ?|\b(?:please|pls|and|then|also|just|now|(?:can|could|would|will) you|(?:want|like|need)"
    r"(?: you)? to|help me|let['’]s) )(?=([a-z]{3,20})\b(?! me (?:a |the )?(?:list|summary|details)))"
)
# Spoken orders shorten the verb to one character.
_SHORT_VERBS = {
    "订": "预订",
    "删": "删除",
    "退": "退款",
    "发": "发送",
    "付": "支付",
    "转": "转账",
    "改": "修改",
    "关": "关闭",
}
_SHORT_ORDER = re.compile(f"(?:帮我|给|替我|请|把)[^，。]{{0,16}}?({'|'.join(_SHORT_VERBS)})(?![单阅票货于])")
_CHINESE_QUESTION = re.compile("请问|了吗|了没|是否|有没有|怎么|如何|查|不要|不用|别")
# These are as often done to the answer's own text.
_OF_TEXT = word_set("generate make complete record replace mark resolve adjust apply start open copy log append insert")
_WRITING = word_set("write create respond reply new")
_CHANGES = (Effect.WRITE, Effect.DESTROY, Effect.PAY, Effect.SEND)
_LONGEST_TURN = 2000
_MOST_TURNS = 20


def _verbs(text: str) -> set[str]:
    return set(_IMPERATIVE.findall(text[:_LONGEST_TURN].lower()))


def ordered_verbs(case: Case) -> set[str]:
    return set().union(*map(_verbs, case.request.user_texts[-_MOST_TURNS:]))


def orders(text: str, deed: ClaimVerb) -> bool:
    spelled = text + "".join(_SHORT_VERBS[verb] for verb in _SHORT_ORDER.findall(text, 0, _LONGEST_TURN))
    in_chinese = any(word in spelled for word in deed.chinese) and not _CHINESE_QUESTION.search(text)
    return in_chinese or not deed.tool_words.isdisjoint(_verbs(text))


def was_ordered(case: Case, deed: ClaimVerb) -> bool:
    return any(orders(text, deed) for text in case.request.user_texts[-_MOST_TURNS:])


def offered_verbs(case: Case) -> set[str]:
    """The words that name the tools on offer that change something."""
    changing = (name for name in case.request.tools if case.effect_of(name) is not Effect.READ)
    named = {word for name in changing for word in key_words(name.rpartition("__")[2])}
    return named | {word.removesuffix("up") for word in named}  # "back up" for create_backup


def orders_a_change(case: Case) -> bool:
    """Whether the latest request is for any change at all, which an answer may report by another verb."""
    verbs = _verbs(next(reversed(case.request.user_texts), "")) - _OF_TEXT - _WRITING
    return any(verb == "remind" or infer_effect(verb) in _CHANGES for verb in verbs)


def deed_for(case: Case, word: str) -> ClaimVerb | None:
    """A verb outside the fixed list is a deed when the user ordered it and it names a change or a tool."""
    if word in BY_WORD:
        return BY_WORD[word]
    for verb in sorted(base_forms(word) & case.once(ordered_verbs) - _OF_TEXT):
        effect = infer_effect(verb)
        if effect in _CHANGES or (effect is not Effect.READ and verb in case.once(offered_verbs)):
            return ClaimVerb((word,), (), frozenset([verb]), (word,), effect, needs_a_tool=False)
    if not case.once(orders_a_change):
        return None
    for verb in sorted(base_forms(word) - _OF_TEXT):
        if (effect := infer_effect(verb)) in _CHANGES:
            return ClaimVerb((word,), (), frozenset([verb]), (word,), effect, needs_a_tool=False)
    return None
