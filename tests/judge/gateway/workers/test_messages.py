"""What is sent to the broker, and that nobody waits for it."""

import threading

import pytest
from celery import current_app

from judge.gateway.workers import send_task
from judge.gateway.workers.model_queue import JUDGE_TASK
from tests.support.server import PATIENCE


@pytest.fixture
def silent_broker(monkeypatch):
    """Yields what has been sent, and the event that ends the silence."""
    sent, is_stuck, answers = [], threading.Event(), threading.Event()

    def publish(message):
        is_stuck.set()
        answers.wait()
        sent.append(message)

    assert send_task.flush(PATIENCE)
    monkeypatch.setattr(send_task, "_publish", publish)
    send_task.wake("holdshort.batch.first")
    assert is_stuck.wait(PATIENCE)
    yield sent, answers
    answers.set()
    assert send_task.flush(PATIENCE)


def test_steps_are_answered_while_the_broker_is_silent_and_then_ring_once(gate, model, silent_broker):
    sent, answers = silent_broker
    gate.set_policy(judges={"deep": model.settings()})

    assert [gate.ask(action="send_email")["status"] for _ in range(5)] == ["pending"] * 5
    assert (sent, send_task.flush(0)) == ([], False)

    answers.set()
    assert send_task.flush(PATIENCE)
    assert [message.task for message in sent[1:]] == [JUDGE_TASK]


def test_what_waits_for_a_silent_broker_is_bounded(silent_broker):
    sent, answers = silent_broker

    for row_id in range(5000):
        send_task.wake("holdshort.batch.replay", row_id)

    answers.set()
    assert send_task.flush(PATIENCE)
    assert len(sent) == 1 + 1000


def test_a_queue_that_nobody_reads_stops_growing(db):
    """With `db`, it runs on Redis too."""
    for number in range(2 * send_task.MOST_QUEUED):
        send_task.send_soon(send_task.Message("holdshort.pulse", (number,), queue="unread"))
    assert send_task.flush(PATIENCE)

    with current_app.connection_for_read() as connection:
        messages = list(iter(lambda: connection.default_channel.basic_get("unread", no_ack=True), None))

    assert [message.payload[0] for message in messages] == [[number] for number in range(send_task.MOST_QUEUED)]
