import contextlib
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import psycopg
import pytest
import redis
from playwright.sync_api import expect, sync_playwright

from tests.live.server import PATIENCE, Server, eventually, free_port


def program(name, *other_names, folders=()):
    path = os.pathsep.join([*map(str, folders), os.environ["PATH"]])
    found = next(filter(None, (shutil.which(each, path=path) for each in (name, *other_names))), None)
    return found or pytest.skip(f"{name} is not installed")


@contextlib.contextmanager
def service(command, connect, refusal, **options):
    def answers():
        assert process.poll() is None, f"{command[0]} stopped"
        with contextlib.suppress(refusal):
            return connect()

    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options) as process:
        try:
            eventually(answers)
            yield
        finally:
            process.terminate()


@contextlib.contextmanager
def postgres():
    initdb = Path(program("initdb", folders=sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)))
    port = free_port()
    url = f"postgresql://postgres@127.0.0.1:{port}/postgres"
    with tempfile.TemporaryDirectory() as folder:
        options = {"cwd": folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            shutil.chown(folder, "nobody")
            options["user"] = "nobody"
        setup = [initdb, "--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync", "data"]
        subprocess.run(setup, check=True, capture_output=True, **options)
        command = [initdb.with_name("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", str(port), "-k", folder]
        with service(command, lambda: psycopg.connect(url).close() or True, psycopg.OperationalError, **options):
            yield url


@contextlib.contextmanager
def redis_server():
    port = free_port()
    url = f"redis://127.0.0.1:{port}"
    command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with service(command, redis.from_url(url).ping, redis.ConnectionError):
        yield url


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
        expect.set_options(timeout=PATIENCE * 1000)
        yield page
    assert faults == []
