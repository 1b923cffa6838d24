"""A request's body, as it arrives."""

from judge.core.parsing.strict_json import MAX_BYTES
from judge.site.web.bridge import Receive, Scope

# Most clients send their whole body before they read. Up to this size it is discarded, so that they see the refusal.
_MOST_DISCARDED = 32 * MAX_BYTES


class BodyTooLarge(Exception):
    pass


class Upload:
    def __init__(self, receive: Receive) -> None:
        self._receive = receive
        self.size, self.has_more, self.is_cut_short = 0, True, False

    async def next_chunk(self) -> bytes:
        message = await self._receive()
        chunk: bytes = message.get("body", b"")
        self.size += len(chunk)
        self.has_more, self.is_cut_short = message.get("more_body", False), message["type"] == "http.disconnect"
        return chunk

    async def discard_the_rest(self) -> None:
        while self.has_more and self.size <= _MOST_DISCARDED:
            await self.next_chunk()


async def read_body(scope: Scope, receive: Receive) -> bytes | None:
    """None when the client hung up before the end."""
    headers = dict(scope["headers"])
    if int(headers.get(b"content-length", 0)) > (MAX_BYTES if b"expect" in headers else _MOST_DISCARDED):
        raise BodyTooLarge
    upload, chunks = Upload(receive), []
    while upload.has_more:
        chunks.append(await upload.next_chunk())
        if upload.size > MAX_BYTES:
            await upload.discard_the_rest()
            raise BodyTooLarge
    return None if upload.is_cut_short else b"".join(chunks)
