import click

from judge.gateway.roles import PEOPLE, Role
from judge.site.address import DEFAULT_URL, checked_public_url
from judge.site.startup import open_install


@click.group()
def user() -> None:
    """Let people into the console."""


@user.command()
@click.argument("name")
@click.option(
    "--role",
    type=click.Choice([role.value for role in Role if role in PEOPLE]),
    help="Needed for a new account. It replaces the role of an existing one.",
)
def link(name: str, role: str | None) -> None:
    """Print a one-time sign-in link, creating or recovering the account."""
    open_install()
    from django.conf import settings

    from judge.gateway.setup import installation
    from judge.site.banner import sign_in_link

    url = checked_public_url(settings.PUBLIC_URL or installation().start_url or DEFAULT_URL)
    click.echo(sign_in_link(url, name, Role(role) if role else None))
