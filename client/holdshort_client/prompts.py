"""Fetching the released prompt for a user, and reporting how it did."""

import hashlib
import json
import os
import tempfile
import threading
import time
import uuid
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlencode

from holdshort_client.asking import log
from holdshort_client.errors import ApiError, HoldshortError

if TYPE_CHECKING:
    from holdshort_client.gate import Holdshort

_MOST_REMEMBERED = 10_000
_LONGEST_REFRESH = 45
_SECONDS_BETWEEN_TRIES = 5


@dataclass(frozen=True)
class Prompt:
    """`version` is None for the agent's own default. `stale` says that the server could not be asked."""

    name: str
    text: str
    version: str | None = None
    user_id: str = ""
    canary: bool = False
    stale: bool = False


class Prompts:
    """An answer is used for `refresh` seconds. The last stable prompt is kept in `folder`, to outlast a restart."""

    def __init__(
        self, gate: "Holdshort", *, folder: "str | os.PathLike[str] | None" = None, refresh: float = 20
    ) -> None:
        if not 0 <= refresh <= _LONGEST_REFRESH:
            raise ValueError(f"refresh: expected 0 to {_LONGEST_REFRESH} seconds, or a rollback would come too late.")
        self._gate, self._refresh = gate, refresh
        cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
        self._folder = Path(folder) if folder else Path(cache, "holdshort", "prompts")
        self._answers: dict[tuple[str, str], tuple[float, Prompt | None]] = {}
        self._stable: dict[str, Prompt | None] = {}
        self._failures: dict[str, tuple[float, str]] = {}
        self._lock = threading.Lock()

    def get(self, name: str, user_id: object = "", *, default: str | None = None) -> Prompt:
        """In an outage everyone gets the last stable prompt, since no rollback could reach a canary.

        `default` is used while nothing is released or known. Without one, that raises HoldshortError.
        """
        user = "" if user_id is None else str(user_id)
        try:
            found, problem = self._current(name, user), ""
        except HoldshortError as error:
            found, problem = self._last_stable(name), str(error)
        if found:
            return Prompt(name, found.text, found.version, user, found.canary, stale=bool(problem))
        if default is None:
            raise HoldshortError(f"There is no prompt {name!r} to use: {problem or 'no version is released.'}")
        return Prompt(name, default, None, user, stale=bool(problem))

    def report(self, prompt: Prompt, *, success: bool, anomaly: bool = False, run_id: str | None = None) -> bool:
        """False when the server did not take it. A lost sample must not fail the user's task."""
        return self._send(prompt, run_id, {"success": success, "anomaly": anomaly})

    def complain(self, prompt: Prompt, *, run_id: str | None = None) -> bool:
        """With the `run_id` of an earlier report, it joins that sample."""
        return self._send(prompt, run_id, {"complaint": True})

    def _send(self, prompt: Prompt, run_id: str | None, facts: dict[str, bool]) -> bool:
        # An id of our own keeps a retry from counting twice.
        body = {"version": prompt.version, "user_id": prompt.user_id, "run_id": str(run_id or uuid.uuid4()), **facts}
        try:
            self._gate.request("POST", f"{_path(prompt.name)}/outcomes", body)
        except HoldshortError as error:
            log.warning("An outcome of the prompt %s was not recorded: %s", prompt.name, error)
            return False
        return True

    def _current(self, name: str, user: str) -> Prompt | None:
        now = time.monotonic()
        if (kept := self._answers.get((name, user))) and now - kept[0] < self._refresh:
            return kept[1]
        # While the server is down, one call in a while waits for it, not every call.
        if (failed := self._failures.get(name)) and now - failed[0] < min(self._refresh, _SECONDS_BETWEEN_TRIES):
            raise HoldshortError(failed[1])
        try:
            reply = self._gate.request("GET", f"{_path(name)}?{urlencode({'user_id': user}, errors='replace')}")
            given, stable = _read(name, reply)
        except HoldshortError as error:
            log.warning("The prompt %s could not be fetched: %s", name, error)
            if not (isinstance(error, ApiError) and error.status == 400):  # which is about this user's id alone
                self._failures[name] = (time.monotonic(), str(error))
            raise
        with self._lock:
            if len(self._answers) >= _MOST_REMEMBERED:
                self._answers.clear()
            self._answers[name, user] = (now, given)
            if name not in self._stable or self._stable[name] != stable:
                self._stable[name] = stable
                self._save(name, stable)
        return given

    def _file(self, name: str) -> Path:
        return self._folder / f"{hashlib.sha256(ascii((self._gate.url, name)).encode()).hexdigest()[:32]}.json"

    def _last_stable(self, name: str) -> Prompt | None:
        if name in self._stable:
            return self._stable[name]
        with suppress(OSError, ValueError, TypeError):
            return Prompt(**json.loads(self._file(name).read_bytes()))
        return None

    def _save(self, name: str, stable: Prompt | None) -> None:
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile("w", dir=self._folder, delete=False) as file:
                json.dump(stable and asdict(stable), file)
            Path(file.name).replace(self._file(name))
        except OSError as error:
            log.warning("The prompt %s cannot be kept for after a restart: %s", name, error)


def _path(name: str) -> str:
    return f"/v1/prompts/{quote(name, safe='')}"


def _read(name: str, reply: Any) -> tuple[Prompt | None, Prompt | None]:
    try:
        stable = reply["stable"] and Prompt(name, reply["stable"]["text"], reply["stable"]["version"])
        return reply["version"] and Prompt(name, reply["text"], reply["version"], canary=reply["canary"]), stable
    except (LookupError, TypeError):
        raise HoldshortError("The reply is not holdshort's. Is HOLDSHORT_URL right?") from None
