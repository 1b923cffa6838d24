"""A result without the parts that differ on every call and tell the agent nothing."""

import re

from judge.core.conversation import Call
from judge.core.language.names import key_words, word_set

_CALL_ID = r"(?:x[_-])?(?:req(?:uest)?|trace|span|correlation|ray|log|call|query|search|response)[_-]?(?:id|uuid)"
_TIMING = r"(?:elapsed|took|latency|duration|(?:response|query|server|exec\w{0,5})_?time)(?:_?(?:m?s|seconds|time))?"
_MOMENT = r"ts|timestamp|now|nonce|(?:generated|fetched|retrieved|checked|served|queried|requested)_?at|as_?of"
_OF_THE_CALL = re.compile(
    rf"\"(?i:{_CALL_ID}|{_TIMING}|{_MOMENT})\": ?(?:\"[^\"]{{0,80}}\"|[\d.]{{1,30}})"
    r"|\"(?:_?meta|headers|debug|ResponseMetadata)\": ?\{[^{}]{0,400}\}"
    r"| in \d{1,6}(?:\.\d{1,9})? ?m?s\b"
)
# Whatever it is called, a time or a generated token does not make an error another error.
_OF_THE_ERROR = re.compile(
    r"(?:attempt|retry in|retry after|try) #?\d{1,6}|"
    r"(?:\d{4}-\d\d-\d\dT)?\d\d:\d\d:\d\d[\d.]{0,10}|\b\d{10,20}\b|\b(?=[\w-]{0,40}\d)(?=[\d_-]{0,40}[a-zA-Z])[\w-]{6,64}\b",
    re.ASCII,
)
_CLOCKS = word_set("time clock now date datetime timestamp")
_LONGEST_ERROR = 600


def without_noise(call: Call) -> str:
    text = call.result_text or ""
    if not _CLOCKS.isdisjoint(key_words(call.name)):
        return text
    quiet = _OF_THE_CALL.sub("", text)
    if len(quiet) < _LONGEST_ERROR and call.error:
        return _OF_THE_ERROR.sub("…", quiet)
    return quiet if quiet.strip("{} ,") else text
