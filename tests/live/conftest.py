import contextlib
import os

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.server import PATIENCE, Server
from tests.support.services import Postgres, Redis, program


@contextlib.contextmanager
def postgres():
    with Postgres() as service:
        yield service.url


@contextlib.contextmanager
def redis_server():
    with Redis() as service:
        yield service.url


@pytest.fixture(scope="module", params=["sqlite", "postgresql-redis"])
def live(request, tmp_path_factory):
    """A server with two web processes, in enforce mode with RULES, on each kind of storage."""
    with contextlib.ExitStack() as stack:
        variables = {}
        if request.param != "sqlite":
            variables["HOLDSHORT_REDIS_URL"] = stack.enter_context(redis_server())
            variables["HOLDSHORT_DATABASE_URL"] = stack.enter_context(postgres())
        server = stack.enter_context(Server(tmp_path_factory.mktemp("live"), **variables))
        server.start("--mode", "enforce", "--web-workers", 2).set_policy()
        for role in ("agent", "reviewer"):
            server.key(role)
        yield server
        assert "Traceback" not in server.log


@pytest.fixture
def server(tmp_path):
    """A server that has yet to be started."""
    with Server(tmp_path) as unstarted:
        yield unstarted


@pytest.fixture
def page():
    """A page in headless Chromium. A script error or a breach of the Content-Security-Policy fails the test."""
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
