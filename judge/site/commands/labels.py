import json
from typing import TextIO

import click

from judge.site.startup import open_install


@click.group()
def labels() -> None:
    """Work with the labels that people gave."""


@labels.command()
@click.argument("file", type=click.File("w", lazy=False), default="-")
def export(file: TextIO) -> None:
    """Write every labelled step as JSON Lines, in the form that `holdshort train` reads."""
    open_install()
    from judge.gateway.analysis.learning import labelled_rows

    count = 0
    for row in labelled_rows():
        click.echo(json.dumps(row), file)
        count += 1
    click.echo(f"Labelled steps exported: {count}.", err=True)
