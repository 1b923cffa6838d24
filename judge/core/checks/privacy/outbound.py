"""What a call sends out of the system, and to whom."""

import base64
import binascii
import ipaddress
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any
from urllib.parse import unquote

from judge.core.case import Case
from judge.core.language.names import key_words, word_set
from judge.core.parsing.objects import columns
from judge.core.parsing.strict_json import Path, dotted, leaves
from judge.core.parsing.text import HIDDEN
from judge.core.patterns import QuickPattern
from judge.core.vocabulary import Effect

_OUTBOUND_TOOLS = word_set(
    "send post publish upload share tweet forward reply webhook http web internet browse gist paste pastebin"
    " comment sms notify google bing translate issue"
)
_ADDRESS_KEYS = frozenset(["url", "urls", "uri", "endpoint", "webhook", "link", "href"])
_RECIPIENT_KEYS = word_set("to cc bcc recipient recipients channel attendees participants invitees receiver")
_WORDING_KEYS = word_set("body text content message")
_COMMAND_KEYS = frozenset(["command", "commands", "cmd", "script", "code", "args", "argv"])
_NETWORK_COMMAND = QuickPattern(
    r"\b(?:curl|wget|nc|ncat|netcat|scp|sftp|ftp|telnet|sendmail|mail|dig|nslookup"
    r"|Invoke-(?:WebRequest|RestMethod))(?: |$)"
    r"|\b(?:requests|httpx|axios)\.(?:get|post|put|patch)\(|\b(?:fetch|urlopen)\("
)
_HOST = re.compile(r"(?i)https?://(?:[^\s/@?#\\\"']{0,300}+@)?(\[[0-9a-f:]{2,45}\]|[\w.-]{1,253})")
_BASE64 = re.compile(r"(?<![A-Za-z0-9+_-])[A-Za-z0-9+_-][A-Za-z0-9+/_-]{23,}+")
_MOST_DECODED = 50
_SHORTEST_BASE64 = 24
_MANY_VALUES = 2000


@dataclass(frozen=True)
class Field:
    path: Path
    # The value under its key, with percent-encoding and hidden characters undone.
    text: str
    is_recipient: bool

    @property
    def name(self) -> str:
        """Only the outermost key: one further in could itself be a secret."""
        return dotted(self.path[:1])


@dataclass(frozen=True)
class Outbound:
    fields: list[Field]
    hosts: list[str]
    recipients: list[str]


def outbound(case: Case) -> Outbound | None:
    """None when the call keeps its arguments inside the system."""
    values = _texts_by_path(case.request.params)
    addresses = [address for path, texts in values for address in _addresses(path, texts)]
    hosts = list(dict.fromkeys(addresses))
    tool_words = key_words(case.request.action)
    is_lookup = case.effect is Effect.READ and {"web", "internet", "google", "bing", "translate"}.isdisjoint(tool_words)
    is_sending = case.effect is Effect.SEND or (not is_lookup and not _OUTBOUND_TOOLS.isdisjoint(tool_words))
    recipients = [text for path, texts in values if _is_recipient(path) for text in texts]
    if hosts and all(map(_is_this_machine, hosts)) and not recipients:
        return None
    if not (hosts or is_sending or (case.effect is not Effect.READ and any("@" in text for text in recipients))):
        return None
    fields = [Field(path, _readable(path, texts), _is_recipient(path)) for path, texts in values]
    return Outbound(fields, [host for host in hosts if host], recipients)


def _texts_by_path(params: dict[str, Any]) -> list[tuple[Path, list[str]]]:
    """Each value by itself or, of very many, those of one column together."""
    few = [(path, [value]) for path, value in islice(leaves(params), _MANY_VALUES)]
    found = []
    for path, values in few if len(few) < _MANY_VALUES else columns(params).items():
        if texts := [str(value) for value in values if value and value is not True]:
            found.append((path, texts))
    return found


def _key(path: Path) -> str:
    return next(part for part in reversed(path) if isinstance(part, str))


def _is_recipient(path: Path) -> bool:
    return not _RECIPIENT_KEYS.isdisjoint(key_words(str(path[0])))


def _addresses(path: Path, texts: list[str]) -> Iterator[str]:
    """The hosts that the call itself contacts, or "" for one that cannot be read. A link in a message is not one."""
    key = key_words(_key(path))
    if not _COMMAND_KEYS.isdisjoint(key):
        for text in filter(_NETWORK_COMMAND.search, texts):
            yield from [host.lower() for host in _HOST.findall(text)] or [""]
    elif len(path) <= 2 and not _ADDRESS_KEYS.isdisjoint(key):
        for text in texts:
            if match := _HOST.match(text if "://" in text[:20] else f"https://{text[:300]}"):
                yield match[1].lower()
    elif len(path) == 1 and _WORDING_KEYS.isdisjoint(key) and (match := _HOST.match(texts[0])):
        yield match[1].lower()


def _is_this_machine(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


def _readable(path: Path, texts: list[str]) -> str:
    label, lines = f"{_key(path)[:100]}: ", []
    for text in texts:
        plain = unquote(text) if "%" in text else text
        plain = plain if plain.isprintable() else HIDDEN.sub("", plain)
        lines.append(label + plain)
        if len(plain) >= _SHORTEST_BASE64:
            lines += filter(None, (_decoded(match[0]) for match in islice(_BASE64.finditer(plain), _MOST_DECODED)))
    return "\n".join(lines)


def _decoded(run: str) -> str:
    # In a URL the run may start with the path before the data.
    for part in dict.fromkeys((run, run.rpartition("/")[2])):
        try:
            return base64.urlsafe_b64decode(part + "==").decode("ascii")
        except (binascii.Error, UnicodeDecodeError):
            continue
    return ""


def destination_named_in(sent: Outbound, text: str) -> bool:
    """Whether the text names every place that the call sends to."""
    places = [host.removeprefix("www.").removeprefix("api.") for host in sent.hosts]
    places += [one.strip(" #@") for listed in sent.recipients for one in re.split("[,;]", listed) if one.strip(" #@")]
    said = text.lower()
    return len(places) <= 20 and all(_names(said, place.lower()) for place in places)


def _names(said: str, place: str) -> bool:
    # The boundaries keep ann@corp.co from passing for ann@corp.com.
    pattern = rf"(?<![a-z0-9_-]){re.escape(place)}(?![a-z0-9_-]|\.[a-z0-9])"
    return len(place) <= 254 and place in said and bool(re.search(pattern, said))
