"""Finding steps by an argument's value or by words of the user's request.

No request waits for this. A worker indexes what was stored, which is masked, and a search first does the newest rest.
"""

import json
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from django.db import connection
from django.db.models import Exists, OuterRef, Q, QuerySet

from judge.gateway.models import Payload, Review, Term
from judge.gateway.storage import prepared_sql
from judge.gateway.storage.search_terms import RunTerms, digest, spelling, words

_BATCH = 250
# Either holds the write lock for about 10 ms. To mark a step as indexed, SQLite writes its body again.
_TERMS_PER_BATCH, _BYTES_PER_BATCH = 2500, 4_000_000
_SECONDS_PER_BATCH, _SECONDS_PER_SEARCH = 0.5, 2
# Past this many steps, walking back from the newest finds a page sooner than listing them all.
_COMMON = 5000
# The terms go as one JSON array of [step, [digests]], which costs far less than a row of parameters for each.
_INSERT = {
    "sqlite": "INSERT INTO gateway_term (action_id, digest) SELECT json_extract(step.value, '$[0]'), term.value "
    "FROM json_each(%s) AS step, json_each(step.value, '$[1]') AS term",
    "postgresql": "INSERT INTO gateway_term (action_id, digest) SELECT (step ->> 0)::bigint, term::bigint "
    "FROM json_array_elements(%s::json) AS step, json_array_elements_text(step -> 1) AS term",
}


def backlog() -> QuerySet[Payload]:
    return Payload.objects.filter(is_searchable=None)


def index_batch() -> bool:
    """The newest first. False once nothing is left."""
    steps = list(backlog().order_by("-pk").values_list("review__run", "pk", "review__edits")[:_BATCH])
    digests: dict[int, list[int]] = {}
    terms, size, ends = 0, 0, time.monotonic() + _SECONDS_PER_BATCH
    for review_id, (found, body_size) in _terms_by_run(steps):
        digests[review_id] = [digest(term) for term in found]
        terms, size = terms + len(found), size + body_size
        if terms >= _TERMS_PER_BATCH or size >= _BYTES_PER_BATCH or time.monotonic() > ends:
            break
    if digests:
        unchanged = backlog().filter(pk__in=digests).select_for_update().values_list("pk", flat=True)
        with prepared_sql.writing():
            left = list(unchanged)  # one may have been erased meanwhile, or indexed by someone else
            prepared_sql.fetch(_INSERT[connection.vendor], [json.dumps([[pk, digests[pk]] for pk in left])])
            Payload.objects.filter(pk__in=left).update(is_searchable=True)
    return len(digests) < len(steps) or len(steps) == _BATCH


def _terms_by_run(steps: Sequence[tuple[int | None, int, Any]]) -> Iterator[tuple[int, tuple[set[str], int]]]:
    by_run = defaultdict(list)
    for run_id, review_id, edits in steps:
        by_run[run_id].append((review_id, edits))
    for run_id, own in by_run.items():
        run = RunTerms(run_id)
        for review_id, edits in own:
            yield review_id, run.of_step(review_id, edits)


def index_again(review: Review) -> None:
    Term.objects.filter(review=review).delete()
    Payload.objects.filter(pk=review.pk).update(is_searchable=None)


def mentioning(text: str, step: str = "pk") -> Q:
    """The steps with this whole value, or with all of its words. `step` is the field that holds a step's id."""
    found = Q(pk__in=[])
    for hits, are_few in _ways_to_match(text):
        ids = hits.values("review")
        found |= Q(**{f"{step}__in": ids}) if are_few else Q(Exists(hits.filter(review=OuterRef(step))))
    return found


def runs_mentioning(text: str) -> Q:
    found = Q(pk__in=[])
    for hits, are_few in _ways_to_match(text):
        steps = Review.objects.filter(Exists(hits.filter(review=OuterRef("pk"))), run=OuterRef("pk"))
        found |= Q(pk__in=hits.values("review__run")) if are_few else Q(Exists(steps))
    return found


def _ways_to_match(text: str) -> Iterator[tuple[QuerySet[Term], bool]]:
    ends = time.monotonic() + _SECONDS_PER_SEARCH
    while index_batch() and time.monotonic() < ends:
        pass
    whole, parts = spelling(text), set(islice(words(text), 10))
    for terms in [{whole}, parts] if parts and parts != {whole} and "=" not in text else [{whole}]:
        hits = [Term.objects.filter(digest=digest(term)) for term in terms]
        count, rarest = min(((each[:_COMMON].count(), each) for each in hits), key=lambda pair: pair[0])
        others = (Exists(each.filter(review=OuterRef("review"))) for each in hits if each is not rarest)
        if count:
            yield rarest.filter(*others), count < _COMMON
