from typing import BinaryIO

import click

from judge.site.commands import options
from judge.site.commands.replay import replay
from judge.site.startup import open_install


@click.group(commands=[replay])
def policy() -> None:
    """Read, try out and replace the policy in force."""


@policy.command("import")
@click.argument("file", type=click.File("rb"))
@click.option("--note", default="", help="Why, for the history.")
@click.option("--based-on", type=click.IntRange(1), metavar="N", help="Refuse unless version N is still in force.")
def import_policy(file: BinaryIO, note: str, based_on: int | None) -> None:
    """Put FILE in force at once. A bad one is refused, and the previous one stays."""
    text = options.accepted_policy_text(file)
    open_install()
    from judge.core.policy.policy_file import parse_policy
    from judge.gateway.config.configure import set_policy

    saved = set_policy(text, author="holdshort policy import", note=note, based_on=based_on)
    click.echo(f"Policy version {saved.pk} is in force.")
    if parse_policy(text).judges.language_models:
        click.echo("It names a language model. `holdshort doctor` checks that the model answers.", err=True)


@policy.command()
@click.option("--version", type=click.IntRange(1), metavar="N", help="An earlier version.")
def export(version: int | None) -> None:
    """Print the policy in force."""
    open_install()
    from judge.gateway.config.configure import policy_version
    from judge.gateway.config.setup import installation

    click.echo((policy_version(version) if version else installation().policy).text, nl=False)


@policy.command()
def history() -> None:
    """List the versions. The last is in force."""
    open_install()
    from judge.gateway.models import PolicyVersion

    for version in PolicyVersion.objects.defer("text").order_by("pk"):
        click.echo(f"{version.pk:>4}  {version.created_at:%Y-%m-%d %H:%M}  {version.author}  {version.note}".rstrip())


@policy.command()
@click.argument("version", type=click.IntRange(1))
def rollback(version: int) -> None:
    """Put the text of VERSION in force again, as a new version."""
    open_install()
    from judge.gateway.config.configure import roll_back_policy

    click.echo(f"Policy version {roll_back_policy(version, author='holdshort policy rollback').pk} is in force.")
