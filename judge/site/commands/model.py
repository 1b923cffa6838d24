from collections.abc import Iterator
from contextlib import contextmanager

import click

from judge.core.errors import BadInput


@click.group()
def model() -> None:
    """Download language models for judges of type llama."""


@model.command()
@click.argument("name", required=False)
def pull(name: str | None) -> None:
    """Download a GGUF model from Hugging Face, and print the policy lines that use it.

    NAME is OWNER/REPO, OWNER/REPO:QUANT or OWNER/REPO/FILE.gguf. Without it, the recommended model is downloaded.
    Run this on each worker's host, as the user that the worker runs as.
    """
    import yaml

    from judge.backends.llama import download, files, names

    with _as_refusal():
        wanted = names.parse(name)
        if not isinstance(wanted, names.HubName):
            raise BadInput(f"{name} names a file on this machine, which a policy can use as it is.")
        click.echo(f"Pulling {wanted} ...", err=True)
        pulled = str(download.pull(wanted))
        file = files.find(pulled)
    click.echo(f"{_size(file.size)} in {file.path}\nTo use it, add this to the policy:\n", err=True)
    click.echo(yaml.safe_dump({"judges": {"deep": {"type": "llama", "model": pulled}}}, sort_keys=False), nl=False)


@model.command("list")
def list_models() -> None:
    """List the GGUF models downloaded to this machine."""
    from judge.backends.llama import files

    with _as_refusal():
        found = files.downloads()
    for name, file in found.items():
        click.echo(f"{_size(file.size):>9}  {name}")
    if not found:
        click.echo("There are none. `holdshort model pull` downloads the recommended model.", err=True)


@contextmanager
def _as_refusal() -> Iterator[None]:
    from judge.backends.provider import Down

    try:
        yield
    except Down as problem:
        raise BadInput(str(problem)) from None


def _size(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"
