"""Posting to a model server under one deadline, on connections that are kept open."""

import asyncio
import json
import threading
import time
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from judge.backends.connections import Clients, cause_of, key_in
from judge.backends.provider import Down, JudgeFailure, TimedOut
from judge.core.parsing.retry_after import asked_pause
from judge.core.parsing.text import clip
from judge.core.policy import LanguageModel

if TYPE_CHECKING:
    import httpx

_LARGEST_REPLY = 2**21
_BUSY = (408, 409, 429, *range(500, 600))
_TRIES = 3
_PAUSE = 0.1
# These are about the request, so they say nothing of the server's health.
_ABOUT_THE_CASE = (400, 413, 422)
_KEY_REFUSED = "check the key, in the variable that api_key_env names"
_LONGEST_LOAD = 300
_starting = threading.Lock()
_left_open: dict[str, "asyncio.Task[Reply]"] = {}
_clients = Clients()


@dataclass(frozen=True)
class Reply:
    status: int
    body: bytes

    @property
    def complaint(self) -> str:
        return self.body[:4000].decode(errors="replace")

    def json(self) -> dict[str, Any]:
        if self.status != 200:
            # The body of a refused key's error may repeat the key.
            detail = _KEY_REFUSED if self.status in (401, 403) else _message_in(self.complaint)
            problem = f"it answered HTTP {self.status}{detail and ': '}{detail}"
            raise JudgeFailure(problem) if self.status in _ABOUT_THE_CASE else Down(problem)
        try:
            document = json.loads(self.body)
        except (ValueError, RecursionError):
            document = None
        if not isinstance(document, dict):
            raise JudgeFailure("its answer is not a JSON object")
        return document


def new_deadline(settings: LanguageModel) -> float:
    """On the monotonic clock. The time that the first call takes to load the client is not held against the server."""
    _loop()
    return time.monotonic() + settings.seconds


def post(settings: LanguageModel, route: str, body: dict[str, Any], deadline: float) -> Reply:
    """A null in the policy's `extra_body` removes that field."""
    fields = {key: value for key, value in {**body, **settings.extra_body}.items() if value is not None}
    base, mark, query = (settings.url or "").partition("?")
    url = f"{base.rstrip('/').removesuffix(route)}{route}{mark}{query}"
    sending = _send(url, json.dumps(fields).encode(), _headers(settings), deadline)
    try:
        return asyncio.run_coroutine_threadsafe(sending, _loop()).result()
    except TimeoutError:
        raise TimedOut(f"no answer within {settings.seconds:g} s") from None


def _loop() -> asyncio.AbstractEventLoop:
    with _starting:
        return _started()


@cache
def _started() -> asyncio.AbstractEventLoop:
    """httpx's own time limits restart with every byte. Only a cancellable task bounds a server that drips."""
    import anyio

    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="model-servers", daemon=True).start()
    asyncio.run_coroutine_threadsafe(anyio.sleep(0), loop).result()  # which loads its back end
    with _clients.lend():  # which loads httpx
        pass
    return loop


def _headers(settings: LanguageModel) -> dict[str, str]:
    headers = {"Content-Type": "application/json"}
    if variable := settings.api_key_env:
        key = key_in(variable)
        headers["Authorization"] = f"Bearer {key}"
        if _is_azure(settings.url or ""):
            headers["api-key"] = key
    return headers


def _is_azure(url: str) -> bool:
    """By its path as well as its host, since it often stands behind a company's own gateway."""
    parts = urlsplit(url)
    is_its_host = (parts.hostname or "").endswith((".azure.com", ".azure.us", ".azure-api.net"))
    return is_its_host or parts.path.startswith(("/openai/deployments/", "/openai/v1")) or "api-version=" in parts.query


async def _send(url: str, body: bytes, headers: dict[str, str], deadline: float) -> Reply:
    import httpx

    reached = False

    async def note_progress(event: str, details: object) -> None:
        nonlocal reached
        reached = reached or event.endswith("send_request_headers.started")

    request = {"content": body, "headers": headers, "extensions": {"trace": note_progress}}
    attempt = asyncio.create_task(_with_retries(url, request, deadline))
    try:
        async with asyncio.timeout(deadline - time.monotonic()):
            reply = await asyncio.shield(attempt)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise Down(f"it could not be reached ({cause_of(error)})") from None
    except TimeoutError:
        # A host that drops packets is down, not slow, so the fallback that may allow does not apply.
        if not reached:
            attempt.cancel()
            raise Down("it could not be reached (no connection in time)") from None
        _give_up(attempt, url)
        raise
    return reply


def _give_up(attempt: "asyncio.Task[Reply]", url: str) -> None:
    """Ollama stops loading a model when its client leaves. So one late request to a server is left open."""
    if url in _left_open:
        attempt.cancel()
        return
    _left_open[url] = attempt
    timer = asyncio.get_running_loop().call_later(_LONGEST_LOAD, attempt.cancel)

    def forget(ended: "asyncio.Task[Reply]") -> None:
        del _left_open[url]
        timer.cancel()
        if not ended.cancelled():
            ended.exception()  # read, so that asyncio does not log it

    attempt.add_done_callback(forget)


async def _with_retries(url: str, request: dict[str, Any], deadline: float) -> Reply:
    import httpx

    tries = 1
    while True:
        try:
            with _clients.lend() as client:
                async with client.stream("POST", url, **request) as response:
                    reply = Reply(response.status_code, await _read(response))
        except (httpx.RemoteProtocolError, httpx.ReadError, httpx.WriteError):  # the connection was dropped
            if tries == _TRIES:
                raise
            tries += 1
            continue
        pause = asked_pause(response.headers) or _PAUSE * tries
        # Half of what is left is kept for the answer: a busy server must end as down, not as a timeout.
        if reply.status not in _BUSY or tries == _TRIES or pause > (deadline - time.monotonic()) / 2:
            return reply
        await asyncio.sleep(pause)
        tries += 1


async def _read(response: "httpx.Response") -> bytes:
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > _LARGEST_REPLY:
            raise JudgeFailure("its answer is larger than 2 MB")
    return bytes(body)


def _message_in(complaint: str) -> str:
    try:
        document = json.loads(complaint)
        error = (document[0] if isinstance(document, list) else document)["error"]  # Gemini wraps it in an array
        return clip(str(error["message"] if isinstance(error, dict) else error), 160).rstrip(".")
    except (ValueError, LookupError, TypeError, RecursionError):
        return "" if complaint.lstrip().startswith("<") else clip(complaint, 160).rstrip(".")


def tokens_in(reply: dict[str, Any]) -> int:
    usage = reply.get("usage")
    counts = {key: value for key, value in usage.items() if type(value) is int} if isinstance(usage, dict) else {}
    parts = ("prompt_tokens", "completion_tokens", "input_tokens", "output_tokens")
    return min(2**31 - 1, max(0, counts.get("total_tokens") or sum(counts.get(key, 0) for key in parts)))


def model_in(reply: dict[str, Any]) -> str:
    return clip(reply["model"], 200) if isinstance(reply.get("model"), str) else ""
