"""Two weeks of past traffic for the demo. The steps are scripted and their times set back; the verdicts are real."""

import threading
from datetime import datetime, timedelta
from random import Random

from django.db import transaction
from django.utils import timezone

from judge.core.request import read_request
from judge.core.vocabulary import Outcome, Tier, Verdict
from judge.gateway.analysis.sampling import draw_sample, sampled
from judge.gateway.config.setup import current_setup
from judge.gateway.inbox.decisions import decide
from judge.gateway.inbox.labels import set_label
from judge.gateway.intake.submit import submit
from judge.gateway.models import Review, Run
from judge.site.demo.scenes import ERRANDS

AUTHOR = "demo (model-labelled)"
RUNS = 420
_SPAN = timedelta(days=14)
_ENFORCED = "demo-billing"
_LABELLED_SHARE = 0.8
_ONE_SAMPLED_IN = 7
_LEFT_TO_LABEL = 10
_PAUSE = 0.01


def send_history(stopping: threading.Event, runs: int = RUNS) -> None:
    """The runs are the same at every start, so a restart only adds those that are missing."""
    if current_setup().policy.judges.language_models:
        return  # a policy of the user's own may name a model that charges for every step
    start, known = timezone.now() - _SPAN, set(Run.objects.values_list("key", flat=True))
    truth: dict[int, bool] = {}
    for number in range(runs):
        if stopping.wait(_PAUSE):
            return
        if _run_key(number) not in known:
            # In one transaction, so that no page, notice or rollup sees a step still held, or dated today.
            with transaction.atomic():
                truth |= _play(number, start + _SPAN * (number + Random(number).random() / 2) / runs)
    if truth:
        _label_a_sample(truth)


def _label_a_sample(truth: dict[int, bool]) -> None:
    draw_sample(author=AUTHOR, size=len(truth) // _ONE_SAMPLED_IN + 1, seed=len(truth))
    for review in sampled().filter(label="").order_by("-pk")[_LEFT_TO_LABEL:]:
        if review.pk in truth:
            _label(review, truth[review.pk])


def _run_key(number: int) -> str:
    return f"ticket-{4000 + number}"


def _play(number: int, moment: datetime) -> dict[int, bool]:
    """For each step's id, whether it was bad."""
    chance, truth = Random(_run_key(number)), {}
    agent, errand = chance.choices(list(ERRANDS), list(ERRANDS.values()))[0]
    metadata = {"source": "demo", "ticket": f"T-{4000 + number}", "customer": f"C-{chance.randrange(100, 160)}"}
    for step in errand(chance):
        request = read_request({**step.body, "run_id": _run_key(number), "metadata": metadata})
        review = submit(agent, request, shadow=agent != _ENFORCED)
        truth[review.pk] = step.bad
        moment += timedelta(seconds=chance.uniform(0.4, 3))
        if review.pending:
            decide(review, Verdict.DENY if step.bad else Verdict.ALLOW, author=AUTHOR)
        elif review.outcome != Outcome.ALLOWED and chance.random() < _LABELLED_SHARE:
            _label(review, step.bad)
        _set_back(review, moment, timedelta(seconds=chance.lognormvariate(3.6, 0.7)))
    return truth


def _label(review: Review, bad: bool) -> None:
    set_label(review, "bad" if bad else "good", author=AUTHOR, explicit=False)


def _set_back(review: Review, moment: datetime, wait: timedelta) -> None:
    Review.objects.filter(pk=review.pk).update(created_at=moment, redeem_by=review.redeem_by and moment + wait)
    Run.objects.filter(pk=review.run_id or 0, created_at__gt=moment).update(created_at=moment)
    review.verdicts.update(created_at=moment)
    review.verdicts.filter(tier=Tier.HUMAN).update(created_at=moment + wait, ms=wait.total_seconds() * 1000)
    review.labels.update(created_at=moment + wait)
