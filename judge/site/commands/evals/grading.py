import json
import sys
from contextlib import redirect_stdout
from typing import Any, BinaryIO

import click

from judge.core.errors import BadInput
from judge.core.parsing.files import DATA_BYTES, read_whole, unzipped
from judge.site.commands import options
from judge.site.commands.evals import shared

_BAD_INPUT = 2


@click.command()
@click.argument("file", type=click.File("rb"))
@shared.template
@shared.policy
@shared.fast
@click.option("--strict", is_flag=True, help="Exit with 1 when a run did not pass.")
def grade(file: BinaryIO, template: str | None, policy_file: BinaryIO | None, fast: bool, strict: bool) -> None:
    """Score recorded runs, one {case, messages} a line.

    Prints {passed, total, dimensions} for each, in order; - is standard input. A bad line gets an error object and
    the rest go on, and the exit status is then 2.
    """
    from evals.core.grading import Grade, Grader
    from evals.core.recorded import read_recorded
    from evals.core.suite import Scoring
    from judge.core.parsing.json_records import read_records

    scoring = Scoring.model_validate({"template": template or "balanced"})
    grader = Grader.of(scoring, options.policy_or_default(policy_file), "fast" if fast else "full")
    with options.naming(file):
        records = list(read_records(unzipped(read_whole(file, DATA_BYTES))))
        if not records:
            raise BadInput("there are no runs in it.")
    graded = []
    replies: list[Grade | dict[str, Any]] = []
    for record in records:
        try:
            case, run = read_recorded(record.load(), record.line)
        except BadInput as error:
            problem = {"code": error.code, "message": f"line {record.line}: {error}", "line": record.line}
            replies.append({"error": problem, "line": record.line})
            continue
        with redirect_stdout(sys.stderr):  # what an evaluator prints must not mix with the grades
            graded.append((run, grader.grade(case, run)))
        replies.append(graded[-1][1])
    grader.with_robustness(graded)
    for reply in replies:
        click.echo(json.dumps(reply if isinstance(reply, dict) else reply.model_dump(exclude={"against_previous"})))
    if len(graded) < len(records):
        raise SystemExit(_BAD_INPUT)
    if strict and not all(found.passed for _, found in graded):
        raise SystemExit(shared.GATE_FAILED)
