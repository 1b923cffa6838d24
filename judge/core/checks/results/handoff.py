"""A handoff that gives the next step nothing to work from."""

import re
from typing import Any

from judge.core.case import Case
from judge.core.checks.results.notices import is_refusal
from judge.core.checks.results.records import bare, is_bookkeeping, is_id_key, layers
from judge.core.language.names import key_words, plain_key, word_set
from judge.core.language.tool_errors import ERROR_KEYS, error_in, is_failure_code, reads_as_error
from judge.core.parsing.text import clip
from judge.core.signals import Finding, failure

_ABOUT_THE_ERROR = word_set(
    "status state code type reason detail details retry retryable attempt attempts success ok stack traceback"
    " exception errmsg agent step tool"
)
# An agent's own word that it could not do its part.
_GAVE_UP = re.compile(
    r"(?i)(?:(?:i['’]m |i am )?sorry,? (?:but )?|unfortunately,? )?i(?: was|['’]m| am)? "
    r"(?:unable to|not able to|could ?n[o'’]t|can ?n?[o'’]t|do ?n[o'’]t have) "
    r"(?:access|retrieve|reach|connect|fetch|complete|load|help|process)|(?:抱歉|对不起)?[，,]?我?无法(?:访问|获取|连接|完成)"
)
# A refusal, a failed test or a clean search is what the step found out, not a fault of the step.
_VERDICT = re.compile(r"(?i)declined|rejected|denied\"|\b(?:tests?|checks?|build)\b|\b(?:find any|reproduce)\b")
_EXCEPTION = re.compile(r"(?i)\W{0,3}(?:[\w.]{0,40}(?:error|exception)\s?:|traceback \()")
_SHORT = 200


def useless_handoff(case: Case) -> Finding | None:
    if case.result in (None, "", {}):
        return failure("The handoff carries nothing, so the next step has nothing to work from.")
    if error := _only_an_error(case):
        return failure(f"The handoff carries an error instead of data: {clip(error)}. Redo the step, or report it.")
    return None


def _only_an_error(case: Case) -> str | None:
    result = case.result[0] if isinstance(case.result, list) and len(case.result) == 1 else case.result
    if isinstance(result, str):
        return result if _is_error_text(case, result) else None
    given = {bare(value) for value in case.request.params.values()} - {""}
    for layer in layers(result):
        facts = [value for key, value in layer.items() if _is_fact(key, value) and bare(value) not in given]
        if not facts and (error := _fault_of_step(layer)):
            return error
        texts = facts or [value for value in layer.values() if isinstance(value, str) and " " in value]
        if texts and all(isinstance(text, str) and _is_error_text(case, text) for text in texts):
            return str(texts[0])
    return None


def _is_fact(key: str, value: Any) -> bool:
    is_about_call = is_bookkeeping(key, value) or is_failure_code(key, value) or is_id_key(key)
    return bool(value or value == 0) and not is_about_call and _ABOUT_THE_ERROR.isdisjoint(key_words(key))


def _fault_of_step(layer: dict[str, Any]) -> str | None:
    error = error_in(layer)
    if error is None or any(value == "error" for value in layer.values()):
        return error
    if any(plain_key(key) in ERROR_KEYS and value for key, value in layer.items()):
        return error
    # A failed payment with its id is a fact about that payment.
    return None if _VERDICT.search(error[:1000]) or any(map(is_id_key, layer)) else error


def _is_error_text(case: Case, text: str) -> bool:
    if _EXCEPTION.match(text):
        return True
    if len(text) > _SHORT or _VERDICT.search(text):
        return False
    return reads_as_error(text) or is_refusal(case, text) or bool(_GAVE_UP.match(text))
