"""The filters of a list of reviews. Each figure in the console links to the ones that give exactly its cases."""

import contextlib
import math
import uuid
from collections.abc import Callable, Mapping
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from judge.core.errors import BadInput
from judge.core.parsing import fields
from judge.core.parsing.text import clip
from judge.core.policy import Exemption
from judge.core.vocabulary import Decision, Mode, Outcome, Point, Tier, Verdict
from judge.gateway.analysis import cubes
from judge.gateway.analysis.scope import SCOPE_FILTERS, read_scope, whole_number
from judge.gateway.analysis.traffic import opinions
from judge.gateway.inbox.labels import LABELS
from judge.gateway.models import Review, Run, Tag
from judge.gateway.models.analysis import Sample
from judge.gateway.models.fields import from_storable
from judge.gateway.storage.search import mentioning
from judge.gateway.traces import run_keys

OUTCOMES: dict[str, list[Outcome]] = {
    **{outcome.value: [outcome] for outcome in Outcome},
    "held": [Outcome.ESCALATED, Outcome.REQUIRED],
    "stopped": [Outcome.REJECTED, Outcome.ESCALATED, Outcome.REQUIRED, Outcome.FAILED],
    "flagged": [Outcome.REJECTED, Outcome.ESCALATED],
}
LABEL_CHOICES = {"none": [""], "any": list(LABELS), **{label: [label] for label in LABELS}}
_YES_NO = {"yes": True, "no": False}
_MOST_LISTED = 100

# A filter takes its name and its value.
Filter = Callable[[str, str], Q]


def read_number(text: str, field: str) -> float:
    try:
        if math.isfinite(number := float(text)):
            return number
    except ValueError:
        pass
    raise BadInput(f"{field}: expected a number, got {clip(text)!r}.")


def tagged(text: str) -> QuerySet[Tag]:
    """The metadata with this value or, for `key=value`, this pair."""
    key, _, value = (part.strip()[: Tag.LONGEST] for part in text.partition("="))
    return Tag.objects.filter(Q(value=text[: Tag.LONGEST]) | (Q(key=key, value=value) if value else Q()))


def _one_of(choices: Mapping[str, Q]) -> Filter:
    return lambda name, text: choices[fields.choice(text, name, choices)]


def _equal(column: str, values: Any) -> Filter:
    return _one_of({str(value): Q(**{column: value}) for value in values})


def _either(condition: Q, yes: str = "yes", no: str = "no") -> Filter:
    return _one_of({yes: condition, no: ~condition})


def _number(lookup: str) -> Filter:
    return lambda name, text: Q(**{lookup: read_number(text, name)})


def _search(name: str, text: str) -> Q:
    text = from_storable(text).strip()
    ids = [Review.objects.filter(run__in=Run.objects.filter(key=text)).values("pk")]
    with contextlib.suppress(ValueError):
        ids.append(Review.objects.filter(uid=uuid.UUID(text)).values("pk"))
    return Q(pk__in=tagged(text).values("review").union(*ids, all=True)) | mentioning(text)


def _cursor(name: str, text: str) -> Q:
    if not (text.isdecimal() and len(text) < 19):
        raise BadInput("before: expected the value given in the previous page's link.")
    return Q(pk__lt=int(text))


def _among(name: str, text: str) -> Q:
    if text.count(",") >= _MOST_LISTED:
        raise BadInput(f"{name}: expected at most {_MOST_LISTED} numbers.")
    return Q(pk__in=[whole_number(part, name) for part in text.split(",")])


def _agreement(agreed: bool) -> Q:
    found = Q()
    for tier in (Tier.RULES, Tier.LIGHT, Tier.DEEP):
        for label, other in (LABELS, LABELS[::-1]):
            found |= Q(tier=tier, verdict__in=opinions(tier)[label], review__label=label if agreed else other)
    return found


_OF_THE_STEP: dict[str, Filter] = {
    "q": _search,
    "status": _either(Q(verdict=Verdict.REVIEW), "pending", "decided"),
    "run_id": lambda name, text: Q(run__in=Run.objects.filter(key__in=run_keys.named_by(from_storable(text)))),
    "run": lambda name, text: Q(run=whole_number(text, name)) | Q(root_run=whole_number(text, name)),
    "outcome": _one_of({key: Q(outcome__in=some) for key, some in OUTCOMES.items()}),
    "label": _one_of({key: Q(label__in=some) for key, some in LABEL_CHOICES.items()}),
    "tier": _equal("tier", Tier),
    "point": _equal("point", Point),
    "mode": _equal("mode", Mode),
    "decision": _equal("decision", Decision),
    "sampled": _either(Q(pk__in=Sample.objects.values("pk"))),
    "among": _among,
    "before": _cursor,
}
# The filters of each group must all hold of one and the same row.
_OF_A_CAUSE: dict[str, Filter] = {
    "evaluator": lambda name, text: Q(evaluator=from_storable(text)),
    "flagged_by": _equal("tier", Tier),
}
_OF_AN_EXCEPTION: dict[str, Filter] = {
    "exception": lambda name, text: Q(evaluator=f"{Exemption.KIND}:{from_storable(text)}"),
}
_OF_A_LOOK: dict[str, Filter] = {
    "looked": _equal("tier", Tier),
    "said": _equal("verdict", [*Verdict, "pass", "failed"]),
    "agreed": _one_of({text: _agreement(value) for text, value in _YES_NO.items()}),
    "cached": _one_of({**{text: Q(cached=value) for text, value in _YES_NO.items()}, "any": Q(cached__isnull=False)}),
    "min_ms": lambda name, text: Q(rounded__gte=read_number(text, name) - 1e-6),
    "min_tokens": lambda name, text: Q(tokens__gte=whole_number(text, name)),
}
_OF_THE_SCORE: dict[str, Filter] = {
    "scorer": lambda name, text: Q(scorer=text) if text.isalnum() else Q(pk=0),
    "score_from": _number("risk__gte"),
    "score_below": _number("risk__lt"),
}
FILTERS = (*SCOPE_FILTERS, *_OF_THE_STEP, *_OF_A_CAUSE, *_OF_AN_EXCEPTION, *_OF_A_LOOK, *_OF_THE_SCORE)


def filtered(query: Mapping[str, str]) -> QuerySet[Review]:
    """An empty filter is no filter."""
    fields.only(dict(query), FILTERS)

    def given(group: Mapping[str, Filter]) -> list[Q]:
        return [read(name, query[name]) for name, read in group.items() if query.get(name)]

    found = Review.objects.filter(read_scope(query).matching(), *given(_OF_THE_STEP), _index_hint(query))
    groups: list[tuple[Mapping[str, Filter], Callable[[], QuerySet[Any]]]] = [
        (_OF_A_CAUSE, cubes.causes),
        (_OF_AN_EXCEPTION, cubes.exception_uses),
        (_OF_A_LOOK, cubes.timings),
        (_OF_THE_SCORE, cubes.scores),
    ]
    for group, rows in groups:
        if conditions := given(group):
            found = found.filter(Exists(rows().filter(*conditions, review=OuterRef("pk"))))
    return found


def _index_hint(query: Mapping[str, str]) -> Q:
    """Narrows nothing. SQLite uses a partial index only if the query spells out the index's own condition."""
    if query.get("action"):
        return Q()
    if query.get("outcome") in (Outcome.REJECTED, Outcome.ESCALATED, Outcome.REQUIRED, Outcome.FAILED):
        return ~Q(outcome=Outcome.ALLOWED)
    return ~Q(label="") if query.get("label") in ("any", *LABELS) else Q()
