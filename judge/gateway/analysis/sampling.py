"""Random samples of allowed steps, and what their labels say about the bad steps that got through."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from django.db import transaction
from django.db.models import Max, QuerySet

from judge.core.stats import wilson_interval
from judge.core.vocabulary import Outcome
from judge.gateway import audit
from judge.gateway.analysis.scope import Scope
from judge.gateway.models import Review
from judge.gateway.models.analysis import Draw, Sample

DRAW_SIZE = 25


@dataclass(frozen=True)
class Missed:
    """An estimate of the bad steps among `allowed`, from the label and weight of each sampled one."""

    allowed: int
    labels: Sequence[tuple[str, float]]

    @property
    def found(self) -> int:
        return sum(label == "bad" for label, _ in self.labels)

    @property
    def share(self) -> float:
        return sum(weight for label, weight in self.labels if label == "bad") / sum(w for _, w in self.labels)

    @property
    def estimate(self) -> int:
        return round(self.share * self.allowed)

    @property
    def interval(self) -> tuple[int, int]:
        """Wilson's, at the smaller sample size that unequal weights amount to, within what the labels leave open."""
        weights = [weight for _, weight in self.labels]
        size = max(1, round(sum(weights) ** 2 / sum(weight**2 for weight in weights)))
        low, high = wilson_interval(round(self.share * size), size)
        most = self.found + self.allowed - len(self.labels)
        low, high = max(self.found, math.floor(low * self.allowed)), min(most, math.ceil(high * self.allowed))
        return min(low, self.estimate), max(high, self.estimate)


def sampled() -> QuerySet[Review]:
    return Review.objects.filter(pk__in=Sample.objects.values("pk"))


def sampled_labels(scope: Scope) -> dict[str, list[tuple[str, float]]]:
    """For each action, the label and weight of its sampled steps that have a label."""
    found = defaultdict(list)
    rows = sampled().filter(scope.among_few()).exclude(label="").values_list("name", "label", "sample__weight")
    for name, label, weight in rows:
        found[name].append((label, weight))
    return dict(found)


def draw_sample(name: str = "", *, agent: str = "", author: str, size: int = DRAW_SIZE, seed: int | None = None) -> int:
    """Draw more steps of one action, or of all, and return how many there were to draw."""
    through = Review.objects.aggregate(newest=Max("pk"))["newest"] or 0
    allowed = Review.objects.filter(Scope(name, agent).whose(), outcome=Outcome.ALLOWED, waiting_on="")
    left = allowed.filter(pk__lte=through, sample=None).values_list("pk", flat=True)
    total = left.count()
    places = set(Random(seed).sample(range(total), min(size, total)))
    chosen = [pk for place, pk in enumerate(left.order_by("pk").iterator()) if place in places]
    if chosen:
        with transaction.atomic():
            share = len(chosen) / max(total, len(chosen))
            Draw.objects.create(name=name, agent=agent, through=through, share=share, author=author)
            Sample.objects.bulk_create((Sample(review_id=pk, weight=1) for pk in chosen), ignore_conflicts=True)
            _reweigh()
            audit.record(author, "sample", f"drew {len(chosen)} of {total} allowed steps of {name or 'every action'}")
    return len(chosen)


def _reweigh() -> None:
    """A step had a chance in every draw that it was there for, so a new draw lowers the weights of earlier ones too."""
    draws = list(Draw.objects.values_list("name", "agent", "through", "share"))
    changed = []
    for pk, name, agent, recorded in Sample.objects.values_list("pk", "review__name", "review__agent", "weight"):
        chances = (
            share for of, by, through, share in draws if of in ("", name) and by in ("", agent) and pk <= through
        )
        passed_over = math.prod(1 - chance for chance in chances)
        if (weight := 1 / (1 - passed_over)) != recorded:
            changed.append(Sample(review_id=pk, weight=weight))
    Sample.objects.bulk_update(changed, ["weight"], batch_size=200)
