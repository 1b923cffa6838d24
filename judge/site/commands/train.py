import json
from pathlib import Path
from typing import BinaryIO, TextIO

import click

from judge.core.errors import BadInput
from judge.core.parsing.files import DATA_BYTES, read_whole
from judge.site.commands import options
from judge.site.commands.scorer import show_comparison
from judge.site.startup import open_install


@click.command()
@click.argument("files", nargs=-1, type=click.File("rb"), metavar="[FILE]...")
@click.option("--out", type=click.Path(dir_okay=False, writable=True, path_type=Path), help="Write the scorer here.")
@click.option("--policy", "policy_file", type=click.File("rb"), metavar="FILE", help="The policy to read FILE under.")
@click.option("--from-reviews", is_flag=True, help="Fit a candidate to the stored labels instead.")
@click.option("--background", is_flag=True, help="With --from-reviews: leave the work to a Celery worker.")
def train(
    files: tuple[BinaryIO, ...], out: Path | None, policy_file: BinaryIO | None, from_reviews: bool, background: bool
) -> None:
    """Train a light scorer, from files or from the stored labels.

    Each FILE holds JSON Lines of {"label": "good" or "bad", "request": {...}, "group": ...}, plain or gzipped.
    Training never changes the scorer in force: `holdshort scorer activate` does.
    """
    if from_reviews == bool(files):
        raise click.UsageError("Give either FILE or --from-reviews.")
    if (background and (files or out)) or (policy_file and from_reviews):
        raise click.UsageError("--background goes with --from-reviews alone, and --policy with FILE.")
    if files:
        _write(out or Path("scorer.json"), _from_files(files, policy_file))
        return
    open_install()
    from judge.gateway import tasks
    from judge.gateway.analysis import learning

    if background:
        learning.check_enough_labels()
        tasks.train_from_reviews.delay()
        click.echo("A worker will train it. `holdshort scorer list` shows the candidate when it is done.")
        return
    candidate = learning.train_from_reviews()
    show_comparison(candidate)
    if out:
        _write(out, candidate.weights)


def _from_files(files: tuple[BinaryIO, ...], policy_file: BinaryIO | None) -> object:
    from judge.core.light import training

    policy, examples = options.policy_or_default(policy_file), []
    for file in files:
        with options.naming(file):
            examples += training.read_examples(read_whole(file, DATA_BYTES), policy)
    click.echo(f"Training on {len(examples)} labelled tool calls.")
    return training.train(examples).to_json()


def _write(out: Path, weights: object) -> None:
    try:
        out.write_text(json.dumps(weights, indent=1) + "\n")
    except OSError as error:
        raise BadInput(f"--out: {out} cannot be written: {error.strerror}.") from None
    click.echo(f"Wrote {out}. Try it with `holdshort check --model`, or add it with `holdshort scorer import`.")


@click.group()
def labels() -> None:
    """Work with the labels that people gave."""


@labels.command()
@click.argument("file", type=click.File("w", lazy=False), default="-")
def export(file: TextIO) -> None:
    """Write every labelled step as JSON Lines, in the form that `holdshort train` reads."""
    open_install()
    from judge.gateway.analysis.learning import labelled_rows

    count = 0
    for row in labelled_rows():
        click.echo(json.dumps(row), file)
        count += 1
    click.echo(f"Labelled steps exported: {count}.", err=True)
