"""Agents resend their conversation with every step. A run stores each message, and each tool definition, once."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from django.conf import settings
from django.utils.encoding import force_bytes

from judge.core.request import Request
from judge.gateway.models import Passage, Payload, Transcript
from judge.gateway.models.fields import json_text
from judge.gateway.storage import prepared_sql

SHARED_FIELDS = ("messages", "tools")

# An entry is an item's hash, then a byte that says whether the item held a secret.
_HASH_SIZE, _SIZE = 7, 8
_GONE = bytes(_SIZE)
_HASH = re.compile(b"(.{%d})." % _HASH_SIZE, re.DOTALL)
_MOST_SPANS = 8
_PASSAGES = """
    SELECT start, items FROM gateway_passage WHERE run_id = %s AND start < %s
    AND start >= (SELECT MAX(start) FROM gateway_passage WHERE run_id = %s AND start <= %s)
"""

Ranges = list[list[int]]


class TranscriptMoved(Exception):
    """Another step of the run was stored, or erased, after this one was compared with it."""


@dataclass(frozen=True)
class Split:
    """A request's messages and tools, as positions in its run, and the items that the run lacks, by their hashes."""

    shared: dict[str, Ranges]
    new: dict[bytes, Any]
    resent_with_secrets: list[Any]
    before: bytes


def split(request: Request, run_id: int) -> Split | None:
    body = request.body
    if not any(body.get(field) for field in SHARED_FIELDS):
        return None
    before = _digests(run_id)
    count = len(before) // _SIZE
    positions = dict(zip(_HASH.findall(before), range(count), strict=True))
    with_secrets = {match.start() for match in re.finditer(b"\1", before[_HASH_SIZE::_SIZE])}
    hashes = {"messages": request.message_hashes, "tools": []}
    shared, resent_with_secrets = {}, []
    new: dict[bytes, Any] = {}
    for field in filter(body.get, SHARED_FIELDS):
        hashes[field] += _hashes(body[field][len(hashes[field]) :])
        places = []
        for digest, item in zip(hashes[field], body[field], strict=True):
            place = positions.get(digest)
            if place is None:
                place = positions[digest] = count + len(new)
                new[digest] = item
            elif place in with_secrets:
                resent_with_secrets.append(item)
            places.append(place)
        shared[field] = _as_ranges(places)
    return Split(shared, new, resent_with_secrets, before)


def _hashes(items: list[Any]) -> list[bytes]:
    # Keyed, so that nobody can make two messages with one short hash.
    keyed = hashlib.blake2b(key=hashlib.blake2b(force_bytes(settings.SECRET_KEY)).digest(), digest_size=_HASH_SIZE)
    hashes = []
    for item in items:
        hasher = keyed.copy()
        hasher.update(json_text(item).encode())
        hashes.append(hasher.digest())
    return hashes


def extend(run_id: int, compared: Split, masked_items: list[Any]) -> None:
    """Call it with the run locked."""
    if _digests(run_id) != compared.before:
        raise TranscriptMoved
    if not masked_items:
        return
    passage = {"run_id": run_id, "start": len(compared.before) // _SIZE, "items": masked_items}
    prepared_sql.insert(Passage, passage)
    pairs = zip(compared.new.items(), masked_items, strict=True)
    after = compared.before + b"".join(digest + bytes([masked != item]) for (digest, item), masked in pairs)
    if compared.before:
        prepared_sql.write("UPDATE gateway_transcript SET digests = %s WHERE run_id = %s", [after, run_id])
    else:
        prepared_sql.insert(Transcript, {"run_id": run_id, "digests": after})


def joined(body: dict[str, Any], shared: dict[str, Ranges] | None, run_id: int | None) -> dict[str, Any]:
    """The body with the fields that its run holds for it."""
    if not shared:
        return body
    items: dict[int, Any] = {}
    for start, stop in _spans(shared):
        for first, passage in prepared_sql.fetch(_PASSAGES, [run_id, stop, run_id, start]):
            items.update(enumerate(json.loads(passage), first))
    # An item is missing only if the step was erased since it was read.
    return body | {field: list(filter(None, map(items.get, _positions(ranges)))) for field, ranges in shared.items()}


def _spans(shared: dict[str, Ranges]) -> Ranges:
    """A few ranges that cover these. A run that trims its conversation has stored much that a step does not need."""
    spans: Ranges = []
    for start, stop in sorted(span for ranges in shared.values() for span in ranges):
        if spans and (start <= spans[-1][1] or len(spans) == _MOST_SPANS):
            spans[-1][1] = max(stop, spans[-1][1])
        else:
            spans.append([start, stop])
    return spans


def drop_unused(run_id: int) -> None:
    """Delete what no remaining step of the run refers to. Call it with the run locked."""
    references = Payload.objects.filter(review__run=run_id).values_list("shared", flat=True)
    used: set[int] = set()
    for shared in filter(None, references):
        for ranges in shared.values():
            used.update(_positions(ranges))
    passages = Passage.objects.filter(run=run_id)
    if not used:
        passages.delete()
        Transcript.objects.filter(run=run_id).delete()
        return
    old = _digests(run_id)
    # A passage may be megabytes long, so only one that changes is read.
    starts = sorted(passages.values_list("start", flat=True))
    for start, stop in pairwise([*starts, len(old) // _SIZE]):
        held = {place for place in range(start, stop) if old[place * _SIZE : (place + 1) * _SIZE] != _GONE}
        if held.isdisjoint(used):
            passages.filter(start=start).delete()
        elif not held <= used:
            items = enumerate(passages.get(start=start).items, start)
            passages.filter(start=start).update(items=[item if place in used else None for place, item in items])
    digests = (old[at : at + _SIZE] if at // _SIZE in used else _GONE for at in range(0, len(old), _SIZE))
    Transcript.objects.filter(run=run_id).update(digests=b"".join(digests))


def _digests(run_id: int) -> bytes:
    found = prepared_sql.fetch("SELECT digests FROM gateway_transcript WHERE run_id = %s", [run_id])
    return bytes(found[0][0]) if found else b""


def _as_ranges(places: Iterable[int]) -> Ranges:
    ranges: Ranges = []
    for place in places:
        if ranges and ranges[-1][1] == place:
            ranges[-1][1] += 1
        else:
            ranges.append([place, place + 1])
    return ranges


def _positions(ranges: Ranges) -> Iterator[int]:
    for start, stop in ranges:
        yield from range(start, stop)
