import logging
from typing import Any

from celery import Celery, Task
from celery.signals import task_prerun

from judge.core.parsing.text import clip

logger = logging.getLogger(__name__)

_TASKS = [
    "judge.gateway.tasks",
    "judge.gateway.notifications.tasks",
    "reviews.tasks",
    "evals.tasks",
]


class _Patient(Task):  # type: ignore[type-arg]
    """Work is a row, and is asked for again. So an outage of the database is worth a line, not a traceback."""

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        from judge.gateway.storage import outages

        try:
            return super().__call__(*arguments, **named)
        except Exception as error:
            if not outages.is_outage(error):
                raise
            outages.reconnect_if_read_only(error)
            logger.error("The database is not available to %s: %s", self.name, clip(str(error), 200))
            return None


app = Celery("holdshort", task_cls=_Patient, include=_TASKS, config_source="judge.site.celery_settings")
# Without this, threads other than the first would get an unconfigured app of Celery's own.
app.set_default()


@task_prerun.connect
def _drop_broken_connections(**details: object) -> None:
    from django.db import close_old_connections

    close_old_connections()
