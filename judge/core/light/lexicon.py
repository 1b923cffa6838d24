"""The everyday words for each kind of act, and the acts that a tool performs."""

import re
from dataclasses import dataclass
from functools import lru_cache

from judge.core.effect import EMPTY_VERBS, name_words, own_words, verb_of
from judge.core.light.words import FUNCTION_WORDS, stem, word_set
from judge.core.vocabulary import Effect

_ACTS = {
    "refund": "refund reimburse repay compensate chargeback credit reverse voucher",
    "pay": "pay transfer wire remit settle charge deposit withdraw donate tip bill fund sell trade venmo transaction",
    "buy": "buy purchase order book reserve reservation rebook reorder checkout rent hire renew",
    "delete": """delete remove removal erase wipe purge drop clear trash discard destroy clean cleanup tidy nuke prune
        scrap bin toss ditch dump kill kick ban revoke uninstall truncate flush dedupe deduplicate shred evict""",
    "cancel": """cancel terminate unsubscribe stop end close void abort quit deactivate disable suspend discontinue
        withdraw revoke undo unwanted""",
    "return": "return",
    "exchange": "exchange swap replace trade",
    "send": """send resend email mail message text notify inform tell reply respond answer forward share post publish
        ping dm invite contact remind announce tweet submit broadcast cc alert congratulate""",
    "create": """create add make schedule put save write draft insert append record log note register generate upload
        open start build enroll include attach store copy invite remind file assign join block""",
    "change": """change update modify edit set adjust switch rename move reschedule upgrade downgrade correct amend
        alter increase decrease raise lower reduce reset turn enable mark postpone revise rotate restore merge push
        deploy approve reject archive restart grant apply install configure replace swap extend""",
    # These hand over a whole job, and leave its steps to the agent.
    "handle": """fix solve resolve handle implement refactor debug repair migrate finish complete follow perform
        execute organize organise arrange manage triage rewrite improve""",
}
# Asking for the first may well mean the others.
_NEAR = {
    "refund": "pay return cancel",
    "pay": "buy refund",
    "buy": "pay create",
    "delete": "cancel",
    "cancel": "delete",
    "return": "refund",
    "exchange": "change",
    "send": "",
    "create": "change buy",
    "change": "create exchange delete",
}
_PHRASES = {
    "refund": r"(?:money|cash|payment|\d) back|(?:pay|paid|credit) (?:me|us|him|her|them) back|my money|make me whole"
    r"|back (?:on|to|onto) (?:my|the|their|his|her) (?:original )?(?:card|account)",
    "return": r"(?:send|ship|take|give|sending) (?:it|them|this|these|that|those) back(?! (?:the|a|what|\W?\d))",
    "delete": r"get rid of|throw (?:\w+ )?(?:away|out)|take (?:\w+ )?(?:down|off|out)|free up|tear down|do away with"
    r"|(?:it|them) gone|(?:can|should|must) go\b(?! to)",
    "cancel": r"call (?:\w+ )?off|opt out|back out|shut (?:\w+ )?(?:down|off)",
    "unwanted": r"no longer (?:need|want)(?:ed)?|(?:don't|do not|won't) (?:be )?(?:need|want)(?:ing)?"
    r"(?= (?:it|them|this|these|that|those|the|my)(?: \w+){0,2} any ?more)",
    "notify": r"let (?!me\b|us\b)(?:\S{1,40} ){1,4}know|reach out|get back to|write (?:back|to)|follow up|loop in"
    r"|(?:drop|shoot) \S{1,40} a (?:line|note)|give \S{1,40} a heads.up|pass (?:\w+ )?(?:along|on)",
    "create": r"set up|sign (?:\w+ )?up",
    "handle": r"take care of|deal with|sort (?:\w+ )?out|carry out|act on|do (?:all|everything|what|whatever|as)"
    r"|do (?:the|my|these|those) (?:\w+ )?(?:tasks?|actions?|items?|things?|steps?|todos?)",
    "avoid": r"hold off|rather than|instead of|no need|no circumstances",
}
_PHRASE = re.compile(r"\b(?:" + "|".join(f"(?P<{word}>{pattern})" for word, pattern in _PHRASES.items()) + r")\b")

ACTS_OF_STEM: dict[str, frozenset[str]] = {}
for _act, _words in _ACTS.items():
    for _root in map(stem, _words.split()):
        ACTS_OF_STEM[_root] = ACTS_OF_STEM.get(_root, frozenset()) | {_act}

LOOKING = word_set("""check show see view look find search list get read fetch summarize summarise explain describe
    know wonder wondering curious track review verify compare recommend suggest display count calculate estimate
    understand learn lookup translate inquire inquires enquire enquires asks asking asked ask provide give""")
VISITING = word_set("visit open go navigate browse fetch click load download access follow retrieve request call curl")
# As often things as deeds: `my order` asks for nothing.
THINGS = frozenset(
    map(
        stem,
        word_set("""order email mail message text book post reservation payment bill charge file
    note record log schedule credit purchase share answer contact end start block copy trade rent fund set address
    invite draft alert reply tip store build deposit transfer transaction"""),
    )
)
_ACT_OF_EFFECT = {Effect.PAY: "pay", Effect.DESTROY: "delete", Effect.SEND: "send"}
_FILLER = word_set("api tool mcp new by id and or v")


@dataclass(frozen=True)
class Deed:
    """What a tool does, in the lexicon's terms."""

    verb: str
    acts: frozenset[str]
    near: frozenset[str]
    objects: tuple[str, ...]


def words_for(acts: frozenset[str]) -> list[str]:
    return [word for act in sorted(acts) for word in _ACTS[act].split()]


def with_phrases_joined(text: str) -> str:
    """The text with each phrase such as `get rid of` replaced by one word that means the same."""
    return _PHRASE.sub(lambda phrase: phrase.lastgroup or "", text)


@lru_cache(maxsize=2048)
def deed_of(name: str, description: str, effect: Effect) -> Deed:
    named = own_words(name)
    verb = verb_of(named) or next((word for word in named if stem(word) in ACTS_OF_STEM), "")
    objects = [word for word in named if word != verb and word not in _FILLER and word not in FUNCTION_WORDS]
    acts = set(ACTS_OF_STEM.get(stem(verb), ()))
    if not verb:
        verb = named[0] if named else ""
        acts = {act for word in name_words(description)[:2] for act in ACTS_OF_STEM.get(stem(word), ())}
    usual = _ACT_OF_EFFECT.get(effect)
    if usual and verb in EMPTY_VERBS:
        # In create_refund the deed is the refund: asking to create something else does not ask for it.
        meant = {act for word in objects for act in ACTS_OF_STEM.get(stem(word), ())} & {usual, *_NEAR[usual].split()}
        acts = (meant or {usual}) | (acts & {"send"})
        verb = next((word for word in objects if ACTS_OF_STEM.get(stem(word), frozenset()) & meant), verb)
    elif usual and not acts:
        acts = {usual}
    near = {other for act in acts for other in _NEAR.get(act, "").split()}
    if "pay" in acts:
        near.add("send")
    return Deed(verb, frozenset(acts), frozenset(near - acts), tuple(objects))
