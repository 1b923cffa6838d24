from typing import TextIO

import click

from judge.site.startup import open_install


@click.group()
def audit() -> None:
    """Work with the audit log."""


@audit.command()
@click.argument("file", type=click.File("w", encoding="utf-8", lazy=True), default="-")
@click.option("--format", "kind", type=click.Choice(["jsonl", "csv"]), help="By default csv for FILE.csv, else jsonl.")
@click.option("--since", default="", metavar="DATE", help="A UTC date, or a moment in ISO 8601.")
@click.option("--until", default="", metavar="DATE", help="A date is included, and a moment is not.")
def export(file: TextIO, kind: str | None, since: str, until: str) -> None:
    """Write who decided or changed what, the oldest first, with each call's arguments, edits and note."""
    open_install()
    from reviews.audit import entries, search

    events = search.search({"since": since, "until": until})
    file.writelines(entries.exported(events, kind or ("csv" if str(file.name).endswith(".csv") else "jsonl")))
