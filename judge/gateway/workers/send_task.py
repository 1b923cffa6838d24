"""Telling a worker of work that is already stored. The caller never waits on the broker.

A message may be dropped, since whatever it stands for is a row that a worker or a sweep finds again.
"""

import atexit
import logging
import os
import threading
import time
from dataclasses import dataclass

from celery import current_app

logger = logging.getLogger(__name__)

# A queue this long has no worker, or a busy one, and more messages would not get the work done sooner.
MOST_QUEUED = 50
_MOST_UNSENT = 1000
# What is asked for meanwhile goes as one message.
_SECONDS_BETWEEN_ROUNDS = 0.025
_SECONDS_AFTER_FAILURE = 1.0
_SECONDS_AT_EXIT = 1.0


@dataclass(frozen=True)
class Message:
    task: str
    arguments: tuple[int | str, ...] = ()
    # By default, the one that the task is routed to.
    queue: str | None = None
    # For a scheduled message: the seconds until the next.
    every: float | None = None


def wake(task: str, *row_ids: int) -> None:
    send_soon(Message(task, row_ids))


def send_soon(message: Message, *, stands_for: object = None) -> None:
    """Of the unsent messages that are equal, or that stand for the same thing, one is sent."""
    _outbox.add(stands_for or message, message)


def flush(seconds: float = _SECONDS_AT_EXIT) -> bool:
    """Wait until nothing is left to send. False if the time ran out."""
    return _outbox.flush(seconds)


class _Outbox:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._unsent: dict[object, Message] = {}
        self._started = self._sending = self._failing = False

    def add(self, key: object, message: Message) -> None:
        with self._changed:
            if key in self._unsent or len(self._unsent) >= _MOST_UNSENT:
                return
            self._unsent[key] = message
            self._changed.notify_all()
            if not self._started:
                threading.Thread(target=self._keep_sending, name="outbox", daemon=True).start()
                self._started = True

    def flush(self, seconds: float) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: not self._unsent and not self._sending, seconds)

    def _keep_sending(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._unsent)
                messages, self._unsent, self._sending = list(self._unsent.values()), {}, True
            self._send(messages)
            with self._changed:
                self._sending = False
                self._changed.notify_all()
            time.sleep(_SECONDS_AFTER_FAILURE if self._failing else _SECONDS_BETWEEN_ROUNDS)

    def _send(self, messages: list[Message]) -> None:
        try:
            for message in messages:
                _publish(message)
        except Exception as error:
            if not self._failing:
                logger.warning("The broker takes no messages (%s). The work is stored, and will be found.", error)
            self._failing = True
        else:
            self._failing = False


def _publish(message: Message) -> None:
    queue = message.queue or current_app.amqp.router.route({}, message.task)["queue"].name
    headers = {"every": message.every} if message.every else None
    with current_app.producer_or_acquire() as producer:
        if producer.channel.queue_declare(queue).message_count < MOST_QUEUED:
            current_app.send_task(
                message.task, message.arguments, queue=queue, headers=headers, producer=producer, retry=False
            )


def _start_afresh() -> None:
    """A forked child has none of its parent's threads."""
    global _outbox
    _outbox = _Outbox()


_outbox = _Outbox()
os.register_at_fork(after_in_child=_start_afresh)
atexit.register(flush)
