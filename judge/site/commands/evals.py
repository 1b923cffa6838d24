import click


@click.group("eval")
def evals() -> None:
    """Score a prompt before it ships."""


@click.group()
def release() -> None:
    """Take a prompt version through its stages."""
