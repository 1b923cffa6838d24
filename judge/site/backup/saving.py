from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

from django.conf import settings
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model
from django.utils import timezone

from judge.core.errors import BadInput
from judge.gateway.analysis.counting import snapshot
from judge.gateway.models import SharedKey
from judge.site.backup import archive
from judge.site.backup.tables import columns_of, read_rows, stored_models
from judge.site.startup import pending_migrations


def save(path: Path) -> int:
    """Write every table as of one moment, without holding up a writer. It migrates nothing. Returns the rows."""
    _check_replaceable(path)
    with snapshot():
        pending_migrations()  # refuses a database with tables that this release does not know
        if not (applied := sorted(MigrationRecorder(connection).applied_migrations())):
            raise BadInput("The database is empty, so there is nothing to back up.")
        header = archive.Header(
            release=version("holdshort"),
            created_at=timezone.now().isoformat(timespec="seconds"),
            migrations=applied,
            secret_key=str(settings.SECRET_KEY),
        )
        tables = ((model._meta.db_table, list(columns_of(model)), _rows_of(model)) for model in stored_models())
        with archive.replacing(path) as file:
            return archive.write(file, header, tables)


def _rows_of(model: type[Model]) -> Iterator[archive.Row]:
    """The header carries the secret key, wherever the install keeps it."""
    return iter(()) if model._meta.db_table == SharedKey._meta.db_table else read_rows(model)


def _check_replaceable(path: Path) -> None:
    """A slip of the hand must not cost a policy file, or the database itself."""
    if not path.exists() or (path.is_file() and not path.stat().st_size):
        return
    refusal = BadInput(f"{path} exists and is not a backup, so it is left alone. Choose another name.")
    if not path.is_file():
        raise refusal
    with path.open("rb") as file:
        try:
            archive.Reader(file)
        except BadInput:
            raise refusal from None
