import gzip
import json
import re
import subprocess
import threading
from pathlib import Path

import httpx
import psycopg
import pytest

from tests.support.gate import refund
from tests.support.server import Server, eventually
from tests.support.services import Postgres

ODD = "nul \x00, lone \ud800, escape \ufdd0, tab \t, \\N, \r\n, 汉字 😀"


@pytest.fixture(scope="module")
def new_database():
    with Postgres() as postgres:
        url, made = postgres.url, []

        def create():
            made.append(f"db{len(made)}")
            with psycopg.connect(url, autocommit=True) as connection:
                connection.execute(f"CREATE DATABASE {made[-1]}")
            return {"HOLDSHORT_DATABASE_URL": f"{url.rpartition('/')[0]}/{made[-1]}"}

        yield create


@pytest.fixture
def install(tmp_path, request):
    def make(database="sqlite", **variables):
        folder = tmp_path / str(len(list(tmp_path.iterdir())))
        folder.mkdir()
        if database == "postgresql":
            variables |= request.getfixturevalue("new_database")()
        server = Server(folder, **variables)
        request.addfinalizer(server.__exit__)
        return server

    return make


def lines_of(path):
    return [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]


def tables_of(path):
    tables = {}
    for line in lines_of(path)[1:-1]:
        if isinstance(line, dict):
            columns, rows = line["columns"], tables.setdefault(line["table"], [])
        else:
            rows.append(dict(zip(columns, line, strict=True)))
    return {name: sorted(rows, key=json.dumps) for name, rows in tables.items()}


def contents(server):
    server.run("backup", "again")
    tables = tables_of(server.folder / "again")
    tables["gateway_auditevent"] = [row for row in tables["gateway_auditevent"] if row["kind"] != "restore"]
    return tables


@pytest.mark.parametrize(("source", "target"), [("sqlite", "postgresql"), ("postgresql", "sqlite")])
def test_a_backup_under_writes_moves_an_install_to_the_other_database(install, source, target):
    old, new = install(source), install(target)
    old.start("--mode", "enforce").set_policy()
    approved = old.hold(call_id=ODD, context_summary=ODD)
    assert old.decide(approved, "allow", note=ODD).status_code == 200
    cookies = httpx.get(old.wait_for(r"http\S+/sign-in/\S+")[0], trust_env=False).cookies
    answered, stopping = [], threading.Event()

    def write():
        while not stopping.is_set():
            said = [{"role": "user", "content": f"Refund {number}"} for number in range(len(answered) % 5 + 1)]
            answered.append(old.ask(**refund(5), run_id=f"run-{len(answered) // 5}", messages=said)["id"])

    writer = threading.Thread(target=write)
    writer.start()
    try:
        eventually(lambda: len(answered) > 10)
        before = list(answered)
        old.run("backup", "file")
        assert writer.is_alive()
    finally:
        stopping.set()
        writer.join()
    old.stop()

    file = old.folder / "file"
    tables = tables_of(file)
    steps = tables["gateway_action"]
    assert file.stat().st_mode & 0o777 == 0o600
    assert {uid.replace("-", "") for uid in before} <= {step["uid"] for step in steps}
    assert {step["id"] for step in steps} == {row["action_id"] for row in tables["gateway_payload"]}
    assert sum(run["calls"] for run in tables["gateway_run"]) == len(steps) - 1

    new.run("restore", file)
    assert contents(new) == tables
    new._keys = old._keys
    new.start()
    assert new.ask(**refund(call_id=ODD))["id"] == approved["id"]
    assert new.redeem(approved).status_code == 200
    assert new.hold(901)["id"] != approved["id"]
    assert httpx.get(f"{new.url}/audit", cookies=dict(cookies), trust_env=False).status_code == 200
    assert "Traceback" not in old.log + new.log


def test_hosts_that_share_postgresql_and_set_no_secret_key_agree_on_one(install, new_database):
    database = new_database()
    first, second, third = (install(**database) for _ in range(3))
    first.start("--mode", "enforce").set_policy()
    approved = first.hold()
    first.decide(approved, "allow")
    first.stop()

    second._keys = first._keys
    third.run("backup", "file")

    assert second.start().redeem(approved).status_code == 200
    assert lines_of(third.folder / "file")[0]["secret_key"] == (first.folder / "data/secret_key").read_text()


@pytest.fixture(scope="module")
def small_backup(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("small")) as server:
        server.create_key("from-the-backup", "agent")
        server.run("backup", "file")
    return server.folder / "file"


def packed(lines):
    return gzip.compress("".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines).encode())


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_a_refused_restore_changes_nothing(install, small_backup, database):
    server, whole, (header, *lines) = install(database), small_backup.read_bytes(), lines_of(small_backup)
    server.create_key("already-here", "agent")
    before, key = contents(server), (server.folder / "data/secret_key").read_text()
    first_row = next(number for number, line in enumerate(lines) if isinstance(line, list))
    bad = [
        ("cut short", whole[:-20]),
        ("cannot be unpacked", whole[:-8] + bytes(8)),
        ("count of its rows", packed([header, *lines[:-1], {"rows": 1}])),
        ("does not fit", packed([header, *lines[:first_row], [1], *lines[first_row + 1 :]])),
        ("newer holdshort", packed([{**header, "migrations": [["gateway", "9999_later"]]}, *lines])),
        ("not a backup", b"rules: []"),
    ]

    assert "not empty" in server.run("restore", small_backup, status=2).stderr
    for cause, data in bad:
        (server.folder / "bad").write_bytes(data)
        assert re.search(f"{cause}.*Nothing was changed", server.run("restore", "bad", "--replace", status=2).stderr)

    assert contents(server) == before
    assert (server.folder / "data/secret_key").read_text() == key
    server.run("restore", small_backup, "--replace")
    assert contents(server) == tables_of(small_backup)


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_a_backup_of_an_older_release_is_migrated_forward(install, database):
    old, new = install(), install(database)
    manage = [old.python, Path(__file__).parents[2] / "manage.py"]
    rows = (
        "from django.db import connection as c; c.cursor().execute('INSERT INTO gateway_account "
        "(name, role, password, failed_sign_ins) VALUES (%s, %s, %s, 3)', ['grace', 'ops', '!'])"
    )
    for command in (["migrate", "gateway", "0001"], ["shell", "-c", rows]):
        subprocess.run([*manage, *command], env=old.environment, check=True, capture_output=True)

    old.run("backup", "file")
    new.run("policy", "export")
    new.run("restore", old.folder / "file")

    assert "gateway_auditevent" not in tables_of(old.folder / "file")
    assert re.fullmatch(r"ops +never +grace\n", new.run("user", "list").stdout)


def test_the_commands_guard_the_secret_key_and_other_files(install, small_backup):
    server = install()
    assert "There is no install" in server.run("backup", "file", status=2).stderr
    server.run("policy", "export")
    assert "is not a backup" in server.run("backup", "data/holdshort.sqlite3", status=2).stderr
    assert "No such file" in server.run("backup", "nowhere/file", status=2).stderr

    other_key = install(HOLDSHORT_SECRET_KEY="another key")
    assert "differs from the backup's key" in other_key.run("restore", small_backup, status=2).stderr
