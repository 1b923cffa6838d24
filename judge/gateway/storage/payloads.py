"""Storing what an agent sent, and reading it back."""

from dataclasses import dataclass
from typing import Any

from judge.core.request import Request, read_request
from judge.core.secrets import clues
from judge.core.secrets.masking import Masker
from judge.core.vocabulary import Point
from judge.gateway.models import Payload, Review, Run, Tag
from judge.gateway.models.fields import Written
from judge.gateway.storage import prepared_sql, transcripts


@dataclass(frozen=True)
class Packed:
    """A request made ready for storage, before the transaction begins."""

    body: Written
    metadata: dict[str, str]
    split: transcripts.Split | None
    new_items: list[Any]


def pack(request: Request, run: Run | None, masker: Masker) -> Packed:
    """A run's first step is kept whole: many runs have no second."""
    split = transcripts.split(request, run.pk) if run else None
    body, new_items = request.body, []
    if split:
        body, new_items = {key: value for key, value in body.items() if key not in split.shared}, [*split.new.values()]
        masker.learn(*split.resent_with_secrets, *new_items)
    written = Written.of(body)
    if masker.has_found or clues.ANY_SECRET.is_in(written):
        body = masker.request(body)
        written, new_items = Written.of(body), masker.masked(new_items) if masker.has_found else new_items
    return Packed(written, body.get("metadata") or {}, split, new_items)


def store(review: Review, packed: Packed) -> None:
    if packed.split and review.run_id:
        transcripts.extend(review.run_id, packed.split, packed.new_items)
    shared = packed.split and packed.split.shared
    payload = {"review_id": review.pk, "body": packed.body, "shared": shared, "is_searchable": None}
    prepared_sql.insert(Payload, payload)
    pairs = ((key[: Tag.LONGEST], value[: Tag.LONGEST]) for key, value in packed.metadata.items())
    prepared_sql.insert(Tag, *({"review_id": review.pk, "key": key, "value": value} for key, value in pairs))


def sent_request(review: Review) -> Request:
    """The whole request. For many actions, select_related("payload") first."""
    if is_erased(review):
        return sent_step(review)
    return read_request(transcripts.joined(review.payload.body, review.payload.shared, review.run_id))


def sent_step(review: Review) -> Request:
    """The request without its messages and tools. With select_related("payload") it costs no query."""
    if not is_erased(review):
        return read_request({**review.payload.body, **dict.fromkeys(transcripts.SHARED_FIELDS)})
    if review.point == Point.BEFORE_FINAL_ANSWER:
        return read_request({"point": review.point, "answer": ""})
    return read_request({"point": review.point, "action": review.name})


def is_erased(review: Review) -> bool:
    """True once retention or `holdshort erase` has left only the step's point and name."""
    return not hasattr(review, "payload")
