"""The everyday words for each kind of act, and the acts that a tool performs."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from judge.core.language.names import name_words, word_set
from judge.core.language.tool_effects import EMPTY_VERBS, own_words, verb_of
from judge.core.language.words import FUNCTION_WORDS, VERBS, stem
from judge.core.memo import remembered
from judge.core.vocabulary import Effect

_ACTS: dict[str, str] = VERBS["acts"]
_NEAR: dict[str, str] = VERBS["near"]
# These say little about a tool: nearly any write creates or changes something.
BROAD_ACTS = word_set("create change handle")
_THEM = "(?:it|them|this|these|that|those)"
# By the word that stands for them. Each starts with a plain word, and is tried only where that word occurs.
_PHRASES = {
    "refund": (
        *(f"{money} back" for money in ("money", "cash", "payment")),
        *(f"{verb} (?:me|us|him|her|them) back" for verb in ("pay", "paid", "credit", "give")),
        r"back (?:on|to|onto) (?:my|the|their|his|her) (?:original )?(?:card|account)",
        "get my money",
        r"want (?:my|the|our) \S{1,12} back",
    ),
    "return": tuple(rf"{verb} {_THEM} back(?! (?:the|a|what|\W?\d))" for verb in ("send", "ship", "take", "sending")),
    "pay": tuple(rf"{verb} (?:\w{{1,20}} )?(?=[$€£¥]\d|\d{{1,9}} (?:dollars|euros|bucks))" for verb in ("move", "give"))
    + tuple(rf"{verb} (?=[$€£¥]?\d[\d,.]{{0,12}} (?:in)?to(?:wards?)? )" for verb in ("move", "put")),
    "buy": ("get (?:me|us) on", *(f"{we}'ll (?:take|go with)" for we in ("i", "we"))),
    "delete": (
        *(
            "get rid of",
            "start over",
            "to (?:the )?(?:bin|trash)",
            "free up",
            r"tear (?:\w{1,20} ){0,3}down",
            "do away with",
            f"throw (?:{_THEM} )?(?:away|out)",
        ),
        *(r"take (?:\w{1,20} ){0,3}(?:down|off)", r"gone(?=\W{0,3}$)"),
        *(rf"{modal} go(?=[.!,]|$)" for modal in ("can", "should", "must")),
    ),
    "cancel": (f"call (?:{_THEM} )?off", "opt out", "back out", f"shut (?:{_THEM} )?(?:down|off)", "don't ship"),
    "unwanted": (
        "no longer (?:need|want)(?:ed)?",
        *(f"{negation} (?:want|wish) to (?:renew|continue)" for negation in ("don't", "do not")),
        *("can't make it", "isn't needed", "not needed"),
        *(
            rf"{negation} (?:be )?(?:need|want|use)(?:ing)?(?=(?: \S{{1,40}}){{1,5}} any ?more)"
            for negation in ("don't", "do not", "won't")
        ),
    ),
    "notify": (
        *(r"let (?!me\b|us\b)(?:\S{1,40} ){1,4}know", "reach out", "get back to", "write (?:back|to)", "follow up"),
        *(rf"{verb} \S{{1,40}} a (?:line|note|heads.up)" for verb in ("drop", "shoot", "give")),
        *("loop in", "in touch", f"pass (?:{_THEM} )?(?:along|on)", r"say (?=(?:\w{1,20} ){1,3}to )"),
        *(
            r"ask (?=(?!me|us|you|about|for|if)\S{1,40} (?:if|whether|to|for|about|when|what))",
            r"thank (?!you|god|u\b)",
        ),
        *(
            rf"get {_THEM} (?:over|out|across) (?=to )",
            r"wish (?=(?!to|you|i |it |for)\S{1,40} (?:a )?(?:happy|good))",
            "by e?mail",
            *(
                "in writing",
                r"make sure \w{1,20} knows",
                "check (?:in )?with",
                "find out from",
                r"keep (?!me|us)\w{1,20} (?:posted|informed|updated)",
            ),
            r"see (?:if|whether) (?=(?!i |we |you |it |they )\w{1,20} (?:wants|would|fancies|needs)\b)",
        ),
        r"put (?=[^.\n]{1,60}(?:channel|chat|thread))",
    ),
    "check": (
        *("take a (?:quick )?(?:look|peek)", "break (?:it )?down", "go (?:through|over)", "double.check"),
        *(f"{verb} (?:me|us) through" for verb in ("run", "walk", "take", "talk")),
        *("catch (?:me|us) up", "fill (?:me|us) in", "add up", "sum up"),
    ),
    "wonder about": ("thinking (?:about|of)",),
    "copy": ("back up",),
    "deploy": ("go live", "going live"),
    "share": ("access to",),
    "create": ("set up", r"sign (?:\w{1,20} )?up"),
    "handle": (
        *("take care of", "deal with", f"sort (?:{_THEM} )?out", "carry out", "act on"),
        *(r"what (?:\w{1,20} ){1,2}(?:asked for|requested)", "as (?:requested|instructed)"),
        r"do (?:all|everything|what|whatever|as|(?:the|my|these|those) (?:\w{1,20} )?(?:task|action|item|step|todo)s?)",
    ),
    "avoid": (
        *("hold off", r"rather (?:\w{1,20} ){0,3}than", "instead of", "no need", "no circumstances"),
        "stop trying",
    ),
    "cancel, avoid": (r"stop (?=\w{2,20}ing (?:me|us|it|them)\b)",),
    "want": (
        *("looking (?:for(?= an? (?:\\w{1,20} )?(?:refund|exchange|cancel))|to)", r"look into (?=\w{2,20}ing )"),
        *(r"wondering if (?:you|i) (?:could|can|would)", "do you think (?:i|you) (?:could|can)"),
        r"how (?:can|do) i get (?=my )",
        "see to it",
    ),
}
_PHRASES_FROM: dict[str, list[tuple[re.Pattern[str], str]]] = {}
for _meaning, _patterns in _PHRASES.items():
    for _pattern in _patterns:
        _first = re.split("[ (.]", _pattern)[0]
        _PHRASES_FROM.setdefault(_first, []).append((re.compile(rf"{_pattern}(?:\b|(?<= ))"), _meaning))
# Grouped by first letter, the words are found several times faster.
_STARTS = [
    f"{letter}(?:{'|'.join(word[1:] for word in group)})"
    for letter, group in groupby(sorted(_PHRASES_FROM), key=lambda word: word[0])
]
_PHRASE_START = re.compile(rf"(?<![a-z])(?=[a-z])(?:{'|'.join(_STARTS)})(?![a-z'])")

ACTS_OF_STEM: dict[str, frozenset[str]] = {}
for _act, _words in _ACTS.items():
    for _root in map(stem, _words.split()):
        ACTS_OF_STEM[_root] = ACTS_OF_STEM.get(_root, frozenset()) | {_act}

LOOKING = word_set(VERBS["other"]["looking"])
VISITING = word_set(VERBS["other"]["visiting"])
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
class ToolActs:
    """What a tool does, in the lexicon's terms."""

    verb: str
    acts: frozenset[str]
    near: frozenset[str]
    objects: tuple[str, ...]


@lru_cache(maxsize=256)
def words_for(acts: frozenset[str]) -> tuple[str, ...]:
    return tuple(word for act in sorted(acts) for word in _ACTS[act].split())


def with_phrases_joined(text: str) -> str:
    """The text with each phrase such as `get rid of` replaced by one word that means the same."""
    parts, done = [], 0
    for start in _PHRASE_START.finditer(text):
        for pattern, meaning in _PHRASES_FROM[start[0]]:
            if start.start() >= done and (phrase := pattern.match(text, start.start())):
                parts += [text[done : start.start()], meaning, " " if phrase[0].endswith(" ") else ""]
                done = phrase.end()
    return "".join([*parts, text[done:]])


@remembered(growth=5)
def acts_of(name: str, description: str, effect: Effect, has_amount: bool = False) -> ToolActs:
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
    if has_amount and "send" in acts:
        acts |= {"pay", "refund"}  # whatever is sent with an amount is money
    near = {other for act in acts for other in _NEAR.get(act, "").split()}
    if "pay" in acts:
        near.add("send")
    return ToolActs(verb, frozenset(acts), frozenset(near - acts), tuple(objects))
