"""Real PostgreSQL and Redis servers that a test can stop, freeze and start again."""

import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import httpx
import psycopg
import pytest
import redis

from tests.support.server import eventually, free_port, running_processes


def program(name, *other_names, folders=()):
    path = os.pathsep.join([*map(str, folders), os.environ["PATH"]])
    found = next(filter(None, (shutil.which(each, path=path) for each in (name, *other_names))), None)
    return found or pytest.skip(f"{name} is not installed")


class Service:
    stop_signal = signal.SIGTERM

    def __enter__(self):
        self.port, self.folder, self.options = free_port(), tempfile.mkdtemp(), {}
        self.prepare()
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(self.command, cwd=self.folder, **quiet, **self.options)

        def answers():
            assert self.process.poll() is None, f"{self.command[0]} stopped"
            with contextlib.suppress(psycopg.OperationalError, redis.ConnectionError, httpx.TransportError):
                return self.ping()

        eventually(answers)

    def stop(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait()

    @contextlib.contextmanager
    def frozen(self):
        """It keeps its connections open, and answers nothing."""
        self.process.send_signal(signal.SIGSTOP)
        children = [pid for pid, parent, _ in running_processes() if parent == self.process.pid]
        try:
            _signal_all(children, signal.SIGSTOP)
            yield
        finally:
            _signal_all([*children, self.process.pid], signal.SIGCONT)


def _signal_all(pids, number):
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, number)


class Postgres(Service):
    stop_signal = signal.SIGQUIT  # at once, so that the next start has to recover

    def prepare(self):
        initdb = Path(program("initdb", folders=sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)))
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            shutil.chown(self.folder, "nobody")
            self.options["user"] = "nobody"
        setup = [initdb, "--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync", "data"]
        subprocess.run(setup, check=True, capture_output=True, cwd=self.folder, **self.options)
        self.url = f"postgresql://postgres@127.0.0.1:{self.port}/postgres"
        self.command = [initdb.with_name("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", "."]

    def ping(self):
        return psycopg.connect(self.url).close() or True

    def set_read_only(self, value):
        with psycopg.connect(self.url, autocommit=True, options="-c default_transaction_read_only=off") as connection:
            connection.execute(f"ALTER SYSTEM SET default_transaction_read_only = {value}")
            connection.execute("SELECT pg_reload_conf()")


class Redis(Service):
    def prepare(self):
        self.url = f"redis://127.0.0.1:{self.port}"
        self.command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]

    def ping(self):
        return redis.from_url(self.url).ping()

    def flush(self):
        redis.from_url(self.url).flushall()


class TlsRedis(Redis):
    """With a certificate that nobody vouches for, in `certificate`."""

    def prepare(self):
        self.url, self.certificate = f"rediss://localhost:{self.port}", f"{self.folder}/cert.pem"
        request = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=localhost"
        names = ["-addext", "subjectAltName=DNS:localhost"]
        subprocess.run([program("openssl"), *request.split(), *names], check=True, capture_output=True, cwd=self.folder)
        options = "--bind 127.0.0.1 --port 0 --tls-cert-file cert.pem --tls-key-file key.pem --tls-auth-clients no"
        self.command = [program("redis-server"), *options.split(), "--tls-port", str(self.port), "--save", ""]

    def ping(self):
        return redis.from_url(self.url, ssl_ca_certs=self.certificate).ping()


class PgBouncer(Service):
    """In transaction mode, with few connections, so that clients have to share them."""

    def __init__(self, postgres):
        self.postgres = postgres

    def prepare(self):
        if os.geteuid() == 0:
            shutil.chown(self.folder, "nobody")
            self.options["user"] = "nobody"
        Path(self.folder, "pool.ini").write_text(
            f"[databases]\npostgres = host=127.0.0.1 port={self.postgres.port} user=postgres\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\nauth_type = any\n"
            "pool_mode = transaction\ndefault_pool_size = 3\nmin_pool_size = 3\nserver_round_robin = 1\n"
        )
        self.url = f"postgresql://postgres@127.0.0.1:{self.port}/postgres"
        self.command = [program("pgbouncer", folders=["/usr/sbin"]), "pool.ini"]

    def ping(self):
        with psycopg.connect(self.url) as connection:
            return connection.execute("SELECT 1")
