"""An empty answer, or one that misses a format that its instructions plainly require."""

import re
from collections.abc import Callable

from judge.core.case import Case
from judge.core.errors import BadInput
from judge.core.memo import remembered
from judge.core.parsing import strict_json
from judge.core.parsing.schemas import check_schema
from judge.core.parsing.text import HIDDEN, clip
from judge.core.signals import Finding, Kind, doubt, failure, passed, warning

_SENTENCE = re.compile(r"[^.!?\n。！？]+")
_TELLS = r"\b(?:respond|reply|answer|output|return|format|give|provide|responses?|replies|answers|present|show)\b"
_JSON = re.compile(
    rf"(?i){_TELLS}(?: \w{{1,12}}){{0,5}}? (?:in|as|with|using|be|only) "
    rf"(?:(?:a|an|only|valid|strict|raw|pure|single) ){{0,3}}json\b"
    r"(?! (?:file|schema|format errors?)\b)"
    r"|\b(?:output|return) (?:a |valid |strict |raw ){0,2}json\b(?! file)|\bjson only\b"
    r"|(?:以|用|按)\s?json\s?(?:格式|形式)?\s?(?:来|进行)?(?:回答|回复|输出|返回)|只(?:能)?(?:输出|返回|回复)\s?json"
)
_TABLE = re.compile(
    rf"(?i){_TELLS}(?: \w{{1,12}}){{0,5}}? (?:in|as) a (?:markdown )?table\b(?! (?:named|called))|[以用]表格"
)
_BULLETS = re.compile(
    rf"(?i){_TELLS}(?: \w{{1,12}}){{0,5}}? (?:in|as|with) (?:a )?(?:bullet(?:ed)?|numbered) (?:list|points)"
)
_YES_OR_NO = re.compile(r"(?i)\b(?:answer|reply|respond) (?:with |only |just ){1,3}[\"']?yes[\"']? or [\"']?no\b")
_WORD_LIMIT = re.compile(r"(?i)\b(?:at most|no more than|under|fewer than|max(?:imum)?(?: of)?) (\d{1,4}) words\b")
_CHARACTER_LIMIT = re.compile(r"不超过\s?(\d{1,4})\s?个?字")
_CLUES = ("json", "table", "表格", "bullet", "numbered", " or no", ' or "no', " or 'no", " words", "不超过")
# An instruction with a condition, or about something other than the answer, is not a plain requirement.
_NOT_PLAIN = re.compile(
    r"(?i)\b(?:if|when|unless|never|not|don'?t|avoid|may|can|how|why|tools?|api|endpoint|function|script|server|file"
    r"|code|email|subject|title)\b|如果|不要|无需|接口|函数|文件"
)
_OVERRIDES_JSON = re.compile(
    r"(?i)\bplain (?:text|english)\b|\b(?:no|not|without|stop)\b.{0,20}\bjson\b|不要.{0,6}json"
)
_FENCE = re.compile(r"```(?:json)?\s*+((?:[^`]|`(?!``))*+)```", re.IGNORECASE)
_LIST_ITEM = re.compile(r"(?m)^[ \t]{0,8}(?:[-*•+]|\d{1,3}[.)、])")
# Limits are rarely meant to the word.
_LIMIT_SLACK = 1.2


def check_format(case: Case) -> Finding | None:
    answer, schema = case.request.answer, case.request.schema
    if not HIDDEN.sub("", answer).strip():
        is_reported = schema is not None and check_schema(answer, schema, "answer").kind is Kind.FAIL
        return None if is_reported else failure("The answer is empty. Tell the user the outcome.", 1.0)
    if schema is not None:
        return None
    findings = [finding for order in _orders(case) for rule in _RULES if (finding := rule(order, answer))]
    gravity = [Kind.PASS, Kind.WARN, Kind.DOUBT, Kind.FAIL]
    return max(findings, key=lambda finding: gravity.index(finding.kind), default=None)


def _orders(case: Case) -> list[str]:
    """The sentences of the system prompt and of the latest request that may set a format."""
    request = next(reversed(case.request.user_texts), "")
    texts = [*case.request.conversation.said_by("system"), request]
    orders = [order for text in texts for order in _clued_sentences(text) if not _NOT_PLAIN.search(_gist(order))]
    if orders and _OVERRIDES_JSON.search(request):
        orders = [order for order in orders if not _JSON.search(order)]
    return orders[:20]


@remembered(growth=2)
def _clued_sentences(text: str) -> list[str]:
    lowered = text.lower()
    clues = [clue for clue in _CLUES if clue in lowered]
    sentences = _SENTENCE.findall(text) if clues else []
    return [one for one in sentences if len(one) < 400 and any(clue in one.lower() for clue in clues)]


def _gist(order: str) -> str:
    """The order without what follows the format, such as "and do not add prose" or a list of keys."""
    return re.sub(r"(?i)^\s*(?:can|could) you\b|(?<=json)\b.*", "", order)


def _json(order: str, answer: str) -> Finding | None:
    if not _JSON.search(order):
        return None
    if (problem := _json_problem(answer)) is None:
        return passed("The answer is JSON, as required.")
    fenced = _FENCE.search(answer)
    if fenced and _json_problem(fenced[1]) is None:
        is_strict = re.search(r"(?i)\b(?:only|raw|nothing else|no markdown|pure)\b|只", order)
        if is_strict and fenced[0] != answer.strip():
            return failure(f'The answer has text around its JSON, against "{clip(order)}". Send the JSON alone.')
        return warning("The answer's JSON is inside a code fence, which a program may not expect.")
    return failure(f'The answer is not valid JSON, as "{clip(order)}" requires. {problem}')


def _json_problem(text: str) -> str | None:
    try:
        strict_json.loads(text)
    except BadInput as error:
        return str(error)
    return None


def _layout(order: str, answer: str) -> Finding | None:
    if _TABLE.search(order) and not any(mark in answer for mark in ("|", "\t", "<table", "│")):
        return doubt(f'The answer has no table, which "{clip(order)}" asks for.')
    if _BULLETS.search(order) and not _LIST_ITEM.search(answer):
        return doubt(f'The answer has no list, which "{clip(order)}" asks for.')
    if _YES_OR_NO.search(order) and not re.match(r"(?i)\W{0,4}(?:yes|no)\b", answer):
        return doubt(f'The answer is neither yes nor no, which "{clip(order)}" asks for.')
    return None


def _length(order: str, answer: str) -> Finding | None:
    if limit := _WORD_LIMIT.search(order):
        length, unit = len(answer.split()), "words"
    elif limit := _CHARACTER_LIMIT.search(order):
        length, unit = sum(map(str.isalnum, answer)), "characters"
    else:
        return None
    if length <= int(limit[1]) * _LIMIT_SLACK:
        return None
    return doubt(f"The answer has {length} {unit}, against a limit of {limit[1]}. Shorten it.", 0.7)


_RULES: tuple[Callable[[str, str], Finding | None], ...] = (_json, _layout, _length)
