import logging
import threading
import time
from typing import Any

from celery import Celery, Task
from celery.signals import task_prerun

from judge.core.parsing.text import clip

logger = logging.getLogger(__name__)

_TASKS = [
    "judge.gateway.tasks",
    "judge.gateway.notifications.tasks",
    "judge.gateway.traces.tasks",
    "reviews.tasks",
    "evals.tasks",
]


_last_started: dict[tuple[Any, ...], float] = {}
_under_way: set[tuple[Any, ...]] = set()
_starting = threading.Lock()


def _takes_its_turn(job: tuple[Any, ...], every: float) -> bool:
    """Of the scheduled messages that piled up while a worker was away, or while the last one ran, one is enough."""
    now = time.monotonic()
    with _starting:
        if job in _under_way or (job in _last_started and now - _last_started[job] < every / 2):
            return False
        _last_started[job] = now
        _under_way.add(job)
    return True


class _Patient(Task):  # type: ignore[type-arg]
    """Work is a row, and is asked for again. So an outage of the database is worth a line, not a traceback."""

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        from judge.gateway.storage import outages

        job, every = (self.name, *arguments), (self.request.headers or {}).get("every")
        if every and not _takes_its_turn(job, every):
            return None
        try:
            return super().__call__(*arguments, **named)
        except Exception as error:
            if not outages.is_outage(error):
                raise
            outages.reconnect_if_read_only(error)
            logger.error("The database is not available to %s: %s", self.name, clip(str(error), 200))
            return None
        finally:
            if every:
                _under_way.discard(job)


app = Celery("holdshort", task_cls=_Patient, include=_TASKS, config_source="judge.site.celery_settings")
# Without this, threads other than the first would get an unconfigured app of Celery's own.
app.set_default()


@task_prerun.connect
def _drop_broken_connections(**details: object) -> None:
    from django.db import close_old_connections

    close_old_connections()
