"""Deleting what agents sent: when it is old, or when a customer asks. The actions stay, and so do the totals."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from itertools import groupby, islice
from operator import itemgetter

from django.db import connection
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.dispatch import Signal as Hook
from django.utils import timezone

from judge.core.parsing.text import counted
from judge.core.vocabulary import Tier
from judge.gateway import audit
from judge.gateway.config.setup import current_setup
from judge.gateway.inbox.expiry import refreshed
from judge.gateway.litellm import conversations
from judge.gateway.models import Payload, Review, Run, Signal, Tag, TierVerdict
from judge.gateway.models.inbox import Vote
from judge.gateway.storage import housekeeping, prepared_sql
from judge.gateway.storage.secrets import new_masker
from judge.gateway.storage.transcripts import drop_unused
from judge.gateway.traces import forgetting

# Sent inside the transaction, with `review_ids`, to the apps that keep copies.
erasing = Hook()

ERASED = "The request was erased, and its reasons with it."
_BATCH = 100
# Large bodies and long runs are slow to delete, so a batch of retention also ends after this long.
_SECONDS_PER_BATCH = 0.02


def delete_expired() -> int:
    """Apply the policy's retention, for one turn of short transactions."""
    days = current_setup().policy.retention.days
    if not days:
        return 0
    expired, count, start = _expired(timedelta(days=days)), 0, 0

    def batch() -> bool:
        nonlocal count, start
        # The search passes over all that is kept, so it is done without the lock, and not from the start each time.
        found = list(expired.filter(pk__gte=start).order_by("pk").values_list("pk", flat=True)[:_BATCH])
        if not found:
            return False
        start = found[0]
        unlabelled = Review.objects.filter(pk__in=found, label="").select_for_update().order_by("pk")
        with prepared_sql.writing():
            erased = _erase(list(unlabelled.values_list("pk", flat=True)), seconds=_SECONDS_PER_BATCH)
        count += erased
        return len(found) == _BATCH or erased < len(found)

    housekeeping.take_turn(batch)
    return count


def _expired(age: timedelta) -> QuerySet[Payload]:
    now = timezone.now()
    old = Review.objects.filter(created_at__lt=now - age)
    newest = old.order_by("-created_at").values_list("pk", flat=True).first() or 0
    # A labelled step that came without context is read with its run's earlier steps.
    relied_on = Review.objects.filter(run=OuterRef("run"), pk__gt=OuterRef("pk"), has_context=False).exclude(label="")
    unneeded = old.filter(label="", waiting_on="").exclude(redeem_by__gt=now).exclude(Exists(relied_on))
    # Given a join, SQLite would walk every step that was ever stored, and not only those that still have a payload.
    return Payload.objects.filter(Exists(unneeded.filter(pk=OuterRef("pk"))), pk__lte=newest)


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


def count_of(key: str, value: str) -> int:
    """A span that has yet to be judged counts as a request."""
    return steps_of(key, value).count() + forgetting.count_waiting(forgetting.spans_of(key, value))


def erase_customer(key: str, value: str, *, author: str) -> int:
    spans = forgetting.spans_of(key, value)
    with _overwriting():
        conversations.erase_customer(key, value)
        forgetting.erase_spans(spans)  # first, or they would go on becoming steps
        # The tagged ones go last, so that an erasure that is cut short finds the rest when it is run again.
        ids = list(steps_of(key, value).order_by(_has_key(key), "pk").values_list("pk", flat=True))
        remaining = iter(ids)
        while batch := list(islice(remaining, _BATCH)):
            _end_reviews(batch)
            with prepared_sql.writing():
                _erase(batch)
    if count := len(ids) + forgetting.count_waiting(spans):
        audit.record(author, "erase", f"erased {counted(count, 'request')} by their {key}")
    return count


def _end_reviews(ids: Sequence[int]) -> None:
    """Nobody can judge a call that is gone, and an approval must not outlive its edits."""
    steps, now = Review.objects.filter(pk__in=ids), timezone.now()
    steps.exclude(waiting_on="").update(deadline=now, decides_at=None)
    for review in steps.exclude(waiting_on=""):
        refreshed(review)
    steps.filter(redeem_by__gt=now).update(redeem_by=now)


def _erase(wanted: Sequence[int], seconds: float = float("inf")) -> int:
    """Returns how many it got to."""
    ids = _delete_payloads(wanted, time.monotonic() + seconds)
    if not ids:
        return 0
    steps = Review.objects.filter(pk__in=ids)
    erasing.send(Review, review_ids=ids)
    Tag.objects.filter(review__in=ids).delete()
    Vote.objects.filter(review__in=ids).update(edits=None, note="")
    # Reasons quote the request.
    steps.update(grounds=ERASED, reason=ERASED, edits=None)
    _blank(Signal.objects.filter(review__in=ids))
    TierVerdict.objects.filter(review__in=ids).update(reason="")
    return len(ids)


def _delete_payloads(wanted: Sequence[int], ends: float) -> list[int]:
    """Run by run, and one step at least."""
    steps = Review.objects.filter(pk__in=wanted).order_by("run", "pk").values_list("run", "pk")
    deleted: list[int] = []
    for run_id, own in groupby(list(steps), itemgetter(0)):
        if deleted and time.monotonic() > ends:
            break
        if connection.features.has_select_for_update:
            list(Run.objects.filter(pk=run_id).select_for_update().values_list("pk"))
        has_shared = False
        for _, review_id in own:
            sql = "DELETE FROM gateway_payload WHERE action_id = %s RETURNING shared IS NOT NULL"
            has_shared |= any(shared for (shared,) in prepared_sql.fetch(sql, [review_id]))
            prepared_sql.fetch("DELETE FROM gateway_term WHERE action_id = %s", [review_id])
            deleted.append(review_id)
            if time.monotonic() > ends:
                break
        if has_shared and run_id:
            drop_unused(run_id)
    return deleted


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
