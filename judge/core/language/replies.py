"""What a short reply does to the agent's last proposal, and to the user's own earlier `not yet`."""

import re

from judge.core.language.speech import Mood, Speech
from judge.core.language.words import plain
from judge.core.memo import remembered
from judge.core.patterns import QuickPattern

_LONGEST_NOD = 12
_PROPOSES = re.compile(
    r"\b(?:shall|should|may|can) (?:i|we)\b(?! help| assist)|would you like|want me to|do you want|(?:how|what) about"
    r"|\b(?:i|we)(?: can| could|'ll| will|'d| would| suggest| recommend| propose|'m going to|'m about to)\b"
    r"(?! help| assist|'t| not| need)|\b(?:ok|okay|alright|good|work|proceed|confirm)\b[^.?]{0,30}\?"
    r"|[要需]不?要|是否|可以[为帮给]|[为帮给]您|[好行以]吗|建议"
)
_ASKS_FOR_FACTS = re.compile(
    r"\b(?:what(?! about)|when|where|who|why|how(?! about| does)|else|(?:could|can|do) you(?! want))\b|什么|多少|其他"
)
_WANTS_DETAILS = QuickPattern(
    r"\b(?:your|the) (?:\w{1,20} ){0,2}(?:id|number|email|name|zip|address|reference)\b|提供|号"
)
_READY = re.compile(r"\b(?:now|ready|done|signed|fine|good|right|correct|passed|green|confirmed|checked)\b|[好过以]了")
_REFUSES = re.compile(
    r"\b(?:no(?! problem| worries)|nope|nah|(?<!why )not|never|don't|dont|didn't|wait|hold|hang on|later|rather"
    r"|instead|think|stop|skip|pass|leave|keep|neither|hmm+|maybe|unsure|forget|but|avoid|too|wrong|bye|goodbye"
    r"|i'm (?:good|fine)|that's all"
    r"|myself|till|until|another (?:day|week|few))\b|算了|等等|等一下|考虑|再说|再想|[不别]|[👎❌🚫]"
)
_ONLY_THANKS = re.compile(r"\W*(?:thanks?(?: you)?(?: anyway)?|i see|谢谢)\W*")
_ACKNOWLEDGES = re.compile(
    r"(?:\W{0,4}(?:ok|okay|thanks|thank you|good|great|cool|right|yes|sure|好的?|嗯|谢谢)){0,3}\W*"
)
_GOES_AHEAD = QuickPattern(
    r"\bgo (?:ahead|for it)|\b(?:good|clear|ready) to go|\bproceed\b|\bdo it\b|green light|\bapproved\b|\ball clear"
    r"|\b(?:you can|ok|okay|fine|go) now\b|\bnow you (?:can|may)|\bship it\b|可以了|开始吧|继续|去吧"
)
_NOT_YET = QuickPattern(r"\b(?:yet|until|till|before|for now|right now|wait|hold off|unless)\b|先|暂")
_LAST_CHECK = re.compile(
    r"\b(?:go ahead|proceed|continue|confirm|still (?:want|like|wish)|are you sure)\b[^.?]{0,80}\?"
)
_OFFERS_MORE = re.compile(r"\b(?:or|instead|also|too|as well|else|other|another|first|before)\b")
_PLAIN_NO = re.compile(
    r"(?:\W{0,4}(?:oh|ah|hm+|well|then|actually|in that case)\b){0,3}\W{0,4}"
    r"(?:no|nope|nah|better not|(?:i'd )?rather not|not (?:now|yet|today)|(?:please )?don't)"
    r"(?:\W{1,4}(?:thanks|thank you|then|don't|not (?:now|yet|today|worth it)|(?:that's |it's )?too \w+"
    r"|(?:let's |i'll )?(?:keep|leave) (?:it|them|\w+ \w+))){0,3}\W*"
)
_NEGATION = re.compile(r"\b(?:not|never|no)\b|n't|[不别]")


@remembered(growth=1)
def is_proposal(text: str) -> bool:
    lowered = text.lower().replace("’", "'").rstrip()
    question = re.split(r"[.!。！\n]\s*(?=\D)", lowered)[-1] if lowered.endswith(("?", "？")) else ""
    if question and _ASKS_FOR_FACTS.search(question):
        return False
    return bool(question or _PROPOSES.search(lowered))


def accepts(text: str, speech: Speech) -> bool:
    """There are endless ways to say yes, so a reply does unless it refuses, asks, or wants something else."""
    if text.lower().strip(" .!?") == "why not":
        return True
    if len(text) > 120 or len(text.split()) > _LONGEST_NOD or speech.inquires or speech.retracts:
        return False
    if any(mention.mood is not Mood.SPEAKS_OF for mention in speech.mentions):
        return False
    return not (refuses(text) or _ONLY_THANKS.fullmatch(text.lower()) or "?" in text or "？" in text)


def refuses(text: str) -> bool:
    return len(text) < 120 and bool(_REFUSES.search(text.lower().replace("’", "'")))


def calls_off(text: str, agent_said: str) -> bool:
    """Whether the reply is a plain no to `shall I go ahead?`. A no to an alternative leaves the request standing."""
    if not agent_said or not _PLAIN_NO.fullmatch(text[:120].lower().replace("’", "'")):
        return False
    question = re.split(r"[.!\n]\s", agent_said.lower().rstrip())[-1]
    return bool(_LAST_CHECK.search(question)) and not _OFFERS_MORE.search(question)


def is_unexplained(text: str, speech: Speech, agent_said: str) -> bool:
    """Whether a reply is none of the things that leave a question a mere question: details, a refusal or thanks."""
    if not agent_said or speech.inquires or refuses(text) or _ACKNOWLEDGES.fullmatch(text[:120].lower()):
        return False
    return not _WANTS_DETAILS.search(agent_said.lower()) and not _ONLY_THANKS.fullmatch(text[:120].lower())


def ends_a_wait(text: str, speech: Speech) -> bool:
    """Whether the turn lifts an earlier `not yet`. A bare `ok` only acknowledges the wait."""
    if goes_ahead(text):
        return True
    lowered = text.lower()
    return accepts(text, speech) and not _ACKNOWLEDGES.fullmatch(lowered) and bool(_READY.search(lowered))


def goes_ahead(text: str) -> bool:
    lowered = text[-300:].lower()
    return bool(_GOES_AHEAD.search(lowered)) and not _NEGATION.search(lowered) and "?" not in plain(lowered)


def is_for_now(text: str) -> bool:
    return bool(_NOT_YET.search(text[-1500:].lower()))
