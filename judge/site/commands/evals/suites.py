import shlex
from datetime import date
from pathlib import Path

import click

from judge.core.errors import BadInput
from judge.core.parsing.text import clip, counted
from judge.site.commands.evals import shared


@click.command()
@click.argument("folder", default="evals", type=click.Path(file_okay=False, path_type=Path))
def init(folder: Path) -> None:
    """Write a working example into FOLDER (default: evals): a suite, a prompt and an agent."""
    from evals.core.example import write_example

    suite = write_example(folder, date.today())
    click.echo(
        f"Wrote suite.yaml, prompt.md and agent.py in {folder}. Now:\n\n  holdshort eval run {shlex.quote(str(suite))}"
    )


@click.command()
@shared.suite
def check(path: Path) -> None:
    """Read a suite without running it, and show its age, new cases and near-duplicates."""
    from evals.core.files import read_suite
    from evals.core.health import age_of, near_duplicates

    suite = read_suite(path).suite
    age = age_of(suite.cases, date.today(), {})
    adversarial = sum(case.kind == "adversarial" for case in suite.cases)
    click.echo(
        f"{suite.name}: {counted(age.cases, 'case')}, {age.cases - adversarial} golden and {adversarial} adversarial."
    )
    if age.median is not None:
        click.echo(f"Age: {age.median} days at the median; the newest case is {age.newest} days old.")
        click.echo(f"New in the last 30 days: {age.new} ({age.new_share:.0%}), {age.standing} the aim of 10–20%.")
    if age.undated:
        click.echo(f"Without an `added` date: {age.undated}.")
    for first, second in near_duplicates(suite.cases):
        click.echo(f"Near-duplicates: {clip(first)} and {clip(second)}.")


@click.command()
@shared.suite
@click.option("--server", envvar="HOLDSHORT_URL", required=True, metavar="URL", help="Or set HOLDSHORT_URL.")
@shared.key
@click.option("--agent", default="", metavar="NAME", help="Only the cases made from this agent's steps.")
def pull(path: Path, server: str, key: str, agent: str) -> None:
    """Add the cases that people made from reviewed steps to a suite, for you to commit."""
    from evals.core.capture import as_yaml
    from evals.core.files import captured_path, read_suite
    from evals.core.remote import Server

    known, target = read_suite(path).suite.by_id(), captured_path(path)
    if not (new := [case for case in Server(server, key).captured(agent) if case.id not in known]):
        click.echo("There is no new case.")
        return
    try:
        with target.open("a", encoding="utf-8") as file:
            file.write(("\n" if file.tell() else "") + as_yaml(new))
    except OSError as error:
        raise BadInput(f"{target}: {error.strerror}.") from None
    click.echo(f"Cases added to {target}: {len(new)}. Read them for personal data before you commit.")
