from typing import BinaryIO

import click

from judge.site.commands import options
from judge.site.startup import open_install


@click.group()
def policy() -> None:
    """Read and replace the policy in force."""


@policy.command("import")
@click.argument("file", type=click.File("rb"))
def import_policy(file: BinaryIO) -> None:
    """Put FILE in force at once. A bad one is refused, and the previous one stays."""
    text = options.accepted_policy_text(file)
    open_install()
    from judge.gateway.configure import set_policy

    click.echo(f"Policy version {set_policy(text, author='holdshort policy import').pk} is in force.")


@policy.command()
def export() -> None:
    """Print the policy in force."""
    open_install()
    from judge.gateway.setup import installation

    click.echo(installation().policy.text, nl=False)
