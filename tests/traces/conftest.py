import pytest

from judge.gateway.traces.tasks import judge_spans
from tests.support.spans import export


@pytest.fixture
def send(gate):
    def post(*spans, by="agent"):
        return gate.ok("POST", "/v1/traces", export(*spans), by=by)

    return post


@pytest.fixture
def work(later, monkeypatch):
    """What the worker has done so many seconds later. By default, no span waits any longer."""
    monkeypatch.setattr("judge.gateway.storage.housekeeping._SECONDS_BETWEEN_BATCHES", 0)

    def after(seconds=7):
        later(seconds=seconds)
        judge_spans()

    return after
