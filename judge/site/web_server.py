"""Granian, which keeps the web processes running."""

import multiprocessing
import threading
from contextlib import suppress
from functools import partial
from importlib import import_module
from multiprocessing.connection import Connection
from typing import Any

from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

_APPLICATION = "judge.site.web.asgi:app"


def serve_web(host: str, port: int, processes: int) -> None:
    server = Granian(
        _APPLICATION,
        address=host,
        port=port,
        interface=Interfaces.ASGINL,
        workers=processes,
        websockets=False,
        backlog=4096,
        backpressure=4096,  # waiting agents count against it
        log_level=LogLevels.error,
        workers_kill_timeout=2,
    )
    hear, tell = multiprocessing.Pipe(duplex=False)

    def replace_once_one_has_loaded() -> None:
        """Processes that cannot load would be replaced in turn for ever, and the server would never say so."""
        with suppress(EOFError):  # the server has stopped
            while hear.recv():
                server.respawn_failed_workers = True

    threading.Thread(target=replace_once_one_has_loaded, name="loaded", daemon=True).start()
    server.serve(target_loader=partial(_load, tell), wrap_loader=False)


def _load(tell: Connection) -> Any:
    module, name = _APPLICATION.split(":")
    application = getattr(import_module(module), name)
    tell.send(True)
    return application
