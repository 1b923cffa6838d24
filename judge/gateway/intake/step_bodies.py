"""The bodies of stored steps, read at a cost that does not grow with their size.

A body never changes, so this process keeps an outline of each that it has read. The caller asks the database which
steps there are, so the outline of one that was erased is never used again.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from judge.core.light.injection.gist import Gist, gist_of
from judge.core.memo import Cache
from judge.core.parsing.merge_patch import apply_patch
from judge.core.parsing.strict_json import as_text
from judge.core.recall import PastStep
from judge.core.request import read_arguments
from judge.core.shortening import LONGEST_WHOLE, short_arguments, short_result, short_text
from judge.core.vocabulary import Verdict
from judge.gateway.storage.prepared_sql import fetch
from judge.gateway.storage.transcripts import joined

# A step with more characters than this is read whole only if it matters to the call at hand.
_LONGEST_STEP, _ROOM_FOR_WHAT_MATTERS = 500_000, 4_500_000
_BATCH = 20
# Of a batch of unknown sizes, only so much of each body is fetched.
_GLIMPSE = 50_000
_BODIES = f"""
    SELECT action_id, substr(body, 1, %s), shared FROM gateway_payload WHERE action_id IN ({", ".join(["%s"] * _BATCH)})
"""
_WHOLE_BODY = "SELECT body, shared FROM gateway_payload WHERE action_id = %s"
_outlines, _gists = Cache(4_000_000), Cache(4_000_000)

Matters = Callable[[Callable[[], Gist]], bool]


class Row(NamedTuple):
    id: int
    uid: Any
    run_id: int | None
    verdict: str
    edits: str | None
    is_kept: bool


class _Outline(NamedTuple):
    """A body without its messages, and with all that is long in it cut."""

    body: dict[str, Any]
    stored_size: int
    is_cut: bool
    has_long_result: bool
    has_messages: bool
    has_long_summary: bool


def read_steps(
    newest_first: Sequence[Row], room: int, *, is_one_run: bool = True, matters: Matters | None = None
) -> tuple[list[PastStep], bool]:
    """Oldest first, and whether none was erased meanwhile. The newest long ones that fit into `room` are whole.

    So are those whose result `matters`, in a room of their own.
    """
    outlines: dict[Row, _Outline] = {}
    has_all = True
    for row, outline in _outlined(newest_first):
        if outline is None:
            has_all = False
            continue
        outlines[row] = outline
        if is_one_run and outline.has_messages:  # they hold all that came before
            break
    whole = _whole_bodies(outlines, room)
    if matters:
        whole |= _mattering({row: each for row, each in outlines.items() if row.id not in whole}, matters)
    context = _context(outlines) if is_one_run else {}
    steps = []
    for row, outline in reversed(outlines.items()):
        body = {**whole.get(row.id, outline.body), **context.get(row.id, {})}
        has_all &= not (is_one_run and outline.has_messages) or "messages" in body
        if row.edits and (edits := json.loads(row.edits)):
            body["params"] = apply_patch(read_arguments(body).values, edits)
        gist = partial(_gist, row) if outline.has_long_result and row.id not in whole else None
        steps.append(PastStep(body, row.verdict in (Verdict.ALLOW, Verdict.EDIT), gist))
    return steps, has_all


def _outlined(rows: Sequence[Row]) -> Iterator[tuple[Row, _Outline | None]]:
    for start in range(0, len(rows), _BATCH):
        known = {row: _outlines.get(row.uid) for row in rows[start : start + _BATCH]}
        glimpses = _fetched([row.id for row, outline in known.items() if outline is None], _GLIMPSE)
        for row, outline in known.items():
            yield row, outline or _new_outline(row, glimpses.get(row.id))


def _new_outline(row: Row, stored: tuple[Any, ...] | None) -> _Outline | None:
    if stored and len(stored[0]) == _GLIMPSE:
        stored = _stored(row)
    if stored is None:
        return None
    body, shared = json.loads(stored[0]), json.loads(stored[1] or "{}")
    step = _step_in(body)
    short = {**step, "params": short_arguments(step["params"])}
    if "result" in step:
        short["result"] = short_result(step["result"], step["action"] or "")
    if "answer" in step:
        short["answer"] = short_text(step["answer"])
    outline = _Outline(
        body=short,
        stored_size=len(stored[0]),
        is_cut=short != step,
        has_long_result=len(step.get("result", "")) > LONGEST_WHOLE,
        has_messages=bool(body.get("messages")) or "messages" in shared,
        has_long_summary="context_summary" not in step,
    )
    # Arguments are kept as objects, which take several times the room of their text.
    _outlines.put(row.uid, outline, 1000 + len(json.dumps(short)) + 8 * len(as_text(short["params"])))
    return outline


def _step_in(body: dict[str, Any]) -> dict[str, Any]:
    """What later steps read of it, with its result and its answer as text."""
    step = {field: body.get(field) for field in ("point", "action", "call_id", "run_id")}
    step["params"] = read_arguments(body).sent
    if len(summary := body.get("context_summary") or "") <= LONGEST_WHOLE:
        step["context_summary"] = summary
    for field in ("result", "answer"):
        if body.get(field) is not None:
            step[field] = as_text(body[field])
    return step


def _whole_bodies(outlines: dict[Row, _Outline], room: int) -> dict[int, dict[str, Any]]:
    ids = []
    for row, outline in outlines.items():
        if outline.is_cut and outline.stored_size <= min(room, _LONGEST_STEP):
            ids.append(row.id)
            room -= outline.stored_size
    return {id: _step_in(json.loads(body)) for id, (body, _) in _fetched(ids, _LONGEST_STEP).items()}


def _mattering(outlines: dict[Row, _Outline], matters: Matters) -> dict[int, dict[str, Any]]:
    whole, room = {}, _ROOM_FOR_WHAT_MATTERS
    for row, outline in outlines.items():
        fits = outline.has_long_result and outline.stored_size <= room
        if fits and matters(partial(_gist, row)) and (stored := _stored(row)):
            whole[row.id] = _step_in(json.loads(stored[0]))
            room -= outline.stored_size
    return whole


def _gist(row: Row) -> Gist:
    gist: Gist | None = _gists.get(row.uid)
    if gist is None:
        stored = _stored(row)
        gist = gist_of(as_text(json.loads(stored[0]).get("result")) if stored else "")
        _gists.put(row.uid, gist, 300 + len(gist.bits))
    return gist


def _context(outlines: dict[Row, _Outline]) -> dict[int, dict[str, Any]]:
    """The latest messages and the latest summary, which are never cut, by the step that sent them."""
    found: dict[int, dict[str, Any]] = {}
    needs_summary = True
    for row, outline in outlines.items():
        if (outline.has_messages or (needs_summary and outline.has_long_summary)) and (stored := _stored(row)):
            body, shared = json.loads(stored[0]), json.loads(stored[1] or "{}")
            if "messages" in shared:
                body = joined(body, {"messages": shared["messages"]}, row.run_id)
            found[row.id] = {field: body[field] for field in ("messages", "context_summary") if field in body}
        needs_summary &= not (outline.has_long_summary or outline.body.get("context_summary"))
    return found


def _stored(row: Row) -> tuple[Any, ...] | None:
    return next(iter(fetch(_WHOLE_BODY, [row.id])), None)


def _fetched(ids: list[int], most: int) -> dict[int, tuple[Any, ...]]:
    found = {}
    for start in range(0, len(ids), _BATCH):
        batch = ids[start : start + _BATCH]
        # Padded, so that one prepared statement serves every batch.
        for id, body, shared in fetch(_BODIES, [most, *batch, *[0] * (_BATCH - len(batch))]):
            found[id] = body, shared
    return found
