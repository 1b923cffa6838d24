import shutil
from types import SimpleNamespace

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from judge.gateway.storage import health


def test_a_recent_answer_is_given_again_without_the_database(db, monkeypatch):
    monkeypatch.setattr(health, "_FRESH_SECONDS", 600)
    state = health.Health()
    with CaptureQueriesContext(connection) as first:
        assert state.problem() == ""

    with CaptureQueriesContext(connection) as second:
        assert state.problem() == ""

    assert (bool(first.captured_queries), second.captured_queries) == (True, [])


@pytest.mark.parametrize(("total", "free", "problem"), [(2**30, 4096, health.DISK_FULL), (0, 0, "")])
def test_a_full_disk_is_reported_while_sqlites_log_still_has_room(db, settings, monkeypatch, total, free, problem):
    (settings.DATA_DIR / "broker").mkdir(exist_ok=True)  # for its sake, this disk counts with PostgreSQL too
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(total=total, free=free))

    assert health.Health().problem() == problem
