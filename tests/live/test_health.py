"""/healthz says whether a step could be stored, and why not."""

import resource
import sqlite3
from contextlib import closing

import psycopg
import pytest

from judge.site.address import answers
from tests.support.server import Server, at_once, eventually
from tests.support.services import Postgres


def start_web(server):
    server.process = server.spawn("web", "--port", server.port)
    eventually(lambda: answers(server.url, timeout=5))


def health(server):
    reply = server.call("GET", "/healthz", by=None)
    return reply.status_code, reply.json().get("error", {}).get("message", "")


def becomes(server, status, cause=""):
    found = eventually(lambda: (now := health(server))[0] == status and now)
    assert cause in found[1]


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="filling the disk takes Linux")
def test_on_sqlite(server):
    start_web(server)
    path = server.folder / "data" / "holdshort.sqlite3"

    with closing(sqlite3.connect(path, isolation_level=None)) as other:
        before = other.execute("PRAGMA data_version").fetchone()
        assert set(at_once(lambda _: health(server))) == {(200, "")}
        assert other.execute("PRAGMA data_version").fetchone() == before, "a probe commits nothing"

        other.execute("BEGIN IMMEDIATE")
        becomes(server, 503, "locked by another process")
        assert {status for status, _ in at_once(lambda _: health(server))} == {503}
        other.execute("ROLLBACK")
        becomes(server, 200)

    # There is room for a page or two, but not for a step.
    for room in (20_000, resource.RLIM_INFINITY):
        for pid in server.family():
            resource.prlimit(pid, resource.RLIMIT_FSIZE, (room, resource.RLIM_INFINITY))
        becomes(server, *((503, "disk is full") if room > 0 else (200,)))
    assert server.ask(action="get_order")["verdict"] == "allow"


def test_on_postgresql(tmp_path):
    with Postgres() as postgres, Server(tmp_path, HOLDSHORT_DATABASE_URL=postgres.url) as server:
        start_web(server)

        with psycopg.connect(postgres.url) as other:
            other.execute("LOCK TABLE gateway_action IN EXCLUSIVE MODE")
            becomes(server, 503, "locked by another process")
            other.rollback()
            other.execute("LOCK TABLE gateway_action IN ROW EXCLUSIVE MODE")  # as any agent's step does
            becomes(server, 200)

        postgres.set_read_only(True)
        becomes(server, 503, "read-only")
        postgres.set_read_only(False)
        becomes(server, 200)
