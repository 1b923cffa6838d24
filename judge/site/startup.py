"""Bringing Django and the database up, for every command that needs them."""

import os
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

from judge.core.errors import BadInput
from judge.site import environment, secret_key

_MIGRATION_LOCK = 0x686F6C64  # any number that no other user of the database locks


def start_django() -> None:
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "judge.site.settings"
    url = os.environ.get(environment.DATABASE_URL, "")
    if url and not url.startswith(("postgres://", "postgresql://")):
        raise BadInput(f"{environment.DATABASE_URL}: expected a postgresql:// URL. Leave it unset for SQLite.")
    redis_url = os.environ.get(environment.REDIS_URL, "")
    if redis_url and not redis_url.startswith(("redis://", "rediss://")):
        raise BadInput(f"{environment.REDIS_URL}: expected a redis:// or rediss:// URL. Leave it unset to do without.")
    _check_readable(environment.DATABASE_URL, url)
    _check_readable(environment.REDIS_URL, redis_url)
    try:
        django.setup()
    except OSError as error:
        raise BadInput(f"The data directory {environment.data_path()} cannot be used: {error.strerror}.") from None
    import judge.site.celery  # noqa: F401


def _check_readable(variable: str, url: str) -> None:
    try:
        _ = urlsplit(url).port
    except ValueError:  # whose message may quote the password
        raise BadInput(f"{variable}: not a URL. In a password, write / # ? and @ as %2F %23 %3F and %40.") from None


def pending_migrations() -> int:
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    executor = MigrationExecutor(connection)
    loader = executor.loader
    if unknown := sorted(set(loader.applied_migrations) - set(loader.disk_migrations)):
        raise BadInput(f"The database was written by a newer holdshort ({'.'.join(unknown[0])}). Upgrade this one.")
    return len(executor.migration_plan(loader.graph.leaf_nodes()))


def open_install() -> None:
    """Start Django on a database that is migrated, creating it if need be. Safe to run from many processes."""
    start_django()
    from django.core.management import call_command
    from django.db import DatabaseError, connection

    from judge.gateway.config.setup import installation

    try:
        with environment.exclusively("migrate"), _alone_among_hosts():
            if pending_migrations():
                call_command("migrate", verbosity=0, skip_checks=True)
            installation()
            if secret_key.is_in_database():
                secret_key.shared_key()  # made here, where no transaction can take it back
    except DatabaseError as error:
        raise BadInput(f"The database cannot be opened: {error}") from None
    finally:
        connection.close()


@contextmanager
def _alone_among_hosts() -> Iterator[None]:
    """The lock is a transaction's, on a connection of its own: behind PgBouncer a session's would never be freed."""
    from django.db import connections

    holder = connections.create_connection("default")
    if holder.vendor != "postgresql":
        yield
        return
    with closing(holder), holder.cursor() as cursor:
        while True:
            cursor.execute("BEGIN")
            cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
            cursor.execute("SELECT pg_try_advisory_xact_lock(%s)", [_MIGRATION_LOCK])
            if cursor.fetchone()[0]:
                break
            cursor.execute("ROLLBACK")  # waiting inside would keep a pooled connection from the one who migrates
            time.sleep(0.1)
        yield
        cursor.execute("ROLLBACK")
