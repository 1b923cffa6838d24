"""The release gate's commands."""

import click

from judge.site.commands.evals import grading, running, suites
from judge.site.commands.evals.releasing import release

__all__ = ["evals", "release"]


@click.group("eval", commands=[suites.init, suites.check, running.run, grading.grade, suites.pull])
def evals() -> None:
    """Score a prompt before it ships."""
