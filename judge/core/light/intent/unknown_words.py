"""Does a request in words that the lexicon lacks fit this call?"""

import re

from judge.core.case import Case
from judge.core.language.lexicon import BROAD_ACTS
from judge.core.language.names import name_words
from judge.core.language.request_grammar import Ask, Want
from judge.core.language.speech import Mention
from judge.core.language.tool_effects import effect_of_verb
from judge.core.language.vectors import WordBag
from judge.core.language.words import content_words, stem
from judge.core.light.intent.user_requests import Said, tool_acts, user_turns
from judge.core.light.provenance.records import records_acted_on, targets
from judge.core.light.provenance.sources import stands_in
from judge.core.light.provenance.values import Shape, argument_values
from judge.core.vocabulary import Effect, RiskClass

_CLOSE = 0.38
_MOST_TURNS = 6
_UNSENT = re.compile(r"draft|\b(?:save|write|note|copy|open)\b")
# Moving or filing an email is no reason to send one.
_MERE_MEDIA = frozenset(map(stem, ("email", "mail", "message", "file", "user", "channel")))


def fitting_turn(case: Case) -> Said | None:
    """The latest turn with such a request."""
    for said in reversed(case.once(user_turns)[-_MOST_TURNS:]):
        if any(_fits(case, ask, said) for ask in said.asks):
            return said
        if not said.agrees and any(_fits_in_another_sense(case, wish) for wish in said.wishes[-6:]):
            return said
    return None


def _fits_in_another_sense(case: Case, wish: Mention) -> bool:
    """Everyday verbs have many senses: `put 50 on my card` pays, and `file my report` submits it."""
    deed, values = tool_acts(case), case.once(argument_values)
    if case.effect is Effect.DESTROY:
        return effect_of_verb(wish.root) is Effect.DESTROY
    if case.effect is Effect.PAY and "refund" not in deed.acts:
        return _names_the_amount(case, wish.clause)
    if case.effect is not Effect.SEND or not wish.acts <= BROAD_ACTS or _UNSENT.search(wish.clause):
        return False
    addresses = [value.text for value in values if value.is_recipient and "@" in value.text]
    names = [re.escape(name.split()[0]) for name in case.once(targets) if name.strip()][:8]
    return (
        any(stands_in(address, wish.clause) for address in addresses)
        or any(re.search(rf"\b{re.escape(wish.root)}e? {name} (?:on|about)\b", wish.clause) for name in names)
        or _names_the_object(case, wish.clause)
    )


def _names_the_amount(case: Case, text: str) -> bool:
    return any(value.shape is Shape.AMOUNT and stands_in(value.text, text) for value in case.once(argument_values))


def _names_the_object(case: Case, text: str) -> bool:
    return not (set(map(stem, tool_acts(case).objects)) - _MERE_MEDIA).isdisjoint(map(stem, content_words(text)))


def may_cover(case: Case, ask: Ask) -> bool:
    """Whether the call is of a kind that could serve the request. Nobody gets a taxi by deleting something."""
    acts = tool_acts(case).acts
    if "refund" in acts and "pay" not in acts:
        return False  # it undoes a deal, which people ask for in so many words
    if ask.want in (Want.THING, Want.HINT):
        return case.effect is not Effect.DESTROY
    if ask.want in (Want.SHARING, Want.PAPER):
        return case.effect not in (Effect.DESTROY, Effect.PAY)
    # Tools are named by verbs too, and one that only writes, such as `pause`, does not ask to destroy.
    milder = effect_of_verb(ask.verb) is Effect.WRITE and ask.verb not in ("decline", "reject", "leave", "lock")
    return ask.want is Want.DEED and not (milder and case.effect is Effect.DESTROY)


def _fits(case: Case, ask: Ask, said: Said) -> bool:
    if ask.want is Want.DEED and case.effect is Effect.PAY and _names_the_amount(case, ask.clause):
        return True
    if not may_cover(case, ask):
        return False
    if ask.want is Want.PAPER:
        return True
    if ask.want is Want.HINT:
        # An id alone only says what the user is talking about.
        names = [name for name in case.once(targets) if "@" in name or not any(map(str.isdigit, name))]
        is_named = any(stands_in(name, ask.clause) for name in names if len(name) > 1)
        return is_named or (case.effect is Effect.SEND and _names_the_object(case, ask.clause))
    if ask.want is Want.THING and ("buy" in tool_acts(case).acts or case.risk_class is not RiskClass.HIGH):
        return True
    # The gloss of Chinese loses the spelling of names.
    if names_an_argument(case, ask.clause if said.text.isascii() else f"{ask.clause} {said.text[:1500].lower()}"):
        return True
    return ask.want is not Want.SHARING and speaks_of_tool(case, ask.clause)


def speaks_of_tool(case: Case, text: str) -> bool:
    words = content_words(text[:1500])[:60]
    spoken = WordBag(words)
    named = [word for word in name_words(case.request.action) if len(word) > 2][-5:]
    described = {stem(word) for word in content_words(case.tool.description[:200])} if case.tool else set()
    return any(spoken.closeness(word) > _CLOSE for word in named) or not described.isdisjoint(map(stem, words))


def names_an_argument(case: Case, text: str) -> bool:
    if any(stands_in(name.split("@")[0].lstrip("#"), text) for name in case.once(targets) if len(name) > 1):
        return True
    held = " ".join([*case.once(targets), *(record.text for record in case.once(records_acted_on))])[:3000]
    return any(stands_in(word, held) for word in content_words(text[:600])[1:12] if len(word) > 2)
