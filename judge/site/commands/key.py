import click

from judge.core.errors import BadInput
from judge.gateway.access.roles import Role
from judge.site.startup import open_install


@click.group()
def key() -> None:
    """Create, list and revoke API keys."""


@key.command()
@click.argument("name")
@click.option("--role", required=True, type=click.Choice([role.value for role in Role]))
def create(name: str, role: str) -> None:
    """Print a new key, once. An agent is known by its key's NAME."""
    open_install()
    from judge.gateway.access.keys import create_key

    click.echo(create_key(name, Role(role), author="holdshort key create"))


@key.command("list")
def list_keys() -> None:
    """List the keys in force, by their first characters."""
    open_install()
    from judge.gateway.models import ApiKey

    for found in ApiKey.objects.filter(revoked_at=None).order_by("name", "pk"):
        used = f"last used {found.last_used_at:%Y-%m-%d %H:%M}" if found.last_used_at else "never used"
        click.echo(f"{found.prefix}  {found.created_at:%Y-%m-%d}  {found.role:<9} {found.name}  ({used})")


@key.command()
@click.argument("name")
def revoke(name: str) -> None:
    """Revoke every key called NAME, or the one whose first characters, as listed, are NAME."""
    open_install()
    from judge.gateway.access.keys import revoke_keys

    if not (count := revoke_keys(name, author="holdshort key revoke")):
        raise BadInput(f"No key in force is called {name}. `holdshort key list` shows them.")
    click.echo(f"Keys revoked: {count}.")
