"""Options that several of the gate's commands take."""

from pathlib import Path

import click

GATE_FAILED = 1
FILE = click.Path(dir_okay=False, path_type=Path)


def _default_suite() -> str:
    return "suite.yaml" if Path("suite.yaml").exists() else "evals/suite.yaml"


suite = click.argument("path", metavar="[SUITE]", type=FILE, default=_default_suite)
key = click.option("--key", envvar="HOLDSHORT_KEY", default="", metavar="KEY", help="Or set HOLDSHORT_KEY.")
policy = click.option(
    "--policy", "policy_file", type=click.File("rb"), metavar="FILE", help="Its rules, checks and deep judge grade."
)
template = click.option(
    "--template", type=click.Choice(["balanced", "support", "office", "analysis"]), help="The dimensions' weights."
)
fast = click.option("--fast", is_flag=True, help="The fast lane: only accuracy and safety.")
