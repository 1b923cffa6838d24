"""A request's body, as it arrives."""

from judge.core.parsing.strict_json import MAX_BYTES
from judge.site.web.bridge import Receive, Scope

_MOST_DISCARDED = 16 * MAX_BYTES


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

    async def discard_up_to(self, size: int) -> None:
        """Most clients send their whole body before they read, and would otherwise not see the refusal."""
        while self.has_more and self.size <= size:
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
            await upload.discard_up_to(_MOST_DISCARDED)
            raise BodyTooLarge
    return None if upload.is_cut_short else b"".join(chunks)
