import json
import sqlite3
import sys
from contextlib import redirect_stdout
from typing import TYPE_CHECKING, BinaryIO

import click

from judge.core.errors import BadInput
from judge.core.vocabulary import Mode, Verdict
from judge.site.commands import options

if TYPE_CHECKING:
    from judge.core.cascade.dry_run import DryRun
    from judge.core.parsing.json_records import Record

_ALLOWED, _SOME_STOPPED, _BAD_INPUT = 0, 1, 2
# Nothing is stored, so there is no review to name or to approve.
_UNSTORED = dict.fromkeys(("id", "url", "approval", "redeem_by", "edits"))


@click.command()
@click.argument("file", type=click.File("rb"))
@click.option("--policy", "policy_file", type=click.File("rb"), metavar="FILE", help="Instead of the default policy.")
@click.option("--model", "model_file", type=click.File("rb"), metavar="FILE", help="A scorer from `holdshort train`.")
@click.option("--agent", default="", metavar="NAME", help="The agent's name, for rules that read it.")
def check(file: BinaryIO, policy_file: BinaryIO | None, model_file: BinaryIO | None, agent: str) -> None:
    """Judge a file of requests, with no server.

    FILE holds JSON Lines or one JSON array; - is standard input. Every rule and point counts as enforced, and
    nothing is stored. Exits with 0 when all are allowed, 1 when some are not, and 2 on bad input.
    """
    from judge.backends.tiers import all_models
    from judge.core.cascade.dry_run import DryRun
    from judge.core.light import shipped_scorer
    from judge.core.parsing.json_records import stream_records

    policy = options.policy_or_default(policy_file)
    gate = DryRun(
        policy, all_models(policy, options.read_scorer(model_file) if model_file else shipped_scorer()), agent
    )
    statuses = set()
    with options.naming(file):
        for record in stream_records(file):
            statuses.add(_answer(gate, record))
        if not statuses:
            raise BadInput("there are no requests in it.")
    raise SystemExit(max(statuses))


def _answer(gate: "DryRun", record: "Record") -> int:
    """Prints the reply, and returns the exit status that it calls for."""
    from judge.core.request import PARAMS_FIELDS, read_request

    try:
        with redirect_stdout(sys.stderr):  # what an evaluator prints must not mix with the replies
            judgement = gate.judge(read_request(record.load(spare=PARAMS_FIELDS)))
    except BadInput as error:
        problem = {"code": error.code, "message": f"line {record.line}: {error}", "line": record.line}
        click.echo(json.dumps({"error": problem, "line": record.line}))
        return _BAD_INPUT
    except sqlite3.OperationalError as error:
        raise BadInput(f"line {record.line}: its run cannot be kept in the temporary folder: {error}.") from None
    enforced = {"mode": Mode.ENFORCE, "would_verdict": judgement.verdict, "would_final": True}
    click.echo(json.dumps({**judgement.as_json(), **enforced, **_UNSTORED}))
    return _ALLOWED if judgement.verdict is Verdict.ALLOW else _SOME_STOPPED
