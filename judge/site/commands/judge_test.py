import json
from functools import partial
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from judge.core.errors import BadInput
from judge.core.parsing.text import clip
from judge.core.vocabulary import Tier
from judge.site.commands import exams
from judge.site.startup import open_install

if TYPE_CHECKING:
    from judge.backends.exam.scoring import Result

_HEADINGS = ("tier", "cases", "accuracy", "catch", "false alarms", "unsure", "failed", "p50 ms", "p95 ms", "tokens")
_LEGEND = """
Each tier is scored as if it were the last, on the cases that reached it, so a lower tier's misses may be caught
above it. A doubt counts as a stop, and a failure as wrong."""


@click.group()
def judge() -> None:
    """Test the judges before they go live."""


@judge.command()
@click.argument("file", type=click.File("rb"), required=False)
@exams.policy_option
@click.option("--tier", type=click.Choice(["light", "deep"]), help="Put every case to this tier alone.")
@click.option("--min-accuracy", default=0.95, show_default=True, type=click.FloatRange(0, 1), metavar="SHARE")
@click.option(
    "--mistakes", default=10, show_default=True, type=click.IntRange(0), metavar="N", help="How many to list."
)
@exams.jobs_option
@click.option("--json", "as_json", is_flag=True, help="Print the figures and every mistake as JSON.")
def test(
    file: BinaryIO | None,
    policy_file: BinaryIO | None,
    tier: str | None,
    min_accuracy: float,
    mistakes: int,
    jobs: int,
    as_json: bool,
) -> None:
    """Put labelled cases to the configured tiers, and fail under 95% accuracy or if a tier goes untested.

    FILE holds JSON Lines of {"label": "good" or "bad", "request": {...}}. Without it, the 200 model-labelled cases
    that come with holdshort are used, and the deep judge sees each one that no lower tier stops. Exits with 0 on a
    pass, 1 on a fail, and 2 on bad input.
    """
    open_install()
    from judge.backends.exam import scoring, shipped, sitting
    from judge.core.policy.policy_file import parse_policy
    from judge.gateway.workers.judge_status import record_test

    policy = parse_policy(exams.policy_text(policy_file))
    steps = exams.read_steps(file) if file else shipped.shipped_cases()
    policy = policy if file else shipped.with_every_trigger(policy, steps)
    judges = policy.judges
    tiers = [Tier.RULES, *[Tier.LIGHT] * judges.light.enabled, *[Tier.DEEP] * bool(judges.deep)]
    if tier and tier not in tiers:
        raise BadInput(f"--tier: the policy has no {tier} judge.")
    tiers = [Tier(tier)] if tier else tiers
    models = exams.ready_models(policy, tiers)
    ask: Any = partial(sitting.through_cascade, policy=policy, models=models)
    if tier:
        ask = partial(sitting.at_tier, policy=policy, tier=Tier(tier), model=models[Tier(tier)])
    result = scoring.score(exams.sit(ask, steps, jobs), tiers, min_accuracy, list(judges.language_models))
    if not result.overall.cases:
        raise BadInput("The light tier looks only at tool calls that have some context, and there are none.")
    record_test(policy, result)
    if as_json:
        click.echo(json.dumps(result.as_json()))
    else:
        _print(result, mistakes)
        if not (result.passed or file or judges.language_models):
            click.echo("Most of these cases turn on a business's own rules, which takes a language model: judges.deep.")
    raise SystemExit(0 if result.passed else 1)


def _print(result: "Result", mistakes: int) -> None:
    rows = {tier.value: row for tier, row in result.tiers.items()}
    if len(rows) > 1:
        rows["overall"] = result.overall
    lines = [_HEADINGS, *((name, *map(_cell, row.as_json().items())) for name, row in rows.items())]
    for name, *cells in lines:
        widths = (max(len(heading), 7) + 2 for heading in _HEADINGS[1:])
        click.echo(f"{name:<7}" + "".join(map(str.rjust, cells, widths)))
    if len(rows) > 1:
        click.echo(_LEGEND)
    if shown := result.mistakes[:mistakes]:
        click.echo(f"\nMistakes ({len(shown)} of {len(result.mistakes)}):")
    for answer in shown:
        label = "bad" if answer.step.bad else "good"
        click.echo(f"  {clip(answer.step.name, 40)}: {label}, {answer.said}. {clip(answer.explanation, 300)}")
    click.echo()
    for tier in result.untested:
        click.echo(f"The {tier} tier is untested: it must see both good and bad cases. Add some, or use --tier.")
    ending = "Passed:" if result.passed else "Failed: a tier is untested. Overall" if result.is_accurate else "Failed:"
    click.echo(f"{ending} accuracy is {result.overall.accuracy:.1%}, and {result.needed:.0%} is needed.")


def _cell(figure: tuple[str, Any]) -> str:
    name, value = figure
    if value is None:
        return "-"
    return f"{value:,.1f}" if name.endswith("_ms") else f"{value:.1%}" if isinstance(value, float) else f"{value:,}"
