"""One step's way through the gate, by the same routes that an agent calls."""

import asyncio
import json
import secrets
import time
from collections.abc import Awaitable, Callable
from typing import Any

from holdshort_client.fitting import fitted, sendable
from holdshort_client.review import Json, Review
from judge.api.replies import REREAD
from judge.core.request import MAX_WAIT
from judge.site.mcp.responder import encoded
from judge.site.web.bridge import Reply, Scope

Answer = Callable[[Scope, bytes], Awaitable[Reply]]
OnHold = Callable[[Review], Awaitable[None]]

# A held step outlasts a restart of the database.
_OUTAGE_PATIENCE = 60
_OWN_HEADERS = (b"authorization", b"host", b"x-forwarded-proto")


class Asker:
    def __init__(self, answer: Answer, scope: Scope) -> None:
        headers = [(name, value) for name, value in scope["headers"] if name in _OWN_HEADERS]
        # The client's request has been counted against its rate limit, and these are a part of it.
        self._answer, self._scope = answer, scope | {"headers": headers, "extra": {REREAD: True}}

    async def check(self, step: Json, on_hold: OnHold) -> Review:
        """Asks, waits and redeems. If the task is cancelled, the review leaves the inbox."""
        asking = asyncio.ensure_future(self._review(step, "POST", "/v1/review", fitted(step)))
        try:
            review = await asyncio.shield(asking)
            if review.pending:
                await on_hold(review)
                review = await self._decided(review)
            return await self._redeemed(review) if review.allowed and review.reply["approval"] else review
        except asyncio.CancelledError:
            await self._withdraw(await asking)
            raise

    async def read(self, step: Json, review_id: str, wait: float = 0) -> Review:
        return await self._review(step, "GET", f"/v1/reviews/{review_id}?wait={wait}")

    async def _decided(self, held: Review) -> Review:
        heard = time.monotonic()
        while True:
            review = await self.read(held.step, held.id, MAX_WAIT)
            if review.pending:
                heard = time.monotonic()
            elif review.reply.get("code") == "unavailable" and time.monotonic() - heard < MAX_WAIT + _OUTAGE_PATIENCE:
                await asyncio.sleep(1)
            else:
                return review

    async def _redeemed(self, review: Review) -> Review:
        call = {name: sendable(review.step[name]) for name in ("action", "params")}
        body = {**call, "attempt_id": secrets.token_hex(12)}
        return await self._review(review.step, "POST", f"/v1/reviews/{review.id}/redeem", body)

    async def _withdraw(self, review: Review) -> None:
        if review.pending:
            await self._review(review.step, "POST", f"/v1/reviews/{review.id}/withdraw")

    async def _review(self, step: Json, method: str, target: str, body: Any = None) -> Review:
        """Whatever is not a review counts as a denial, with the error as its `reply`."""
        path, _, query = target.partition("?")
        scope = self._scope | {"method": method, "path": path, "query_string": query.encode()}
        reply = await self._answer(scope, encoded(body) if body else b"")
        document = json.loads(reply.body)
        if reply.status != 200:
            error = document["error"]
            return Review(step, "deny", "", f"holdshort could not clear it. {error['message']}", error)
        return Review(step, document["verdict"], document["decision"], document["reason"], document)
