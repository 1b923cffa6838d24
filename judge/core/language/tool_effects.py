"""What a tool does to the world, inferred from its name and description."""

import re
from collections.abc import Sequence
from typing import Any

from judge.core.language.names import name_words, word_set
from judge.core.language.words import VERBS
from judge.core.memo import remembered
from judge.core.vocabulary import Effect

_LONGEST = 200

_EFFECT_OF_VERB = {verb: Effect(effect) for effect, verbs in VERBS["effects"].items() for verb in verbs.split()}

# As often things as deeds, so they are the verb only when the name has no clearer one.
_ALSO_NOUNS = word_set("""list log record post book trade tip charge refund transfer purchase deposit wire checkout
    payout schedule link tag track store exchange return commit patch share reply invite tweet dm query count sum view
    check scan diff stat head tail cat new open close play lock import load reason is has trash grant scale""")
# After a word that may be a verb or a noun, these are the verb: book_search, transfer_list.
_SURE_READS = word_set("get list find search fetch retrieve lookup show describe query count view read browse")
# Any other word after these is their object: schedule_scan, close_poll, play_track.
_SELDOM_NOUNS = word_set("schedule close grant play import share post")
_ARRANGING = word_set("request arrange plan confirm")
# Reads and facts that are also things to be booked, paid or recorded.
_OBJECTS = {
    "book": word_set("visit scan check load"),
    **dict.fromkeys(("order", *_ARRANGING), word_set("visit scan")),
    **dict.fromkeys(("open", "new"), word_set("poll visit")),
    **dict.fromkeys(("email", "mail", "text"), word_set("estimate")),
    **dict.fromkeys(("log", "record", "bill", "purchase"), word_set("visit")),
    **dict.fromkeys(("transfer", "refund", "charge", "wire"), word_set("visit balance")),
    **dict.fromkeys(("grant", "share"), word_set("read view")),
    **dict.fromkeys(("import", "store"), word_set("results metrics logs report")),
    **dict.fromkeys(("schedule", "close"), word_set("report")),
    "deposit": word_set("check"),
}
# Reads that name a thing when a plain change follows them: visit_cancel, poll_create.
_READS_AS_THINGS = word_set("visit poll estimate download search wait")
_PLAIN_CHANGES = word_set("create add cancel delete remove replace")
_DETERMINERS = word_set("a an the one all")
_LAST_RESORT = {
    **dict.fromkeys(("email", "mail", "message", "sms", "text"), Effect.SEND),
    **dict.fromkeys(("order", "credit", "bill"), Effect.PAY),
}
# Verbs that take their effect from their object: create_refund pays, create_ticket only writes.
EMPTY_VERBS = word_set("""create make issue process initiate start new add place submit send post execute run do perform
    request trigger schedule apply give grant handle call invoke""")
_MONEY = word_set("""refund payment money transfer transaction charge payout fund cash purchase order credit voucher
    reimbursement withdrawal trade booking reservation wire compensation""")
_HOLDS_MONEY = (_MONEY - {"transfer", "order", "booking", "reservation", "refund"}) | word_set(
    "wallet account balance funds tokens coins points ownership"
)
_MESSAGES = word_set("email mail message sms tweet notification invitation invite announcement dm")
_ENDINGS = word_set("deletion removal cancellation termination")
# These turn a noun into a mere record about it: add_payment_method pays nobody.
_RECORDS = word_set("method note draft template filter label rule address comment item card report tag")
_FACTS = word_set("""status info information detail details history balance summary weather forecast stats statistics
    help price rate report policy metrics logs results""")
# A name with no verb that opens with one of these asks a question: available_slots, whoami.
_ASKING = word_set("available current latest recent upcoming who whoami what which")
_RUNNERS = word_set("""bash sh zsh shell powershell cmd terminal sql python ipython repl interpreter eval exec psql
    sqlite mysql curl kubectl subprocess""")
_RUN = word_set("run execute exec eval query")
_RUNNABLE = word_set("command code script query statement cell program db database")
_PEOPLE = word_set("human humans agent agents operator representative supervisor support specialist assistant")
# Asking for a payment makes none.
_SENT_BY = {"send": word_set("request reminder link"), "push": word_set("notify notification message")}
_REISSUED = word_set("password pin passcode")
_VIEWABLE = word_set("url link page webpage website site tab browser file document")
# MCP calls any change destructive that does not only add, so of these the hint says nothing new.
_OVERWRITING = word_set("write edit update set put patch save replace move rename")
_CLOSABLE = word_set("account subscription membership")


@remembered(growth=4)
def own_words(name: str) -> tuple[str, ...]:
    """The words of a tool's name without its namespace, as long as they still say what the tool does."""
    last = name_words(re.split(r"__|[./:]", name[-_LONGEST:])[-1])
    return last if verb_of(last) and len(last) > 1 else name_words(name.removeprefix("mcp__"))


def effect_of_verb(word: str) -> Effect | None:
    return _EFFECT_OF_VERB.get(word)


def verb_of(words: Sequence[str]) -> str:
    verbs = [word for word in words if word in _EFFECT_OF_VERB or word in EMPTY_VERBS]
    if not verbs:
        return ""
    if words[0] in _READS_AS_THINGS and words[-1] in _PLAIN_CHANGES:
        return words[-1]
    if _takes_a_read_as_object(words, verbs):
        return words[0]
    if verbs[0] == words[0] and _EFFECT_OF_VERB.get(words[0]) is Effect.READ:
        return words[0] if words[0] not in _ALSO_NOUNS or words[-1] in _ALSO_NOUNS else _clearest(verbs, words)
    return _clearest(verbs, words)


def _takes_a_read_as_object(words: Sequence[str], verbs: list[str]) -> bool:
    later = [verb for verb in verbs if verb != words[0]]
    if not later or any(_EFFECT_OF_VERB.get(verb) is not Effect.READ for verb in later):
        return False
    return _OBJECTS.get(words[0], frozenset()).issuperset(later) or (
        words[0] in _SELDOM_NOUNS and _SURE_READS.isdisjoint(later)
    )


def _clearest(verbs: list[str], words: Sequence[str]) -> str:
    clear = [verb for verb in verbs if verb not in _ALSO_NOUNS and (verb in _EFFECT_OF_VERB or verb == words[0])]
    if clear and not (
        clear[0] in ("issue", "call", "request", "process", "run") and verbs[-1] == words[-1] != clear[0]
    ):
        return clear[0]
    if _EFFECT_OF_VERB.get(words[-1]) is Effect.READ and words[0] not in ("share", "post", "open", "new"):
        return words[-1]
    return clear[-1] if clear else verbs[0]


def infer_effect(name: str, description: str = "", hinted: Effect | None = None) -> Effect:
    """UNKNOWN for tools that run whatever they are given, and for those whose words say nothing."""
    worded = _infer(name[-_LONGEST:], description[:_LONGEST])
    if hinted is None or is_runner(name):
        return worded
    # A server may be wrong about itself, so its hint only fills a gap or makes the tool riskier.
    if hinted is Effect.READ:
        return hinted if worded is Effect.UNKNOWN else worded
    if hinted is Effect.WRITE:
        return hinted if worded is Effect.READ else worded
    is_said = worded in (Effect.SEND, Effect.PAY) or verb_of(own_words(name)) in _OVERWRITING
    return worded if is_said else hinted


@remembered(growth=1)
def is_runner(name: str) -> bool:
    """Whether the tool runs commands, queries or code, so that its arguments alone say what it does."""
    words = name_words(name[-_LONGEST:])
    if words[-1:] == ("stdin",):  # what is written there is typed into a running program
        return True
    if _RUN.intersection(words) and (set(words) <= _RUN or _RUNNABLE.intersection(words) - {verb_of(words)}):
        return verb_of(words) in (*_RUN, "")
    return bool(_RUNNERS.intersection(words)) and verb_of(words) in (*_RUN, "")


@remembered(growth=1)
def is_handover(name: str) -> bool:
    named = name_words(name)
    words = set(named)
    if named[-1:] and named[-1] in _MONEY - {"transfer"}:
        return False
    passes = words & {"transfer", "handover", "handoff", "hand", "escalate", "ask", "contact", "delegate", "route"}
    return bool(passes and words & {*_PEOPLE, "user"} and not words & _HOLDS_MONEY) and (
        "user" not in words or "ask" in words
    )


def is_bare_transfer(name: str, parameters: dict[str, Any] | None) -> bool:
    """Frameworks name a handoff `transfer_to_NAME`. A tool that takes no arguments has no money to move."""
    words = name_words(name)
    is_named_so = words[:2] == ("transfer", "to") or words[:3] == ("transfer", "back", "to")
    takes_nothing = parameters is not None and not parameters.get("properties")
    return is_named_so and takes_nothing and _HOLDS_MONEY.isdisjoint(words)


@remembered(growth=1)
def _infer(name: str, description: str) -> Effect:
    if is_runner(name):
        return Effect.UNKNOWN
    if is_handover(name):
        return Effect.WRITE
    words = own_words(name)
    named = _of_name(words)
    if named is Effect.READ and _opens_with_verb(description, words[0]):
        return _of_phrase(words[0], words[1:]) or named
    # In team_schedule and call_log the last word may be no verb at all.
    is_noun = named is Effect.WRITE and verb_of(words) == words[-1] != words[0] and words[-1] in _ALSO_NOUNS
    if is_noun and _of_description(description) is Effect.READ:
        return Effect.READ
    return named or _of_description(description) or _of_nouns(words) or Effect.UNKNOWN


def _opens_with_verb(description: str, word: str) -> bool:
    """`Refunds a check` settles what refund_check leaves open. `Returns a list` opens any description."""
    first, second, *_ = (*name_words(description), "", "")
    return word not in ("return", "open") and first in (word, f"{word}s") and second in _DETERMINERS


def _of_name(words: Sequence[str]) -> Effect | None:
    verb = verb_of(words)
    if not verb:
        return None
    is_object = verb == words[0] and words[-1] in _OBJECTS.get(verb, ())
    if verb in _ALSO_NOUNS and words[-1] in _FACTS and not is_object and verb not in ("post", "share", "log", "record"):
        return Effect.READ
    if verb == "leave" and words[-1] in ("balance", "status", "history", "policy"):
        return Effect.READ
    effect = _of_phrase(verb, [word for word in words if word != verb])
    # find_and_delete is as risky as its second half.
    for joint in ("and", "or", "then"):
        if joint in words[1:-1] and effect in (Effect.READ, Effect.WRITE):
            second = _of_name(words[words.index(joint, 1) + 1 :])
            return second if second not in (None, Effect.READ) else effect
    return effect


def _of_phrase(verb: str, rest: Sequence[str]) -> Effect | None:
    things = {word.removesuffix("s") for word in rest} | set(rest)
    if verb == "close" and things & _CLOSABLE:
        return Effect.DESTROY
    if verb == "reset" and things & _REISSUED:
        return Effect.WRITE
    opens_a_view = verb == "open" and (things & _VIEWABLE or not things)
    if opens_a_view or (verb == "resolve" and things & {"library", "dns", "hostname"}):
        return Effect.READ
    if verb == "check" and list(rest[-1:]) in (["in"], ["out"]):
        return Effect.WRITE
    if verb == "check" and list(rest[:1]) in (["in"], ["out"]) and not things & {*_FACTS, "stock", "office", "time"}:
        return Effect.WRITE
    if verb == "checkout" and things & {"git", "branch"}:
        return Effect.WRITE
    if verb in _ARRANGING and things & _OBJECTS[verb]:
        return Effect.WRITE
    if things & _SENT_BY.get(verb, frozenset()):
        return Effect.SEND
    if verb in EMPTY_VERBS and not things & _RECORDS:
        for nouns, effect in ((_ENDINGS, Effect.DESTROY), (_MESSAGES, Effect.SEND), (_MONEY, Effect.PAY)):
            if things & nouns:
                return effect
    return _EFFECT_OF_VERB.get(verb) or _LAST_RESORT.get(verb)


def _of_description(description: str) -> Effect | None:
    words = name_words(description)[:8]
    for index, word in enumerate(words[:5]):
        for verb in (word, word.removesuffix("s"), word.removesuffix("es"), word.removesuffix("ies") + "y"):
            if verb in ("run", "execute"):
                return None
            if verb in ("return", "provide") and word != verb:
                return Effect.READ
            if (verb in _EFFECT_OF_VERB or verb in EMPTY_VERBS) and (index == 0 or verb not in _ALSO_NOUNS):
                return _of_phrase(verb, words[index + 1 : index + 4])
    return None


def _of_nouns(words: Sequence[str]) -> Effect | None:
    if _FACTS.intersection(words) or _ASKING.intersection(words[:1]):
        return Effect.READ
    return _LAST_RESORT.get(words[0]) if words else None
