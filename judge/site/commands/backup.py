import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from judge.core.errors import BadInput
from judge.core.parsing.text import clip
from judge.site import environment, secret_key
from judge.site.startup import start_django


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, readable=False, path_type=Path))
def backup(file: Path) -> None:
    """Write the whole install to FILE, while it runs. FILE holds the secret key, so keep it as safe."""
    # Starting Django would make up a new key, and the backup would carry that in place of the install's.
    has_key = os.environ.get(environment.SECRET_KEY) or (environment.data_path() / "secret_key").exists()
    if not has_key and not secret_key.is_in_database():
        raise BadInput(
            f"There is no install in {environment.data_path()}. "
            f"Set {environment.DATA}, or {environment.SECRET_KEY}, as the server has it."
        )
    start_django()
    from judge.site.backup.saving import save

    with _explained(file, "No backup was written."):
        rows = save(file)
    click.echo(f"Backed up {rows} rows to {file} ({file.stat().st_size / 1e6:.1f} MB).")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Delete whatever this install holds.")
def restore(file: Path, replace: bool) -> None:
    """Restore FILE into an empty install, on SQLite or PostgreSQL. Stop this install's processes first."""
    start_django()
    from judge.site.backup import restoring

    with _explained(file, "Nothing was changed."), file.open("rb") as opened:
        restored = restoring.restore(opened, replace=replace)
    click.echo(f"Restored {restored.rows} rows, as they were at {restored.header.created_at}.")
    click.echo("Start holdshort. Any of its processes that were left running must be restarted.")


@contextmanager
def _explained(file: Path, outcome: str) -> Iterator[None]:
    from django.db import Error

    try:
        yield
    except BadInput as error:
        raise BadInput(f"{error} {outcome}", code=error.code) from None
    except Error as error:
        raise BadInput(f"The database refused: {clip(str(error), 300).rstrip('.')}. {outcome}") from None
    except OSError as error:
        raise BadInput(f"{file}: {error.strerror or error}. {outcome}") from None
