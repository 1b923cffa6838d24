import json
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from judge.core.errors import BadInput
from judge.core.parsing.text import clip
from judge.site.commands import options
from judge.site.commands.user import console_url
from judge.site.startup import open_install

if TYPE_CHECKING:
    from reviews.models.replays import Replay

_AUTHOR = "holdshort policy replay"
_SHOWN = 10


@click.command()
@click.argument("file", type=click.File("rb"))
@click.option("--days", default=7, show_default=True, type=click.IntRange(1), metavar="N", help="How far back to go.")
@click.option("--json", "as_json", is_flag=True, help="Print every changed step as a line of JSON.")
def replay(file: BinaryIO, days: int, as_json: bool) -> None:
    """Run the draft in FILE over stored traffic, and show what it would newly stop or allow.

    Nothing is put in force, and no language model is called. It needs no running server.
    """
    text = options.accepted_policy_text(file)
    if not text.strip():
        raise BadInput(f"{file.name} is empty. To try the defaults, put {{}} in it.")
    open_install()
    from reviews.replay import jobs
    from reviews.replay.comparing import Change

    job = jobs.create(text, days=days, author=_AUTHOR)
    _finish(job)
    skipped = f"Skipped: {job.erased} erased, {job.unreadable} unreadable."
    click.echo(f"Judged {job.judged} steps against policy version {job.against_id}. {skipped}", err=as_json)
    if as_json:
        for kind in Change:
            for row in _rows(job, kind):
                click.echo(json.dumps(row))
    else:
        _summarize(job)


def _finish(job: "Replay") -> None:
    from tqdm import tqdm

    from reviews.replay import jobs

    try:
        with tqdm(total=job.total, unit=" steps", disable=None, leave=False) as progress:
            while job.running:
                if not jobs.advance(job.pk):
                    time.sleep(0.1)  # it is over, or a worker has this slice
                job.refresh_from_db()
                progress.update(job.done - progress.n)
    except KeyboardInterrupt:
        jobs.cancel(job.pk, author=_AUTHOR)
        raise
    if job.status != job.DONE:
        raise click.ClickException(f"The replay ended early: {job.error or 'someone cancelled it.'}")


def _summarize(job: "Replay") -> None:
    from django.urls import reverse

    from reviews.replay import report

    for position, group in enumerate(report.groups(job)):
        if group.total:
            said = f"people said: {group.bad} bad, {group.good} good, {group.unlabelled} unlabelled"
            click.echo(f"\n{group.title}: {group.total} ({said})")
        elif position < 2:
            click.echo(f"\n{group.title}: 0")
        for row in _rows(job, group.kind, _SHOWN):
            change = f"{row['before']} -> {row['after']} by {clip(row['causes'])}"
            click.echo(f"  {clip(row['action'], 40)}  {change}  {row['label'] or 'unlabelled'}  {row['url']}")
        if group.total > _SHOWN:
            click.echo(f"  and {group.total - _SHOWN} more; --json lists them all")
    click.echo(f"\nIn the console: {console_url()}{reverse('replay', args=[job.pk])}")


def _rows(job: "Replay", kind: str, most: int | None = None) -> Iterator[dict[str, Any]]:
    from django.urls import reverse

    from reviews.replay import report

    console = console_url()
    for change in report.changes(job, kind)[:most].iterator(chunk_size=500):
        review = change.review
        yield {
            "change": change.kind,
            "id": str(review.uid),
            "url": console + reverse("case", args=[review.uid]),
            "agent": review.agent,
            "action": review.name,
            "before": change.before,
            "after": change.after,
            "causes": change.causes,
            "label": review.label or None,
        }
