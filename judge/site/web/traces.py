"""Exported spans. They are large and nobody waits on them, so they are read in a process apart from everyone else."""

from functools import partial

from judge.api.errors import INTERRUPTED, UNAVAILABLE, error_body
from judge.api.views.traces import refusal
from judge.core.parsing.spans.limits import MAX_EXPORT_BYTES, TooLarge
from judge.site.web.bridge import SCOPE_KEYS, Receive, Reply, Scope
from judge.site.web.heavy import Handler, HeavyLane, ProcessLost
from judge.site.web.lanes import Lane
from judge.site.web.upload import Upload
from judge.site.web.watchdog import DatabaseSilent, Watchdog

TRACES_PATH = "/v1/traces"
_MOST_HELD = 4 * MAX_EXPORT_BYTES
_BUSY = error_body("unavailable", "Too many batches are waiting to be read. Try again.")


class _Busy(Exception):
    pass


class TraceLane:
    def __init__(self, handler: Handler, watchdog: Watchdog) -> None:
        self._handler, self._watchdog = handler, watchdog
        self._door, self._reader = Lane("traces", threads=1), HeavyLane(handler, always_apart=True)
        self._bytes_held = 0

    async def answer(self, scope: Scope, receive: Receive) -> Reply:
        upload = Upload(receive)
        try:
            reply = await self._export(scope, upload)
        except TooLarge as error:
            reply = _refused(scope, 413, error_body("too_large", str(error)))
        except _Busy:
            reply = _refused(scope, 503, _BUSY)
        except DatabaseSilent:
            reply = _refused(scope, 503, UNAVAILABLE)
        except ProcessLost:
            reply = _refused(scope, 503, INTERRUPTED)
        await upload.discard_up_to(2 * MAX_EXPORT_BYTES)
        return reply

    async def _export(self, scope: Scope, upload: Upload) -> Reply:
        caller = dict(scope["headers"]).get(b"authorization")
        # The same request with no spans shows whether it would be refused, before any of its body is kept.
        self._watchdog.check()
        trial = await self._watchdog.result_of(self._door.start(partial(self._handler, scope, b""), caller))
        if trial.status != 200:
            return trial
        chunks = []
        try:
            while upload.has_more:
                chunks.append(await upload.next_chunk())
                self._bytes_held += len(chunks[-1])
                if upload.size > MAX_EXPORT_BYTES:
                    raise TooLarge
                if self._bytes_held > _MOST_HELD:
                    raise _Busy
            if upload.is_cut_short:
                return Reply(400)
            body = await self._door.start(partial(b"".join, chunks), caller)  # which lets other threads run meanwhile
            chunks.clear()
            plain = {key: scope[key] for key in SCOPE_KEYS}
            return await self._watchdog.result_of(self._reader.start(plain, body, caller))
        finally:
            self._bytes_held -= upload.size


def _refused(scope: Scope, status: int, error: dict[str, dict[str, str]]) -> Reply:
    content_type, body = refusal(status, error, dict(scope["headers"]).get(b"content-type", b"").decode("latin-1"))
    return Reply(status, {"content-type": [content_type], **({"retry-after": ["1"]} if status == 503 else {})}, body)
