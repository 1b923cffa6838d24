"""These work on the install's database, as `holdshort key` does. From another host, use the API."""

import sys
from typing import TYPE_CHECKING

import click

from judge.core.errors import BadInput
from judge.core.parsing.text import clip
from judge.site.startup import open_install

if TYPE_CHECKING:
    from evals.models import Prompt, Version

_AUTHOR = "holdshort release"
_VERSIONS_LISTED = 10

_prompt_name = click.argument("prompt")
_version_name = click.argument("version")


@click.group()
def release() -> None:
    """Take a prompt version through its stages. PROMPT is its suite's name."""


def _prompt(name: str) -> "Prompt":
    open_install()
    from evals.selectors import find_prompt

    if found := find_prompt(name):
        return found
    raise BadInput(f"There is no prompt {clip(name)}. `holdshort eval run --server URL` uploads one.")


def _version(prompt: str, name: str) -> "Version":
    owner = _prompt(prompt)
    from evals.selectors import find_version

    if found := find_version(owner.name, name):
        return found
    raise BadInput(f"{prompt} has no version {clip(name)}. `holdshort release status {prompt}` lists them.")


def _show(version: "Version") -> None:
    from evals import selectors
    from evals.release import stages

    click.echo(f"{version.prompt.name} {version.name}" + ("" if version.serving == "none" else f" ({version.serving})"))
    for stage, record in stages.standing(version).items():
        click.echo(f"  {stage.label:<14}{record.status.replace('_', ' '):<13}{clip(record.note, 2000)}".rstrip())
    for one in selectors.comparisons(version) if version.serving == "canary" else ():
        canary, stable = (f"{rate.count} of {rate.samples}" for rate in (one.canary, one.stable))
        click.echo(f"  {one.name.capitalize():<14}{one.finding.replace('_', ' '):<13}{canary} against {stable}")


@release.command()
@click.argument("prompt", required=False)
@click.argument("version", required=False)
def status(prompt: str | None, version: str | None) -> None:
    """Show the stages of the latest versions."""
    open_install()
    from evals.models import Version

    versions = _prompt(prompt).versions.all() if prompt else Version.objects.all()
    found = [_version(prompt, version)] if prompt and version else list(versions.order_by("-pk")[:_VERSIONS_LISTED])
    for each in found:
        _show(each)
    if not found:
        click.echo("There is no version yet. `holdshort eval run --server URL` uploads one.")


@release.command()
@_prompt_name
@_version_name
@click.argument("stage", type=click.Choice(["local", "ci", "spot_check", "canary"]))
@click.option("--reason", required=True, help="It stays on the version's record.")
def skip(prompt: str, version: str, stage: str, reason: str) -> None:
    """Skip a stage that has not failed."""
    found = _version(prompt, version)
    from evals.models import Stage
    from evals.release import stages

    stages.skip(found, Stage(stage), reason=reason, author=_AUTHOR)
    _show(found)


@release.command()
@_prompt_name
@_version_name
@click.option("--user", "users", multiple=True, required=True, metavar="ID", help="An internal user. Repeat it.")
@click.option("--auto-rollback", is_flag=True, help="Withdraw it on a clear regression.")
def canary(prompt: str, version: str, users: tuple[str, ...], auto_rollback: bool) -> None:
    """Give a version to internal users."""
    found = _version(prompt, version)
    from evals.release import rollout

    rollout.start_canary(found, users=list(users), auto_rollback=auto_rollback, author=_AUTHOR)
    _show(found)


@release.command()
@_prompt_name
@_version_name
@click.option("--percent", default=5, show_default=True, help="From 5 to 10.")
def widen(prompt: str, version: str, percent: int) -> None:
    """Give the canary to a share of all users."""
    found = _version(prompt, version)
    from evals.release import rollout

    rollout.widen(found, percent=percent, author=_AUTHOR)
    _show(found)


@release.command()
@_prompt_name
@_version_name
def promote(prompt: str, version: str) -> None:
    """Give a version to all users."""
    found = _version(prompt, version)
    from evals.release import rollout

    rollout.release(found, author=_AUTHOR)
    _show(found)


@release.command()
@_prompt_name
@click.argument("version", required=False)
@click.option("--reason", default="")
@click.option("--accept-failure", is_flag=True, help="Go back even to a version that has since failed a safety case.")
def rollback(prompt: str, version: str | None, reason: str, accept_failure: bool) -> None:
    """Withdraw VERSION: by default the canary, or the stable version when there is none."""
    owner = _prompt(prompt)
    from evals.release import rollout

    found = _version(prompt, version) if version else rollout.to_withdraw(owner)
    if not accept_failure and (warning := rollout.rollback_warning(found)):
        if not sys.stdin.isatty():
            raise BadInput(f"{warning} To do so anyway, add --accept-failure.")
        accept_failure = click.confirm(f"{warning} Go on?", abort=True)
    rollout.roll_back(found, reason=reason, author=_AUTHOR, accept_failure=accept_failure)
    _show(found)
