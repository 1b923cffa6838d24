"""PostgreSQL on loopback, with one and two web processes, beside SQLite. It needs PostgreSQL's programs."""

import time
from contextlib import ExitStack
from itertools import cycle

import psycopg

from benchmarks.install import Client, new_install
from benchmarks.server_speed import SETTLING_SECONDS, corpus_parser, side_by_side, steps_to_send
from tests.support.services import Postgres


def flush_commits(url: str, setting: str) -> None:
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"ALTER SYSTEM SET synchronous_commit = {setting}")
        connection.execute("SELECT pg_reload_conf()")


def main() -> None:
    steps = steps_to_send(corpus_parser(__doc__).parse_args().corpus)
    with ExitStack() as running:
        servers: dict[str, Client] = {}
        urls = [running.enter_context(Postgres()).url for _ in range(2)]
        for name, url, processes in (("SQLite", "", 1), ("PostgreSQL", urls[0], 1), ("With two", urls[1], 2)):
            install = running.enter_context(new_install(HOLDSHORT_DATABASE_URL=url))
            running.enter_context(install.serving("--web-workers", str(processes)))
            servers[name] = install.client()
        time.sleep(SETTLING_SECONDS)
        # SQLite does not wait for the disk at a commit, and PostgreSQL does. That wait is the disk's own.
        for setting in ("on", "off"):
            for url in urls:
                flush_commits(url, setting)
            side_by_side(f"With synchronous_commit {setting}", servers, cycle(steps))


if __name__ == "__main__":
    main()
