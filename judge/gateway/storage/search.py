"""Finding steps by an argument's value or by words of the user's request.

No request waits for this. A worker indexes what was stored, which is masked, and a search first does the newest rest.
"""

import hashlib
import re
from collections.abc import Iterator
from itertools import islice

from django.db.models import Exists, OuterRef, Q, QuerySet

from judge.core.errors import BadInput
from judge.core.parsing.strict_json import leaves
from judge.core.parsing.text import encodable
from judge.core.policy.coercion import as_key
from judge.gateway.models import Payload, Review, Term
from judge.gateway.storage import prepared_sql
from judge.gateway.storage.payloads import sent_request

_BATCH, _BATCHES_PER_SEARCH = 250, 8
_MOST_VALUES, _MOST_TURNS, _LONGEST = 300, 30, 4000
# Ids are what people search for, so words with a digit have an allowance of their own.
_MOST_WORDS, _MOST_IDS = 100, 300
# Past this many steps, walking back from the newest finds a page sooner than listing them all.
_COMMON = 5000
_MASK = re.compile(r"\[secret:\w+\]")
_WORD = re.compile(r"[\u3400-\u9fff]+|[^\W\u3400-\u9fff]+(?:[.@+/-]+[^\W\u3400-\u9fff]+)*")
_DIGIT, _DECIMAL = re.compile(r"\d"), re.compile(r"\d+\.\d+")
_TOO_COMMON = frozenset(re.findall(r"\w+", "a an and are can for i in is it me my of on or that the this to was you"))


def backlog() -> QuerySet[Payload]:
    return Payload.objects.filter(is_searchable=None)


def index_batch() -> bool:
    """The newest first. False once nothing is left."""
    ids = list(backlog().order_by("-pk").values_list("pk", flat=True)[:_BATCH])
    steps = Review.objects.filter(pk__in=ids, payload__isnull=False).select_related("payload")
    digests = {review.pk: _digests(set(_terms_of(review))) for review in steps.iterator(25)} if ids else {}
    if digests:
        with prepared_sql.writing():
            # One may have been erased meanwhile, or indexed by someone else.
            left = list(backlog().filter(pk__in=digests).select_for_update().values_list("pk", flat=True))
            prepared_sql.insert(Term, *({"review_id": pk, "digest": each} for pk in left for each in digests[pk]))
            Payload.objects.filter(pk__in=left).update(is_searchable=True)
    return len(ids) == _BATCH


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
    for _ in range(_BATCHES_PER_SEARCH):
        if not index_batch():
            break
    whole, words = _spelling(text), set(islice(_words(text), 10))
    for terms in [{whole}, words] if words and words != {whole} and "=" not in text else [{whole}]:
        hits = [Term.objects.filter(digest=digest) for digest in _digests(terms)]
        count, rarest = min(((each[:_COMMON].count(), each) for each in hits), key=lambda pair: pair[0])
        others = (Exists(each.filter(review=OuterRef("review"))) for each in hits if each is not rarest)
        if count:
            yield rarest.filter(*others), count < _COMMON


def _terms_of(review: Review) -> Iterator[str]:
    try:
        request = sent_request(review)
    except BadInput:  # a stored step that no longer reads must not hold up the others
        return
    given = islice(leaves([review.edits, request.params, request.metadata]), _MOST_VALUES)
    values = [text for _, leaf in given if not isinstance(leaf, bool) and (text := as_key(leaf))]
    yield from (_spelling(value) for value in values if not _MASK.search(value))
    for texts in (values, [*request.user_texts[: -_MOST_TURNS - 1 : -1], *request.user_texts[:1]]):
        words = dict.fromkeys(part for text in texts for word in _words(text) for part in _with_parts(word))
        yield from islice(words, _MOST_WORDS)
        yield from islice(filter(_DIGIT.search, words), _MOST_IDS)


def _with_parts(word: str) -> list[str]:
    """An id may be a part of an address or of a file's name."""
    return [word] if _DECIMAL.fullmatch(word) else [word, *filter(None, re.split("[./@]", word))]


def _words(text: str) -> Iterator[str]:
    for word in _WORD.findall(_MASK.sub(" ", text[:_LONGEST])):
        if "\u3400" <= word[0] <= "\u9fff":  # Chinese has no spaces, so each two characters count as a word
            yield from (word[at : at + 2] for at in range(max(1, len(word) - 1)))
        elif word.casefold() not in _TOO_COMMON:
            yield _spelling(word)


def _spelling(text: str) -> str:
    text = text[:_LONGEST].strip().casefold()
    return text.rstrip("0").rstrip(".") if _DECIMAL.fullmatch(text) else text


def _digests(terms: set[str]) -> list[int]:
    hashes = (hashlib.blake2b(encodable(term).encode(), digest_size=6) for term in terms)
    return [int.from_bytes(each.digest()) for each in hashes]
