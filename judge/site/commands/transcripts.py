from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import click

from judge.core.errors import BadInput
from judge.core.parsing import fields
from judge.core.parsing.files import DATA_BYTES, read_whole
from judge.core.parsing.text import clip
from judge.core.vocabulary import Point, Verdict
from judge.site.commands import options
from judge.site.startup import open_install

if TYPE_CHECKING:
    from judge.gateway.intake.importing import Import

_BAD_INPUT = 2
_MOST_ROWS = 15
_MOST_PROBLEMS = 1000


@click.command("import")
@click.argument("files", type=click.File("rb", lazy=True), nargs=-1, required=True, metavar="FILE...")
@click.option("--agent", default="imported", show_default=True, metavar="NAME", help="Whose steps these are.")
@click.option("--calls-only", is_flag=True, help="Leave out tool results and final answers.")
def import_transcripts(files: tuple[BinaryIO, ...], agent: str, calls_only: bool) -> None:
    """Judge saved transcripts in shadow mode.

    FILE is JSON Lines or JSON from OpenAI, Anthropic, Bedrock, LangChain, Vercel, Langfuse or OpenTelemetry, or a
    Claude Code or Codex session; - is standard input. Importing twice adds nothing. Whatever cannot be read is named,
    the rest go on, and the exit status is 2.
    """
    if not fields.name({"--agent": agent}, "--agent").strip():
        raise BadInput("--agent: expected a name.")
    open_install()
    from judge.gateway import audit
    from judge.gateway.intake.importing import Import

    job, problems = Import(agent), 0
    for file in files:
        with file, options.naming(file):
            problems += _import_file(job, file, calls_only)
    if job.added:
        audit.record("holdshort import", "import", f"imported {job.added} steps of {agent} in shadow mode")
    _summarise(job)
    raise SystemExit(_BAD_INPUT if problems else 0)


def _import_file(job: "Import", file: BinaryIO, calls_only: bool) -> int:
    from tqdm import tqdm

    from judge.core.parsing.transcripts.files import BadLine, read_transcripts
    from judge.core.parsing.transcripts.messages import Transcript
    from judge.core.parsing.transcripts.steps import steps_of

    found = list(read_transcripts(read_whole(file, DATA_BYTES)))
    if not found:
        raise BadInput("there are no conversations in it.")
    transcripts = [each for each in found if isinstance(each, Transcript)]
    problems = [each for each in found if isinstance(each, BadLine)]
    total = sum(1 for each in transcripts for _ in steps_of(each))
    with tqdm(total=total, desc=Path(file.name).name, unit=" steps") as bar:
        for transcript in transcripts:
            for step in steps_of(transcript):
                try:
                    if step["point"] == Point.BEFORE_TOOL_CALL or not calls_only:
                        job.add(step)
                except BadInput as error:
                    problems.append(BadLine(transcript.line, str(error)))
                bar.update()
    distinct = sorted(set(problems), key=lambda each: each.line)
    for problem in distinct[:_MOST_PROBLEMS]:
        click.echo(f"{file.name}: line {problem.line}: {problem.message}", err=True)
    if len(distinct) > _MOST_PROBLEMS:
        click.echo(f"{file.name}: and {len(distinct) - _MOST_PROBLEMS} more that cannot be read.", err=True)
    skipped: Counter[str] = sum((each.skipped for each in transcripts), Counter())
    for kind, count in skipped.most_common():
        line = next(each.line for each in transcripts if kind in each.skipped)
        click.echo(f"{file.name}: line {line}: skipped {count} of the unknown kind {clip(kind)!r}, unjudged.", err=True)
    if not total and not problems and not skipped:
        raise BadInput("there are no calls, results or answers in it.")
    return len(problems) + skipped.total()


def _summarise(job: "Import") -> None:
    click.echo(f"Steps added: {job.added}. Already there: {job.known}.")
    if not job.added:
        return
    rows = sorted(job.verdicts.items(), key=lambda row: (row[1][Verdict.ALLOW] - row[1].total(), row[0]))
    click.echo(f"\n{'action':40} {'steps':>7} {'would deny':>11} {'would hold':>11}")
    for name, counts in rows[:_MOST_ROWS]:
        click.echo(f"{clip(name, 40):40} {counts.total():7} {counts[Verdict.DENY]:11} {counts[Verdict.REVIEW]:11}")
    if job.still_with_a_model:
        click.echo(f"\n{job.still_with_a_model} of those held await a language model, which a running server will ask.")
    click.echo("\nThe console's Misfires page has every action, and lets you label what would have been stopped.")
