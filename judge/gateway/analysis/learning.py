"""Fitting the light scorer to people's labels, and choosing which scorer is in force."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from django.db.models import QuerySet
from django.utils import timezone

from judge.core.errors import BadInput
from judge.core.light import Scorer
from judge.core.parsing.labelled import LabelledStep
from judge.core.vocabulary import Outcome, Point, Tier
from judge.gateway.config.setup import as_scorer, changing, current_setup, installation
from judge.gateway.intake.cases import stored_case
from judge.gateway.models import Review, TrainedScorer

if TYPE_CHECKING:
    from judge.core.light.training import Example

_NEWEST_LABELS = 10_000


def _labelled() -> QuerySet[Review]:
    return Review.objects.exclude(label="").filter(payload__isnull=False).select_related("payload", "policy")


def _group(review: Review) -> str:
    """Steps of one run are alike, and so are copies of one call, so each stays on one side of a split."""
    return f"{review.agent}/{review.run_key}" if review.run_key else review.request_mac[:16]


def labelled_rows() -> Iterator[dict[str, Any]]:
    """Every labelled step, with the context that the judge had for it."""
    for review in _labelled().order_by("pk").iterator():
        request = stored_case(review).request.body
        yield {"id": str(review.uid), "label": review.label, "group": _group(review), "request": request}


def labelled_steps(newest: int) -> list[LabelledStep]:
    return [
        LabelledStep(str(review.uid), stored_case(review).request, review.label == "bad", _group(review))
        for review in _labelled().order_by("-pk")[:newest]
    ]


def _split_labels() -> tuple[list["Example"], list["Example"]]:
    from judge.core.light import training  # loads numpy, which only training needs

    policy, examples, settled = current_setup().policy.without_models(), [], set()
    for review in _labelled().filter(point=Point.BEFORE_TOOL_CALL).order_by("-pk")[:_NEWEST_LABELS]:
        examples.append(training.Example(stored_case(review, policy), review.label == "bad", _group(review)))
        if (review.outcome, review.tier, review.label) == (Outcome.REJECTED, Tier.RULES, "bad"):
            settled.add(id(examples[-1]))
    to_fit, held_out = training.split(examples)
    # What the rules tier rightly denied never reaches the scorer, which would only learn to distrust the tool.
    to_fit = [example for example in to_fit if id(example) not in settled]
    if len(to_fit) < training.FEWEST_TO_ADAPT or not held_out:
        raise BadInput(
            f"Too few labels: {len(to_fit)} tool calls to fit and {len(held_out)} held out for the comparison, where "
            f"{training.FEWEST_TO_ADAPT} and 1 are needed. Label more cases, from more runs, on the Labelling page.",
            code="too_few_labels",
        )
    return to_fit, held_out


def check_enough_labels() -> None:
    _split_labels()


def train_from_reviews() -> TrainedScorer:
    """Store a candidate, with how it compares on labels that it was not fitted to. It is not put in force."""
    from judge.core.light import training

    to_fit, held_out = _split_labels()
    current = installation().scorer
    # Starting from an earlier fit would count its labels twice.
    base = current.base if current and current.report else current
    candidate = training.adapt(as_scorer(base), to_fit)
    comparison = training.compare(as_scorer(current), candidate, held_out)
    report = {**comparison, "fitted": len(to_fit), "against": current and current.pk}
    return TrainedScorer.objects.create(weights=candidate.to_json(), report=report, base=base)


def import_scorer(scorer: Scorer) -> TrainedScorer:
    return TrainedScorer.objects.create(weights=scorer.to_json())


def activate(scorer: TrainedScorer | None) -> None:
    """None is the shipped scorer."""
    with changing() as row:
        if row.scorer != scorer:
            row.earlier_scorers.append(row.scorer_id)
            row.scorer, row.scorer_since = scorer, timezone.now()


def roll_back() -> TrainedScorer | None:
    with changing() as row:
        if not row.earlier_scorers:
            raise BadInput("No scorer came before this one, so there is nothing to go back to.")
        row.scorer_id, row.scorer_since = row.earlier_scorers.pop(), timezone.now()
    return row.scorer
