"""Letting someone read and edit a policy without seeing the URLs in it that are credentials.

Each such URL is shown as a stand-in, and put back on saving. It is put back only under the key where it stood, or in
a comment, since anywhere else an error message or a rule could read it out.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import yaml
from django.utils.crypto import salted_hmac

from judge.core.errors import BadInput
from judge.core.parsing.documents import Loader

_URL = re.compile(r"""(?<![a-z0-9+.-])([a-z][a-z0-9+.-]{0,30})://[^\s"']*[^\s"',\]}]""", re.IGNORECASE)
_STAND_IN = re.compile(r"[a-z][a-z0-9+.-]{0,30}://hidden-[0-9a-f]{12}", re.IGNORECASE)
_PLAIN_ADDRESS = re.compile(r"https?://[\w.:\[\]-]+(/[\w.-]{0,15})*", re.IGNORECASE)
_MOST_NODES = 200_000

# The keys that lead to a value. Positions in lists are left out, so that entries may be reordered.
Place = tuple[str, ...]


@dataclass(frozen=True)
class _Secret:
    start: int
    end: int
    # Empty in a comment. An alias gives one value several.
    places: frozenset[Place]


def conceal(text: str) -> str:
    """`text` must be a policy that was accepted."""
    for secret in sorted(_secrets(text), key=lambda found: -found.start):
        text = text[: secret.start] + _stand_in(text[secret.start : secret.end]) + text[secret.end :]
    return text


def reveal(draft: str, source: str) -> str:
    """The draft of someone who was shown `conceal(source)`, with the real URLs."""
    urls: dict[str, str] = {}
    homes: dict[str, set[Place]] = {}
    for secret in _secrets(source):
        url = source[secret.start : secret.end]
        urls[_stand_in(url)] = url
        homes.setdefault(_stand_in(url), set()).update(secret.places)
    if not any(stand_in in draft for stand_in in urls):
        return draft
    if (values := _values(draft)) is None:
        return draft  # it is refused for its syntax, in words that quote only stand-ins
    for place, node in values:
        for stand_in in urls.keys() & set(_STAND_IN.findall(node.value)):
            if place not in homes[stand_in] or node.value != stand_in:
                problem = "a hidden URL cannot be changed, or used under another key."
                raise BadInput(f"line {node.start_mark.line + 1}: {problem}", code="bad_policy")
    revealed = _STAND_IN.sub(lambda match: urls.get(match[0], match[0]), draft)
    if [place for place, _ in _values(revealed) or []] != [place for place, _ in values]:
        raise BadInput("A hidden URL must stay quoted as it was.", code="bad_policy")
    return revealed


def _secrets(text: str) -> Iterator[_Secret]:
    spans: dict[tuple[int, int], set[Place]] = {}
    nodes = {}
    for place, node in _values(text) or []:
        span = node.start_mark.index, node.end_mark.index
        spans.setdefault(span, set()).add(place)
        nodes[span] = node
    comments, position = [], 0
    for (start, end), places in sorted(spans.items()):
        comments.append((position, start))
        position = end
        if _holds_a_credential(nodes[start, end].value, places):
            yield _Secret(*_content(text, start, end), frozenset(places))
    for start, end in (*comments, (position, len(text))):
        for match in _URL.finditer(text, start, end):
            if not _PLAIN_ADDRESS.fullmatch(match[0]):
                yield _Secret(*match.span(), frozenset())


def _holds_a_credential(value: str, places: set[Place]) -> bool:
    if any(place[:1] == ("notifications",) for place in places):
        return "://" in value
    is_a_servers = any(place[:1] in (("judges",), ("mcp_servers",)) and place[-1] == "url" for place in places)
    return is_a_servers and not _PLAIN_ADDRESS.fullmatch(value)


def _content(text: str, start: int, end: int) -> tuple[int, int]:
    """Where a value's own text lies, without its anchor, tag, quotes or block marker."""
    written = text[start:end].rstrip()
    lead = re.match(r"""(?:[&!]\S*\s+)*(?:[|>].*\n\s*|(["']))?""", written)
    assert lead is not None  # every part of the pattern is optional
    return start + lead.end(), start + len(written) - bool(lead[1])


def _stand_in(url: str) -> str:
    scheme = match[1] if (match := _URL.match(url)) else "https"
    return f"{scheme}://hidden-{salted_hmac('holdshort.conceal', ascii(url), algorithm='sha256').hexdigest()[:12]}"


def _values(text: str) -> list[tuple[Place, yaml.ScalarNode]] | None:
    """Every key and value, once for each place that it has. None if the text is no YAML."""
    try:
        root = Loader(text, _MOST_NODES).get_single_node()
    except (yaml.YAMLError, ValueError, OverflowError):
        return None
    found: list[tuple[Place, yaml.ScalarNode]] = []
    pending: list[tuple[Place, yaml.Node | None]] = [((), root)]
    for _ in range(_MOST_NODES):
        if not pending:
            return found
        place, node = pending.pop()
        if len(place) > 100:
            break
        if isinstance(node, yaml.ScalarNode):
            found.append((place, node))
        elif isinstance(node, yaml.SequenceNode):
            pending += [((*place, "[]"), child) for child in node.value]
        elif isinstance(node, yaml.MappingNode):
            for key, child in node.value:
                name = key.value if isinstance(key, yaml.ScalarNode) else "?"
                pending += [(("(key)",), key), (place if name == "<<" else (*place, name), child)]
    return None
