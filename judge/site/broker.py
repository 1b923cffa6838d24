"""kombu's filesystem transport, with messages that appear whole and a doorbell in place of fast polling.

The stock transport creates a message's file and then fills it. A worker that takes the file in between reads
nothing, and stops on the error.
"""

import os
import select
import time
import uuid
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import filesystem
from kombu.utils.json import dumps, loads

_SECONDS_BETWEEN_LOOKS = 0.1


@cache
def _doorbell(folder: str, queue: str) -> int | None:
    """A named pipe. A byte in it tells a worker to look. None on a file system that has no such thing."""
    path = Path(folder, f"{queue}.bell")
    with suppress(OSError):
        os.mkfifo(path, 0o600)
    with suppress(OSError):
        return os.open(path, os.O_RDWR | os.O_NONBLOCK)
    return None


def _messages(folder: Path, queue: str) -> list[str]:
    return [entry.name for entry in os.scandir(folder) if entry.name.endswith(f".{queue}.msg")]


class Channel(filesystem.Channel):
    def _put(self, queue: str, payload: Any, **options: Any) -> None:  # type: ignore[override]
        stem = Path(self.data_folder_out, f"{time.time_ns()}_{uuid.uuid4()}")
        draft = stem.with_suffix(".draft")
        try:
            draft.write_text(dumps(payload))
            draft.rename(f"{stem}.{queue}.msg")
        except OSError:
            draft.unlink(missing_ok=True)
            raise
        if (bell := _doorbell(self.data_folder_out, queue)) is not None:
            with suppress(BlockingIOError):  # full of rings that nobody has heard
                os.write(bell, b".")

    def _get(self, queue: str) -> Any:  # type: ignore[override]
        folder = Path(self.data_folder_in)
        # One listing serves until it is used up, so that a message costs the same however many there are.
        names = self._listed.get(queue) or sorted(_messages(folder, queue), reverse=True)
        self._listed[queue] = names
        while names:
            path = folder / names.pop()
            # Of several workers that have read a file, one gets to delete it.
            with suppress(FileNotFoundError, ValueError):
                text = path.read_text()
                path.unlink()
                return loads(text)
        raise Empty

    @cached_property
    def _listed(self) -> dict[str, list[str]]:
        return {}


class Transport(filesystem.Transport):
    def __init__(self, client: Any, **options: Any) -> None:
        super().__init__(client, **options)
        self._folder = client.transport_options["data_folder_out"]
        Path(self._folder).mkdir(exist_ok=True)

    def drain_events(self, connection: Any, timeout: float | None = None) -> None:  # type: ignore[override]
        """It gives up early, since the worker acknowledges its messages only between calls."""
        with suppress(Empty):
            self.cycle.get(self._deliver)  # type: ignore[union-attr]
            return
        bells = [bell for queue in self._callbacks or () if (bell := _doorbell(self._folder, queue)) is not None]
        for bell in select.select(bells, [], [], _SECONDS_BETWEEN_LOOKS)[0]:
            with suppress(BlockingIOError):
                os.read(bell, 4096)
        raise TimeoutError

    Channel = Channel
