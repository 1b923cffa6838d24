import click

from judge.gateway.access.roles import PEOPLE, Role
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
    from django.urls import reverse

    from judge.gateway.access.accounts import create_link_token

    url = console_url()
    token = create_link_token(name, Role(role) if role else None, author="holdshort user link")
    click.echo(url + reverse("sign-in-link", args=[token]))


@user.command("list")
def list_users() -> None:
    """List the accounts, with their roles and last sign-ins."""
    open_install()
    from judge.gateway.models import Account

    for found in Account.objects.filter(removed_at=None).order_by("name"):
        seen = f"{found.last_login:%Y-%m-%d %H:%M}" if found.last_login else "never"
        click.echo(f"{found.role or 'none':<9} {seen:<16}  {found.name}{'  (single sign-on)' if found.subject else ''}")


@user.command()
@click.argument("name")
def remove(name: str) -> None:
    """Remove an account, and sign it out everywhere."""
    open_install()
    from judge.gateway.access import accounts

    accounts.remove(name, author="holdshort user remove")
    click.echo(f"{name} is removed.")


def console_url() -> str:
    """Where people reach the console, as far as a command can know."""
    from django.conf import settings

    from judge.gateway.config.setup import installation

    return checked_public_url(settings.PUBLIC_URL or installation().start_url or DEFAULT_URL)
