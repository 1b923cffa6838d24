import click

from judge.core.errors import BadInput
from judge.core.parsing.text import clip
from judge.site.startup import open_install


@click.command()
@click.argument("pair", metavar="KEY=VALUE")
@click.option("--dry-run", is_flag=True, help="Only count them.")
def erase(pair: str, dry_run: bool) -> None:
    """Delete the requests whose metadata has this pair, such as customer=c-42.

    Labelled ones go too, and so do the other steps of their runs, unless those have another value for KEY. Verdicts,
    labels and totals stay. A review that is still held is denied. This cannot be undone.
    """
    key, _, value = pair.partition("=")
    if not key or not value:
        raise BadInput(f"Expected KEY=VALUE, such as customer=c-42; got {clip(pair)!r}.")
    open_install()
    from judge.gateway.storage import erasure

    count = erasure.count_of(key, value) if dry_run else erasure.erase_customer(key, value, author="holdshort erase")
    if count:
        click.echo(f"Requests {'that would be ' if dry_run else ''}erased: {count}.")
    else:
        click.echo(f"No stored request has {clip(key)}={clip(value)} in its metadata. Both must match exactly.")
