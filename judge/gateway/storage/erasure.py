"""Deleting what agents sent: when it is old, or when a customer asks. The actions stay, and so do the totals."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from itertools import islice

from django.db import connection
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.dispatch import Signal as Hook
from django.utils import timezone

from judge.core.parsing.text import counted
from judge.core.vocabulary import Tier
from judge.gateway import audit
from judge.gateway.config.setup import current_setup
from judge.gateway.inbox.expiry import refreshed
from judge.gateway.models import Payload, Review, Run, Signal, Tag, Term, TierVerdict
from judge.gateway.models.inbox import Vote
from judge.gateway.storage import prepared_sql
from judge.gateway.storage.secrets import new_masker
from judge.gateway.storage.transcripts import drop_unused

# Sent inside the transaction, with `review_ids`, to the apps that keep copies.
erasing = Hook()

ERASED = "The request was erased, and its reasons with it."
_BATCH = 200
_BATCHES_PER_SWEEP = 25


def delete_expired() -> int:
    """Apply the policy's retention, a few short transactions at a time."""
    days = current_setup().policy.retention.days
    count = 0
    for _ in range(_BATCHES_PER_SWEEP if days else 0):
        with prepared_sql.writing():
            ids = list(_expired(timedelta(days=days or 0)).select_for_update(of=["self"]).values_list("pk", flat=True))
            _erase(ids)
        count += len(ids)
        if len(ids) < _BATCH:
            break
    return count


def _expired(age: timedelta) -> QuerySet[Review]:
    now = timezone.now()
    old = Review.objects.filter(created_at__lt=now - age)
    newest = old.order_by("-created_at").values_list("pk", flat=True).first() or 0
    # A labelled step that came without context is read with its run's earlier steps.
    relied_on = Review.objects.filter(run=OuterRef("review__run"), pk__gt=OuterRef("pk"), has_context=False).exclude(
        label=""
    )
    payloads = Payload.objects.filter(
        pk__lte=newest, review__created_at__lt=now - age, review__label="", review__waiting_on=""
    )
    unneeded = payloads.exclude(review__redeem_by__gt=now).exclude(Exists(relied_on)).order_by("pk")
    return Review.objects.filter(pk__in=list(unneeded.values_list("pk", flat=True)[:_BATCH]))


def steps_of(key: str, value: str) -> QuerySet[Review]:
    """The steps with this metadata, and those of their runs that name nobody else under the key."""
    ((key, value),) = new_masker().request({"metadata": {key: value}})["metadata"].items()
    tagged = Tag.objects.filter(key=key[: Tag.LONGEST], value=value[: Tag.LONGEST])
    runs = tagged.exclude(review__run=None).values("review__run")
    root_runs = tagged.exclude(review__root_run=None).values("review__root_run")
    # A delegate's reasons quote the conversation of its root.
    in_those_runs = Q(run__in=runs) | Q(root_run__in=runs) | Q(run__in=root_runs) | Q(root_run__in=root_runs)
    alongside = in_those_runs & ~_has_key(key)
    return Review.objects.filter(Q(pk__in=tagged.values("review")) | alongside, payload__isnull=False)


def _has_key(key: str) -> Exists:
    return Exists(Tag.objects.filter(review=OuterRef("pk"), key=key[: Tag.LONGEST]))


def erase_customer(key: str, value: str, *, author: str) -> int:
    steps = steps_of(key, value)
    # The tagged ones go last, so that an erasure that is cut short finds the rest when it is run again.
    ids = list(steps.order_by(_has_key(key), "pk").values_list("pk", flat=True))
    remaining = iter(ids)
    with _overwriting():
        while batch := list(islice(remaining, _BATCH)):
            _end_reviews(batch)
            with prepared_sql.writing():
                _erase(batch)
    if ids:
        audit.record(author, "erase", f"erased {counted(len(ids), 'request')} by their {key}")
    return len(ids)


def _end_reviews(ids: Sequence[int]) -> None:
    """Nobody can judge a call that is gone, and an approval must not outlive its edits."""
    steps, now = Review.objects.filter(pk__in=ids), timezone.now()
    steps.exclude(waiting_on="").update(deadline=now, decides_at=None)
    for review in steps.exclude(waiting_on=""):
        refreshed(review)
    steps.filter(redeem_by__gt=now).update(redeem_by=now)


def _erase(ids: Sequence[int]) -> None:
    if not ids:
        return
    steps = Review.objects.filter(pk__in=ids)
    runs = Run.objects.filter(pk__in=steps.filter(payload__shared__isnull=False).values("run"))
    sharing = list(runs.select_for_update().order_by("pk").values_list("pk", flat=True))
    erasing.send(Review, review_ids=ids)
    Payload.objects.filter(review__in=ids).delete()
    Tag.objects.filter(review__in=ids).delete()
    Term.objects.filter(review__in=ids).delete()
    Vote.objects.filter(review__in=ids).update(edits=None, note="")
    # Reasons quote the request.
    steps.update(grounds=ERASED, reason=ERASED, edits=None)
    _blank(Signal.objects.filter(review__in=ids))
    TierVerdict.objects.filter(review__in=ids).update(reason="")
    for run_id in sharing:
        drop_unused(run_id)


def _blank(signals: QuerySet[Signal]) -> None:
    """The model's name stays, since tuning counts scores by it."""
    by_model = defaultdict(list)
    for signal_id, meta in signals.exclude(tier=Tier.RULES).values_list("pk", "meta"):
        by_model[meta.get("model")].append(signal_id)
    signals.update(reason="", meta={})
    for model, signal_ids in by_model.items():
        Signal.objects.filter(pk__in=signal_ids).update(meta={"model": model})


@contextmanager
def _overwriting() -> Iterator[None]:
    """SQLite would otherwise leave the text in free pages and in its log."""
    if connection.vendor == "sqlite":
        prepared_sql.fetch("PRAGMA secure_delete=ON")
    yield
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        prepared_sql.fetch("PRAGMA wal_checkpoint(TRUNCATE)")
