"""Restoring in one transaction: drop the tables, build them as the backup knew them, fill them, migrate forward."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import IO

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management.color import no_style
from django.db import IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder

from judge.core.errors import BadInput
from judge.core.parsing.text import clip
from judge.gateway import audit
from judge.gateway.models import SharedKey
from judge.site import environment, secret_key
from judge.site.backup import archive
from judge.site.backup.tables import columns_of, stored_models, write_rows
from judge.site.startup import pending_migrations

# What the first command leaves in a new database, with the most rows of each.
_OF_A_NEW_INSTALL = {"gateway_installation": 1, "gateway_policyversion": 1, "gateway_sharedkey": 1}
_DJANGOS_OWN = ("auth", "contenttypes")


def restore(file: IO[bytes], *, replace: bool = False) -> archive.Reader:
    backup = archive.Reader(file)
    _check_restorable(backup.header)
    # The key is written first and renamed last, so that a full disk cannot leave the data without it.
    with environment.exclusively("migrate"), _new_secret_key(backup.header), _one_transaction():
        pending_migrations()  # refuses a database with tables that this release would not know to drop
        if not replace:
            _check_empty()
        _drop_tables()
        _migrate_to(backup.header.migrations)
        _fill(backup)
        executor = MigrationExecutor(connection, progress_callback=_settle_checks)
        executor.migrate(executor.loader.graph.leaf_nodes())
        if secret_key.is_in_database():
            SharedKey.objects.create(pk=1, key=backup.header.secret_key)
        audit.record("holdshort restore", "restore", f"restored the backup made at {backup.header.created_at}")
    return backup


def _check_restorable(header: archive.Header) -> None:
    graph = MigrationExecutor(connection).loader.graph
    if unknown := [".".join(key) for key in header.migrations if key not in graph.nodes]:
        raise BadInput(
            f"The backup was made by a newer holdshort ({clip(header.release)}, with {clip(unknown[0])}). "
            "Upgrade this one first."
        )
    if os.environ.get(environment.SECRET_KEY, "") not in ("", header.secret_key):
        raise BadInput(
            f"{environment.SECRET_KEY} differs from the backup's key, so open approvals and sessions would stop "
            f"working. Set it to the old install's key, or unset it, and the backup's key is used."
        )


@contextmanager
def _new_secret_key(header: archive.Header) -> Iterator[None]:
    from_file = not os.environ.get(environment.SECRET_KEY)
    with archive.replacing(settings.DATA_DIR / "secret_key") if from_file else nullcontext() as file:
        if file:
            file.write(header.secret_key.encode())
            file.flush()
        yield


@contextmanager
def _one_transaction() -> Iterator[None]:
    # SQLite changes a schema inside a transaction only if foreign keys were off before it. `_fill` checks them.
    with connection.constraint_checks_disabled(), transaction.atomic():
        yield


def _check_empty() -> None:
    for model in stored_models():
        table = model._meta.db_table
        if (
            model._meta.app_label not in _DJANGOS_OWN
            and model._base_manager.all()[_OF_A_NEW_INSTALL.get(table, 0) :].exists()
        ):
            raise BadInput(
                f"This install is not empty: {table} has rows. Restore into a new data directory or database, "
                "or pass --replace to delete everything that is here."
            )


def _drop_tables() -> None:
    """Only holdshort's own, since the database may be shared."""
    ours = {model._meta.db_table for model in stored_models()} | {MigrationRecorder.Migration._meta.db_table}
    cascade = " CASCADE" if connection.vendor == "postgresql" else ""
    with connection.cursor() as cursor:
        for table in sorted(ours):
            cursor.execute(f"DROP TABLE IF EXISTS {connection.ops.quote_name(table)}{cascade}")


def _migrate_to(migrations: list[tuple[str, str]]) -> None:
    executor = MigrationExecutor(connection)
    # To Django, a target that an earlier one has applied means going back to it. So name only the last ones.
    followed = {parent.key for key in migrations for parent in executor.loader.graph.node_map[key].parents}
    executor.migrate([key for key in migrations if key not in followed])


def _settle_checks(*progress: object) -> None:
    """As a commit would. PostgreSQL alters no table with checks pending, and a migration may have un-deferred some."""
    if connection.vendor == "postgresql":
        connection.check_constraints()


def _fill(backup: archive.Reader) -> None:
    models = stored_models()
    missing = {model._meta.db_table: model for model in models}
    _settle_checks()
    with connection.cursor() as cursor:
        for table in missing:  # a migration may have put rows in
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(table)}")
        for table, columns, rows in backup.tables():
            model = missing.pop(str(table), None)
            if model is None or sorted(map(str, columns)) != sorted(columns_of(model)):
                raise archive.damaged(f"its table {clip(str(table))} does not match its migrations")
            try:
                write_rows(model, columns, rows)
            except BadInput:
                raise
            except (ValueError, TypeError, OverflowError, ValidationError, IntegrityError) as error:
                raise archive.damaged(f"a row does not fit {table} ({clip(str(error), 200)})") from None
        if missing:
            raise archive.damaged(f"it lacks the table {min(missing)}")
        connection.check_constraints()
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
