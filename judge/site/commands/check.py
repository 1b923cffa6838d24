import json
import sys
from contextlib import redirect_stdout
from typing import BinaryIO

import click

from judge.core.errors import BadInput
from judge.core.vocabulary import Mode, Verdict
from judge.site.commands import options

_SOME_STOPPED, _BAD_INPUT = 1, 2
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
    from judge.core.parsing.json_records import read_records
    from judge.core.request import PARAMS_FIELDS, read_request

    policy = options.policy_or_default(policy_file)
    gate = DryRun(
        policy, all_models(policy, options.read_scorer(model_file) if model_file else shipped_scorer()), agent
    )
    with options.naming(file):
        records = list(read_records(file.read()))
        if not records:
            raise BadInput("there are no requests in it.")
    status = 0
    for record in records:
        try:
            with redirect_stdout(sys.stderr):  # what an evaluator prints must not mix with the replies
                judgement = gate.judge(read_request(record.load(spare=PARAMS_FIELDS)))
        except BadInput as error:
            problem = {"code": error.code, "message": f"line {record.line}: {error}", "line": record.line}
            click.echo(json.dumps({"error": problem, "line": record.line}))
            status = _BAD_INPUT
            continue
        enforced = {"mode": Mode.ENFORCE, "would_verdict": judgement.verdict, "would_final": True}
        click.echo(json.dumps({**judgement.as_json(), **enforced, **_UNSTORED}))
        if judgement.verdict is not Verdict.ALLOW:
            status = max(status, _SOME_STOPPED)
    raise SystemExit(status)
