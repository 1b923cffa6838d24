import os
from datetime import timedelta

import pytest
from django.core.cache import caches
from django.utils import timezone

import judge.site.celery  # noqa: F401
from tests.model_server import ScriptedModel

pytest.register_assert_rewrite("tests.gate", "tests.live.server")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="Fail any test that would be skipped, as CI does.")


def pytest_collection_modifyitems(config, items):
    """On PostgreSQL, only the tests that use this process's database are worth running again."""
    if "TEST_DATABASE_URL" in os.environ:
        items[:] = [item for item in items if {"db", "transactional_db"} & set(item.fixturenames)]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"--no-skips was given. {report.longrepr}"
    return report


@pytest.fixture
def gate(db, monkeypatch):
    # That thread would meet the test's open transaction.
    monkeypatch.setattr("judge.gateway.workers.leases._start_renewing", lambda: None)
    from tests.gate import LocalGate

    caches["verdicts"].clear()
    return LocalGate()


@pytest.fixture
def later(monkeypatch):
    """Moves the clock forward, as in later(minutes=16)."""

    def move(**duration):
        now = timezone.now
        monkeypatch.setattr(timezone, "now", lambda: now() + timedelta(**duration))

    return move


@pytest.fixture
def model():
    with ScriptedModel() as server:
        yield server
