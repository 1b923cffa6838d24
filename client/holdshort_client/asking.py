"""One step's way through the gate: ask, wait, redeem, and what happens when nobody answers."""

import contextlib
import math
import os
import time
from collections import deque
from typing import Any

from holdshort_client.errors import ApiError, HoldshortError, Unreachable
from holdshort_client.fitting import fitted, sendable
from holdshort_client.review import Json, Review
from holdshort_client.threads import abandoned, cancellation, on_cancellation
from holdshort_client.transport import Transport


class _Log:
    """The logger `holdshort`, looked up when there is something to say: `logging` is slow to import."""

    def __getattr__(self, name: str) -> Any:
        import logging

        return getattr(logging.getLogger("holdshort"), name)


log = _Log()

SHADOW_MEMORY = 60.0
# A held step outlasts a restart of the server.
OUTAGE_PATIENCE = 60.0
# The first hold is short, so that a hung server is noticed early.
_FIRST_HOLD, _HOLD = 3.0, 25.0
# A hold does not end when a model passes the step on to a person.
_MODEL_HOLD = 0.5
_REMEMBERED_STOPS = 10_000
_SPENT = " An earlier attempt at this very call has probably run, so look up its outcome."
_VERDICTS = ("allow", "deny", "edit", "review")


def new_id() -> str:
    return os.urandom(12).hex()


class Asker:
    def __init__(self, transport: Transport) -> None:
        self._transport = transport
        self._seen_in_shadow: dict[tuple[str, str, bool], float] = {}
        self._stopped: deque[tuple[Any, ...]] = deque(maxlen=_REMEMBERED_STOPS)

    def ask(self, step: Json, wait: float, *, low_risk: bool = False) -> Review:
        """The verdict, or a pending review once `wait` is over. An approval is left unspent."""
        end = time.monotonic() + wait
        # A review can only be withdrawn once its id is known, so work that may be cancelled asks for that at once.
        hold = 0.0 if cancellation.get() else min(wait, _FIRST_HOLD)
        try:
            reply = self._transport.request("POST", "/v1/review", {**fitted(step), "wait": hold}, wait=hold)
        except Unreachable as outage:
            return self._unjudged(step, str(outage), low_risk)
        except (KeyboardInterrupt, SystemExit):
            if hold and step.get("call_id"):
                self._give_up_unanswered(step)
            raise
        review = _review(step, reply)
        if not review.allowed:
            self._stopped.append(_identity(review))
        if reply.get("mode") == "shadow":
            self._seen_in_shadow[_scope(review)] = time.monotonic()
        else:
            self._seen_in_shadow.pop(_scope(review), None)
        left = end - time.monotonic()
        return self.await_decision(review, left) if review.pending and left > 0 else review

    def await_decision(self, review: Review, wait: float) -> Review:
        """As `follow`, for a caller who holds the only handle: if they go away, the review leaves the inbox."""
        self.withdraw_if_cancelled(review)
        try:
            decided = self.follow(review, wait)
        except (KeyboardInterrupt, SystemExit):
            self._give_up(review)
            raise
        if decided.reply.get("verdict") == "review" and not decided.pending:  # the server has been away too long
            self._give_up(review)
        return decided

    def withdraw_if_cancelled(self, review: Review) -> None:
        on_cancellation(lambda: self._give_up(review))

    def withdraw(self, review: Review) -> Review:
        withdrawn = _review(review.step, self._transport.request("POST", f"/v1/reviews/{review.id}/withdraw", {}))
        return withdrawn.refused(withdrawn.reason)

    def _give_up(self, review: Review) -> None:
        with contextlib.suppress(HoldshortError):  # then its deadline ends it
            self.withdraw(review)

    def _give_up_unanswered(self, step: Json) -> None:
        """Asking again under the same call id finds the review whose reply never came."""
        with contextlib.suppress(HoldshortError):
            self.withdraw(_review(step, self._transport.request("POST", "/v1/review", fitted(step))))

    def follow(self, review: Review, wait: float, *, people: bool = True) -> Review:
        """Reads a held review until it is decided. No outage lets it through, whatever its risk."""
        heard = time.monotonic()
        end = heard + wait
        while True:
            hold = max(0.0, min(end - time.monotonic(), _HOLD if people else _MODEL_HOLD))
            try:
                reply = self._transport.request("GET", f"/v1/reviews/{review.id}?wait={hold:.3f}", wait=hold)
                review, heard = _review(review.step, reply), time.monotonic()
            except Unreachable as outage:
                if time.monotonic() - heard > OUTAGE_PATIENCE:
                    return review.refused(str(outage))
                time.sleep(min(hold, 0.5))
            if not review.pending or (review.with_a_person and not people) or time.monotonic() >= end or abandoned():
                return review

    def redeem(self, review: Review, *, automatic: bool) -> Review:
        """Spends a person's approval, if there is one. Only what this returns as allowed may run."""
        automatic = automatic and review.reply.get("mode") == "enforce" and not review.reply.get("shadowed")
        if not review.allowed or not (automatic or review.reply.get("approval")):
            return review
        if abandoned():
            self._give_up(review)
            return review.refused("The caller has stopped waiting.")
        call: Json = {name: sendable(review.step[name]) for name in ("action", "params") if name in review.step}
        body = {**call, "attempt_id": new_id(), "automatic": automatic}
        try:
            self._transport.request("POST", f"/v1/reviews/{review.id}/redeem", body)
        except Unreachable as outage:
            return review.refused(str(outage))
        except ApiError as error:
            if error.status != 409:
                raise
            advice = _SPENT if error.code == "approval_spent" else ""
            return review.refused(error.message + advice)
        return review

    def _unjudged(self, step: Json, outage: str, low_risk: bool) -> Review:
        review = Review.unjudged(step, outage)
        seen = self._seen_in_shadow.get(_scope(review), -math.inf)
        if _identity(review) in self._stopped.copy():  # asked before, and held or denied
            return review.refused(outage)
        if review.point in ("after_tool_call", "progress"):
            excuse = "nothing is about to run"
        elif low_risk:
            excuse = "it is declared low-risk"
        elif time.monotonic() - seen < SHADOW_MEMORY:
            excuse = "it was in shadow mode within the last minute"
        else:
            return review.refused(outage)
        log.warning("%s Going on with %s unjudged, since %s.", outage, review.action or review.point, excuse)
        return review


def _scope(review: Review) -> tuple[str, str, bool]:
    """A delegated step also follows its ancestors' modes."""
    return review.point, review.action, "parent" in review.step


def _identity(review: Review) -> tuple[Any, ...]:
    return review.step.get("run_id"), review.step.get("call_id"), review.point


def _review(step: Json, reply: Any) -> Review:
    if not isinstance(reply, dict) or reply.get("verdict") not in _VERDICTS or "id" not in reply:
        raise ApiError(200, "not_a_review", "the reply holds no verdict. Is HOLDSHORT_URL right?")
    return Review(step, reply["verdict"], str(reply.get("decision")), str(reply.get("reason")), reply)
