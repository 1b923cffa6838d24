"""Celery's scheduler, sending as everything else does: never into a long queue, and never waiting on the broker."""

import threading
from typing import Any

from celery import Celery, beat

from judge.gateway.workers.send_task import Message, send_soon


class Scheduler(beat.Scheduler):
    producer: Any = None  # Celery would connect here, and stop if it could not

    def apply_entry(self, entry: Any, producer: Any = None) -> None:
        every = entry.options.get("headers", {}).get("every")
        send_soon(Message(entry.task, tuple(entry.args), entry.options.get("queue"), every))

    def adjust(self, n: Any, drift: float = 0) -> Any:
        """Celery wakes a little early, and then spins until the entry is due."""
        return n

    def install_default_entries(self, data: Any) -> None:
        """No results are stored, so none need cleaning up."""


def run_in_background(app: "Celery[Any]") -> None:
    service = beat.Service(app, scheduler_cls=Scheduler)
    threading.Thread(target=service.start, name="scheduler", daemon=True).start()
