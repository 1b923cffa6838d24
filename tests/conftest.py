import os
import threading
from datetime import timedelta

import pytest
from django.core.cache import caches
from django.test import Client
from django.utils import timezone

import judge.site.celery  # noqa: F401
from tests.support.model_server import ScriptedModel
from tests.support.server import PATIENCE, Server
from tests.support.services import program

# These need the hosts, and the isolation that scripts/test-coding-agents gives them.
collect_ignore = [] if "CODING_AGENTS" in os.environ else ["coding_agents"]
collect_ignore += [] if "LITELLM_PROXY" in os.environ else ["litellm_proxy"]  # see scripts/test-litellm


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
    from tests.support.gate import LocalGate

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


@pytest.fixture
def signed_in(gate):
    from judge.gateway.access.accounts import create_link_token
    from judge.gateway.models import Account

    def browser(role="admin", **options):
        client = Client(**options)
        assert client.get(f"/sign-in/{create_link_token(role, role)}").status_code == 302
        Account.objects.filter(name=role).update(wants_undo=False)
        return client

    return browser


@pytest.fixture
def past(gate):
    """The demo's two weeks of traffic, with its labels and its sample, which are the same every time."""
    from judge.site.demo import DEMO_POLICY
    from judge.site.demo.history import send_history

    gate.import_policy(DEMO_POLICY)
    send_history(threading.Event(), runs=60)


@pytest.fixture
def server(tmp_path):
    """A server that has yet to be started."""
    with Server(tmp_path) as unstarted:
        yield unstarted


@pytest.fixture
def page():
    """A page in headless Chromium. A script error or a breach of the Content-Security-Policy fails the test."""
    from playwright.sync_api import expect, sync_playwright

    chromium = os.environ.get("CHROMIUM") or program("chromium", "chromium-browser", "google-chrome")
    faults = []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"]).new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.set_default_timeout(PATIENCE * 1000)
        expect.set_options(timeout=PATIENCE * 1000)
        yield page
    assert faults == []
