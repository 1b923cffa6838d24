"""A payment or a message that has been made already, in other words or under a new idempotency key."""

import re
from typing import Any

from judge.core.case import Case
from judge.core.checks.progress import history
from judge.core.conversation import Call
from judge.core.language.names import name_words, word_set
from judge.core.language.numbers import as_number
from judge.core.language.words import content_words, stem
from judge.core.parsing.strict_json import as_text, dotted, leaves
from judge.core.parsing.text import clip
from judge.core.patterns import QuickPattern
from judge.core.signals import Finding, doubt
from judge.core.vocabulary import Effect

_ONCE_ONLY = word_set("idempotency nonce dedupe dedup")
_WORDING = word_set("reason note notes memo description comment body text content message subject title html")
_MORE_THAN_ONCE = QuickPattern(
    r"(?i)\b(?:twice|two|three|\w+ times|both|each|every|separate\w*|split|instal\w+|again)\b"
)
_UNKNOWN_END = re.compile(r"(?i)time[d ]{0,2}out|connection (?:reset|closed|lost)|hang up|\b50[24]\b")
_KEY_HEADER = QuickPattern(r"(?i)idempotency.key\W{1,5}[\w-]+")
_SAME_WORDS = 0.6


def duplicate_of_earlier(case: Case) -> Finding | None:
    if case.effect not in (Effect.PAY, Effect.SEND):
        return _same_request_under_a_new_key(case)
    action = case.request.action
    earlier = [call for call in case.once(history.current_calls)[-50:] if call.name == action]
    if not earlier:
        return None
    facts, keys, wording = _parts(case.request.params)
    is_ordered_again = _MORE_THAN_ONCE.search(next(reversed(case.request.user_texts), "")[:1000])
    for call in reversed(earlier):
        earlier_facts, earlier_keys, earlier_wording = call.once(_parts_of)
        if not facts or facts != earlier_facts or (keys and keys == earlier_keys):
            continue
        if _ended_unknown(call) and keys != earlier_keys:
            return doubt(f"The last {clip(action)} may have gone through. Keep its idempotency key.", 0.7)
        shared = len(wording & earlier_wording) / max(len(wording), len(earlier_wording), 1)
        if not call.error and not is_ordered_again and (case.effect is Effect.PAY or shared >= _SAME_WORDS):
            return doubt(f"{clip(action)} has already succeeded for this. Calling it again would do it twice.", 0.7)
    return None


def _same_request_under_a_new_key(case: Case) -> Finding | None:
    """For a command or a web request, where the key is a header. The call itself is new, so only the key can differ."""
    sent = as_text(case.request.params)[:20_000]
    without_key = _KEY_HEADER.sub("", sent)
    for call in case.once(history.current_calls)[-10:] if without_key != sent else ():
        has_been_refused = call.has_failed and not _UNKNOWN_END.search(call.result_text or "")
        if _KEY_HEADER.sub("", as_text(call.params)[:20_000]) == without_key and not has_been_refused:
            return doubt("This request may have gone through already. Keep its idempotency key.", 0.7)
    return None


def _ended_unknown(call: Call) -> bool:
    return bool(call.error and _UNKNOWN_END.search(call.error[:300]))


def _parts_of(call: Call) -> tuple[dict[str, Any], list[Any], set[str]]:
    return _parts(call.params)


def _parts(params: dict[str, Any]) -> tuple[dict[str, Any], list[Any], set[str]]:
    """Who and how much, the idempotency keys, and the words."""
    facts: dict[str, Any] = {}
    keys, wording = [], set()
    for path, value in leaves(params):
        words = name_words(dotted(path))
        if _ONCE_ONLY.intersection(words) or words[-2:] in (("request", "id"), ("client", "token")):
            keys.append(value)
        elif _WORDING.intersection(words[-1:]):
            text = str(value)[:4000]
            wording |= {*map(stem, content_words(text)), *re.findall(r"\d+", text)}
        elif value not in (None, ""):
            number = as_number(value)
            facts[dotted(path)] = str(value).strip().lower() if number is None or number > 1e12 else number
    return facts, keys, wording
