from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import click

from judge.core.errors import BadInput
from judge.core.vocabulary import Tier
from judge.site.commands import exams
from judge.site.startup import open_install

if TYPE_CHECKING:
    from judge.backends.exam.calibrating import Reading
    from judge.core.parsing.labelled import LabelledStep
    from judge.core.policy import Policy


@click.command()
@click.argument("file", type=click.File("rb"), required=False)
@click.option("--tier", type=click.Choice(["light", "deep"]), help="Needed when both are language models.")
@exams.policy_option
@click.option(
    "--limit", default=500, show_default=True, type=click.IntRange(1), metavar="N", help="Stored labels to use."
)
@exams.jobs_option
@click.option("--apply", is_flag=True, help="Write the fit into the policy in force, or into the --policy file.")
def calibrate(
    file: BinaryIO | None, tier: str | None, policy_file: BinaryIO | None, limit: int, jobs: int, apply: bool
) -> None:
    """Fit a language model's probabilities to labels.

    The labels come from FILE, in the form that `holdshort judge test` reads, or else from the newest that people
    gave. The model is asked about each step.
    """
    open_install()
    import yaml

    from judge.backends.exam import calibrating
    from judge.backends.tiers import language_judges
    from judge.core.policy.policy_file import parse_policy
    from judge.gateway.analysis.learning import labelled_steps

    policy = parse_policy(text := exams.policy_text(policy_file))
    chosen = _chosen_tier(policy, tier)
    steps = exams.read_steps(file) if file else labelled_steps(limit)
    calibrating.check_enough([step.bad for step in steps])
    readings = _readings(steps, policy, chosen, jobs)
    fit = calibrating.calibrate(readings, language_judges(policy)[chosen].fingerprint)
    click.echo(f"Fitted the {chosen} judge to {len(readings)} labels. Cross-validated, and lower is better:\n")
    for name, (before, after) in fit.errors.items():
        click.echo(f"  {name:<18} {before:.3f} -> {after:.3f}")
    if not fit.separates:
        raise click.ClickException(
            "The model's answers do not tell the good steps from the bad, and no fit can mend that."
        )
    if not fit.improves:
        click.echo("\nThe model's own probabilities do as well, so there is nothing to apply.")
    elif apply:
        click.echo(f"\n{_apply(text, chosen, fit.calibration.model_dump(), policy_file)}")
    else:
        lines = yaml.safe_dump({"calibration": fit.calibration.model_dump()}, sort_keys=False, default_flow_style=None)
        click.echo(f"\nRun it again with --apply, or put this under judges.{chosen}:\n\n{lines}", nl=False)


def _chosen_tier(policy: "Policy", tier: str | None) -> Tier:
    models = policy.judges.language_models
    if not models or (tier and tier not in models):
        raise BadInput(
            f"The policy has no language model{f' as its {tier} tier' if tier else ''}. "
            "The built-in scorer is fitted by `holdshort train`."
        )
    if not tier and len(models) > 1:
        raise BadInput("Both tiers are language models. Choose one with --tier.")
    return Tier(tier) if tier else next(iter(models))


def _readings(steps: list["LabelledStep"], policy: "Policy", tier: Tier, jobs: int) -> list["Reading"]:
    from judge.backends.exam.calibrating import Reading
    from judge.backends.exam.sitting import at_tier

    model = exams.ready_models(policy, [tier])[tier]
    readings, problems = [], []
    for answer in exams.sit(partial(at_tier, policy=policy, tier=tier, model=model), steps, jobs):
        risk = answer.reports[0].signals[0].meta.get("raw_risk")
        if risk is None:
            problems.append(answer.explanation)
        else:
            readings.append(Reading(risk, answer.step.bad, answer.step.group))
    if problems:
        click.echo(f"Steps left out for want of a trusted verdict: {len(problems)}. The first: {problems[0]}", err=True)
    return readings


def _apply(text: str, tier: Tier, calibration: object, policy_file: BinaryIO | None) -> str:
    from judge.core.policy.policy_edit import with_value
    from judge.gateway.config.configure import set_policy

    if policy_file is None:
        # Read again, since someone may have changed the policy while the model worked.
        edited = with_value(exams.policy_text(None), ("judges", tier.value, "calibration"), calibration)
        return f"Policy version {set_policy(edited, author='holdshort calibrate').pk} is in force."
    path = Path(policy_file.name)
    if not path.is_file():
        raise BadInput("--apply needs a --policy file that it can write to.")
    try:
        path.write_text(with_value(text, ("judges", tier.value, "calibration"), calibration), encoding="utf-8")
    except OSError as error:
        raise BadInput(f"{path} cannot be written: {error.strerror}.") from None
    return f"Wrote it to {path}. `holdshort policy import` puts that in force."
