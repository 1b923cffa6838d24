"""Storing what an agent sent, and reading it back."""

from dataclasses import dataclass
from typing import Any

from judge.core.masking import Masker
from judge.core.request import Request, read_request
from judge.core.vocabulary import Point
from judge.gateway import rows, transcripts
from judge.gateway.models import Action, Payload, Run, Tag


@dataclass(frozen=True)
class Packed:
    """A request made ready for storage, before the transaction begins."""

    body: dict[str, Any]
    split: transcripts.Split | None
    new_items: list[Any]


def pack(request: Request, run: Run | None, masker: Masker) -> Packed:
    """A run's first step is kept whole: many runs have no second."""
    split = transcripts.split(request.body, run.pk) if run else None
    if split is None:
        return Packed(masker.request(request.body), None, [])
    masker.learn(split.new_items)
    body = masker.request({key: value for key, value in request.body.items() if key not in split.shared})
    return Packed(body, split, masker.masked(split.new_items) if masker.has_found else split.new_items)


def store(action: Action, packed: Packed) -> None:
    if packed.split and action.run_id:
        transcripts.extend(action.run_id, packed.split, packed.new_items)
    rows.insert(Payload(action=action, body=packed.body, shared=packed.split and packed.split.shared))
    pairs = (packed.body.get("metadata") or {}).items()
    rows.insert_all(
        [Tag(action_id=action.pk, key=key[: Tag.LONGEST], value=value[: Tag.LONGEST]) for key, value in pairs]
    )


def sent_request(action: Action) -> Request:
    """The whole request. For many actions, select_related("payload") first."""
    if is_erased(action):
        return sent_step(action)
    return read_request(transcripts.joined(action.payload.body, action.payload.shared, action.run_id))


def sent_step(action: Action) -> Request:
    """The request without its messages and tools. With select_related("payload") it costs no query."""
    if not is_erased(action):
        return read_request({**action.payload.body, **dict.fromkeys(transcripts.SHARED_FIELDS)})
    if action.point == Point.BEFORE_FINAL_ANSWER:
        return read_request({"point": action.point, "answer": ""})
    return read_request({"point": action.point, "action": action.name})


def is_erased(action: Action) -> bool:
    """True once retention or `holdshort erase` has left only the step's point and name."""
    return not hasattr(action, "payload")
