"""Telling a worker of work that is already stored."""

import logging

from celery import current_app

logger = logging.getLogger(__name__)


def wake(task: str, row_id: int) -> None:
    try:
        current_app.send_task(task, [row_id], retry=False)
    except Exception as error:
        logger.warning("The broker took no message (%s). The sweep will send it again.", error)
