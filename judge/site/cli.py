"""The `holdshort` command."""

from typing import Any

import click

from judge.core.errors import BadInput
from judge.site.commands import (
    audit,
    backup,
    calibrate,
    check,
    doctor,
    erase,
    evals,
    judge_test,
    key,
    model,
    policy,
    processes,
    scorer,
    serve,
    train,
    transcripts,
    user,
)


class _Refusal(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BadInput as error:
            raise _Refusal(str(error)) from None

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    commands=[
        *(serve.serve, key.key, user.user, check.check, policy.policy, train.train, scorer.scorer, train.labels),
        *(judge_test.judge, calibrate.calibrate, model.model),
        *(transcripts.import_transcripts, evals.evals, evals.release),
        *(backup.backup, backup.restore),
        *(doctor.doctor, erase.erase, audit.audit),
        *(processes.web, processes.worker, processes.beat),
    ],
)
@click.version_option(package_name="holdshort")
def main() -> None:
    """A gate for AI agents: rules, models and people judge each step before it runs."""


if __name__ == "__main__":
    main()
