import click


@click.command("import")
def import_transcripts() -> None:
    """Judge saved transcripts in shadow mode."""
