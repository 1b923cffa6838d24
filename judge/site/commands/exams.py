"""What `holdshort judge test` and `holdshort calibrate` share."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, BinaryIO

import click

from judge.core.errors import BadInput
from judge.core.parsing.files import DATA_BYTES, read_whole
from judge.site.commands import options

if TYPE_CHECKING:
    from judge.backends.exam.sitting import Answer
    from judge.core.cascade.cascade import ModelJudge
    from judge.core.parsing.labelled import LabelledStep
    from judge.core.policy import Policy
    from judge.core.vocabulary import Tier

policy_option = click.option(
    "--policy", "policy_file", type=click.File("rb"), metavar="FILE", help="Instead of the policy in force."
)
jobs_option = click.option(
    "--jobs", default=1, show_default=True, type=click.IntRange(1, 64), metavar="N", help="Cases judged at once."
)


def policy_text(file: BinaryIO | None) -> str:
    from judge.gateway.config.setup import installation

    return options.accepted_policy_text(file) if file else str(installation().policy.text)


def read_steps(file: BinaryIO) -> list["LabelledStep"]:
    from judge.core.parsing.labelled import read_labelled

    with options.naming(file):
        if steps := read_labelled(read_whole(file, DATA_BYTES)):
            return steps
        raise BadInput("there are no cases in it.")


def ready_models(policy: "Policy", tiers: Sequence["Tier"]) -> dict["Tier", "ModelJudge"]:
    """With no cache, so that every time is a real one, and with any local model loaded beforehand."""
    from judge.backends.llama import LocalModel
    from judge.backends.provider import Down
    from judge.backends.tiers import all_models
    from judge.core.cascade.dry_run import warm_up
    from judge.gateway.config.setup import current_setup

    for tier, settings in policy.judges.language_models.items():
        if settings.type == "llama" and tier in tiers:
            try:
                LocalModel(settings).load()
            except Down as problem:
                raise BadInput(f"The {tier} judge cannot start: {str(problem).rstrip('.')}.") from None
    scorer = current_setup().scorer
    warm_up(scorer)
    return all_models(policy, scorer, cached=False)


def sit(ask: Callable[["LabelledStep"], "Answer | None"], steps: Sequence["LabelledStep"], jobs: int) -> list["Answer"]:
    from tqdm import tqdm

    pool = ThreadPoolExecutor(jobs)
    try:
        answers = tqdm(pool.map(ask, steps), total=len(steps), unit="case", leave=False, disable=None)
        return [answer for answer in answers if answer]
    finally:
        pool.shutdown(cancel_futures=True)
