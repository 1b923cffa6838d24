from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from judge.core.errors import BadInput
from judge.core.parsing.text import clip
from judge.site.commands import options
from judge.site.startup import open_install

if TYPE_CHECKING:
    from judge.gateway.models import TrainedScorer

_SHIPPED = "shipped"


@click.group()
def scorer() -> None:
    """Compare light scorers, and choose the one in force."""


@scorer.command("list")
def list_scorers() -> None:
    """List the scorers. A * marks the one in force."""
    open_install()
    from judge.gateway.config.setup import as_scorer, installation
    from judge.gateway.models import TrainedScorer

    in_force = installation().scorer
    for stored in [None, *TrainedScorer.objects.order_by("pk")]:
        mark, name = "*" if stored == in_force else " ", stored.pk if stored else _SHIPPED
        click.echo(f"{mark} {name:<8} {as_scorer(stored).version}  {_origin(stored)}")


@scorer.command()
@click.argument("name")
def show(name: str) -> None:
    """Show how a candidate compared with the scorer then in force."""
    stored = _find(name)
    if stored is None or stored.report is None:
        raise BadInput(f"Scorer {name} was not fitted here, so it has no comparison.")
    show_comparison(stored)


@scorer.command()
@click.argument("name")
def activate(name: str) -> None:
    """Put a scorer in force at once. NAME is its number, or `shipped`."""
    stored = _find(name)
    from judge.gateway.analysis import learning

    with _audited("activate") as record:
        learning.activate(stored)
        record(f"activated scorer {name}")
    click.echo(f"Scorer {name} is in force. `holdshort scorer rollback` goes back.")


@scorer.command()
def rollback() -> None:
    """Go back to the scorer that was in force before this one."""
    open_install()
    from judge.gateway.analysis.learning import roll_back

    with _audited("rollback") as record:
        stored = roll_back()
        record(f"went back to scorer {stored.pk if stored else _SHIPPED}")
    click.echo(f"Scorer {stored.pk if stored else _SHIPPED} is in force.")


@scorer.command("import")
@click.argument("file", type=click.File("rb"))
def import_file(file: BinaryIO) -> None:
    """Add a scorer that `holdshort train` wrote. It is not put in force."""
    read = options.read_scorer(file)
    open_install()
    from judge.gateway.analysis.learning import import_scorer

    with _audited("import") as record:
        number = import_scorer(read).pk
        record(f"added scorer {number}")
    click.echo(f"Added as scorer {number}. `holdshort scorer activate {number}` puts it in force.")


@contextmanager
def _audited(command: str) -> Iterator[Callable[[str], object]]:
    from django.db import transaction

    from judge.gateway import audit

    with transaction.atomic():
        yield partial(audit.record, f"holdshort scorer {command}", "scorer")


def show_comparison(candidate: "TrainedScorer") -> None:
    report = candidate.report
    held_out = report["overall"]["good"] + report["overall"]["bad"]
    click.echo(f"Scorer {candidate.pk} was fitted to {report['fitted']} labels.")
    click.echo(f"On {held_out} others, scorer {report['against'] or _SHIPPED} -> scorer {candidate.pk}:\n")
    rows = [("action", "bad steps caught", "false alarms", "good steps denied")]
    rows += [_cells(clip(action, 40), counts) for action, counts in report["actions"].items()]
    rows.append(_cells("(all)", report["overall"]))
    width = max(len(row[0]) for row in rows)
    for action, *cells in rows:
        click.echo(f"{action:<{width}}" + "".join(f"{cell:>22}" for cell in cells))
    click.echo(f"\n`holdshort scorer activate {candidate.pk}` puts it in force.")


def _cells(action: str, counts: dict[str, Any]) -> tuple[str, str, str, str]:
    def change(measure: str, label: str) -> str:
        before, after = counts["current"][measure], counts["candidate"][measure]
        return f"{before} -> {after} of {counts[label]}" if counts[label] else "-"

    return action, change("caught", "bad"), change("false_alarms", "good"), change("good_denied", "good")


def _origin(stored: "TrainedScorer | None") -> str:
    if stored is None:
        return "comes with holdshort"
    made = f"fitted to {stored.report['fitted']} labels" if stored.report else "imported"
    return f"{made}, {stored.created_at:%Y-%m-%d %H:%M} UTC"


def _find(name: str) -> "TrainedScorer | None":
    open_install()
    from judge.gateway.models import TrainedScorer

    found = TrainedScorer.objects.filter(pk=int(name)).first() if name.isdecimal() and len(name) < 19 else None
    if found is None and name != _SHIPPED:
        raise BadInput(f"There is no scorer {clip(name)}. `holdshort scorer list` shows them.")
    return found
