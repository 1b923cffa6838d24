"""One run of a hook. Both hosts run the tool when a hook crashes or overruns, so every path ends in an answer."""

from __future__ import annotations

import json
import os
import signal
import sys
import time

from holdshort_client.fitting import fitted
from holdshort_client.hooks import codex, plain_http
from holdshort_client.hooks.transcripts import conversation_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]

_POINTS = {"PreToolUse": "before_tool_call", "PostToolUse": "after_tool_call"}
_AFTER_RUNNING = ("PostToolUse", "PostToolUseFailure")
_SWITCHES = ("--inbox", "--ran-only")
# A person at the keyboard is not kept waiting long for a language model.
_KEYBOARD_WAIT = 20.0
_HOLD = 25.0
_UNHEARD = ("deny", "timeout")


class Stopped(BaseException):
    """Not an Exception, so that nothing on the way takes it for a fault to work around."""


def run_hook(host: str, arguments: list[str]) -> int:
    hook = _Hook(host)
    try:
        hook.configure(arguments)
        answer = hook.answer()
    except BaseException as error:
        answer = hook.on_error(error)
    _set_alarm(0)
    hook.leave_the_inbox()
    sys.stdout.write(json.dumps(answer) + "\n")
    return 0


class _Hook:
    def __init__(self, host: str) -> None:
        self._host, self._event_name = host, "PreToolUse"
        self._can_ask = self._asks_keyboard = host == "claude-code"
        self._held: str | None = None
        self._observing = os.environ.get("HOLDSHORT_OBSERVE", "").lower() in ("1", "true", "yes", "on")

    def configure(self, arguments: list[str]) -> None:
        words = [word for each in arguments if each not in _SWITCHES for word in each.split("=", each.startswith("--"))]
        options = dict(zip(words[::2], words[1::2], strict=False))
        if len(words) % 2 or options.keys() - {"--timeout", "--url", "--key-file"}:
            raise ValueError(f"its options cannot be read: {' '.join(arguments)}")
        self._asks_keyboard &= "--inbox" not in arguments
        self._ran_only = "--ran-only" in arguments
        if self._ran_only:
            self._event_name = "PostToolUse"
        timeout = float(options.get("--timeout", 600))
        allowed = max(timeout - 10, timeout * 0.6)
        _set_alarm(min(allowed, 2.0) if self._observing else allowed)
        self._end = time.monotonic() + min(allowed * 0.9, _KEYBOARD_WAIT if self._asks_keyboard else allowed)
        self._url = options.get("--url") or os.environ.get("HOLDSHORT_URL") or "http://127.0.0.1:8000"
        self._key = os.environ.get("HOLDSHORT_KEY", "").strip()
        if "--key-file" in options:
            with open(options["--key-file"], encoding="utf-8") as file:  # noqa: PTH123
                self._key = file.read().strip()

    def answer(self) -> Json:
        event = _event()
        self._event_name = event.get("hook_event_name") or "PreToolUse"
        if self._asks_keyboard and self._event_name in _AFTER_RUNNING and not self._observing:
            self._report_that_it_ran(event)
        if self._event_name not in _POINTS or self._ran_only:
            return {}
        step = fitted(self._step(event))
        review = self._request("POST", "/v1/review", step)
        if self._observing:
            return {}
        review = self._decided(review)
        # The tier `timeout` means that the inbox could not take the case. The keyboard still can.
        if self._asks_keyboard and (review["verdict"] == "review" or (review["verdict"], review["tier"]) == _UNHEARD):
            return self._verdict("ask", review["reason"])
        if review["verdict"] == "review":
            return self._verdict("deny", f"Nobody decided in time, at {review['url']}. {review['reason']}")
        if review["verdict"] not in ("allow", "edit"):
            stop = {"continue": False, "stopReason": f"holdshort: {review['reason']}"}
            ends = review["decision"] == "terminate" and self._host == "claude-code"
            return {**self._verdict("deny", review["reason"]), **(stop if ends else {})}
        if review.get("approval"):
            call = {"action": step["action"], "params": step["params"], "attempt_id": os.urandom(12).hex()}
            self._request("POST", f"/v1/reviews/{review['id']}/redeem", call)
        return self._edited(event, step, review) if review["verdict"] == "edit" else {}

    def leave_the_inbox(self) -> None:
        """Nobody should be asked about a call that its host has stopped waiting for."""
        if self._held:
            try:
                self._request("POST", f"/v1/reviews/{self._held}/withdraw", {})
            except Exception as error:
                sys.stderr.write(f"holdshort: the review stays until its deadline: {error}\n")

    def _report_that_it_ran(self, event: Json) -> None:
        try:
            call = {"run_id": event.get("session_id"), "call_id": event.get("tool_use_id")}
            self._request("POST", "/v1/review/ran", call)
        except Exception as error:
            sys.stderr.write(f"holdshort: {error}\n")

    def on_error(self, error: BaseException) -> Json:
        cause = str(error) if str(error) and not isinstance(error, KeyError) else repr(error)
        if self._observing or self._event_name != "PreToolUse":
            sys.stderr.write(f"holdshort: {cause}\n")
            return {}
        return self._verdict("ask" if self._can_ask else "deny", f"This call could not be checked: {cause}")

    def _step(self, event: Json) -> Json:
        if missing := {"tool_name", "tool_input"} - event.keys():
            raise ValueError(f"the event has no {min(missing)}.")
        given = event["tool_input"]
        params = given if isinstance(given, dict) else {"input": given}
        step = {
            "point": _POINTS[self._event_name],
            "action": event["tool_name"],
            "params": params,
            "messages": conversation_of(event, self._host, params),
            "cwd": str(event.get("cwd") or "") or None,
            "run_id": event.get("session_id"),
            "call_id": event.get("tool_use_id") or os.urandom(12).hex(),
            "metadata": {"host": self._host, "cwd": str(event.get("cwd") or "")},
        }
        if self._asks_keyboard:
            step["metadata"]["answered_at"] = "keyboard"
        if self._event_name == "PostToolUse":
            step["result"] = event.get("tool_response")
        return step

    def _decided(self, review: Json) -> Json:
        while review["verdict"] == "review":
            self._held = review["id"]
            hold = min(self._end - time.monotonic(), 0.5 if self._asks_keyboard else _HOLD)
            if hold <= 0 or (self._asks_keyboard and review["tier"] == "human"):
                return review
            review = self._request("GET", f"/v1/reviews/{review['id']}?wait={hold:.3f}", wait=hold)
        self._held = None
        return review

    def _request(self, method: str, path: str, body: Any = None, wait: float = 0) -> Json:
        reply: Json = plain_http.request(self._url, self._key, method, path, body, wait)
        return reply

    def _edited(self, event: Json, step: Json, review: Json) -> Json:
        from holdshort_client.review import Review

        edited = Review(step, "edit", review["decision"], review["reason"], review)
        if self._host == "codex" and not codex.takes_edits(event.get("transcript_path")):
            return self._verdict("deny", f"A person wants this call made with {json.dumps(edited.params)} instead.")
        answer = self._verdict("allow", edited.feedback)
        answer["hookSpecificOutput"].update(updatedInput=edited.params, additionalContext=edited.feedback)
        return answer

    def _verdict(self, decision: str, reason: str) -> Json:
        reason = f"holdshort: {reason}"
        if self._event_name == "PostToolUse":
            return {"decision": "block", "reason": reason}
        verdict = {"hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": reason}
        return {"hookSpecificOutput": verdict}


def _event() -> Json:
    try:
        event = json.loads(sys.stdin.buffer.read())
    except ValueError as error:
        raise ValueError(f"standard input is not JSON: {error}") from None
    if not isinstance(event, dict):
        raise TypeError("standard input is not a JSON object.")
    return event


def _set_alarm(seconds: float) -> None:
    """The last resort for what has no time limit of its own, such as standard input or a name lookup."""

    def stop(number: int, frame: object) -> None:
        raise Stopped("its host stopped it." if number == signal.SIGTERM else "it ran out of time.")

    signal.signal(signal.SIGTERM, stop if seconds else signal.SIG_DFL)
    if hasattr(signal, "setitimer"):
        signal.signal(signal.SIGALRM, stop)
        signal.setitimer(signal.ITIMER_REAL, seconds)
