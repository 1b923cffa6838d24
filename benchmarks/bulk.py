"""A database with very many stored actions, made by copying steps that the real judge has judged."""

import threading
from datetime import timedelta
from typing import Any

from django.db import connection, models, transaction

COPIES_PER_STATEMENT = 50
SEED_RUNS = 420
# Each copy of the seed is one of this many teams, with agents and actions of its own.
TEAMS = 4


def fill(count: int, *, days: int = 365, roll_up: bool = True) -> None:
    """Fill the open, empty install with `count` actions over the last `days`, with every row that hangs on them."""
    from judge.gateway.analysis.rollups import roll_up_batch
    from judge.gateway.models import Review, Run, Term

    _reset_sequences([Run, Review])  # the seed's ids must start at 1, whatever was stored and removed before
    _judge_the_seed(min(SEED_RUNS, max(1, count // 15)))
    sizes = {model: model.objects.latest("pk").pk for model in (Run, Review)}
    copies = -(-count // sizes[Review])
    if connection.vendor == "sqlite":
        connection.cursor().execute("PRAGMA cache_size = -500000")  # the random uids touch every page of their index
    tables: list[type[models.Model]] = [Run, Review, Term, *_hanging_on(Review), *_hanging_on(Run)]
    for first in range(1, copies, COPIES_PER_STATEMENT):
        numbers = range(first, min(copies, first + COPIES_PER_STATEMENT))
        with transaction.atomic(), connection.cursor() as cursor:
            for model in tables:
                cursor.execute(
                    _copying(model, numbers, sizes, count, timedelta(days=max(0, days - 14)) / copies, copies)
                )
    _reset_sequences([Run, Review])
    while roll_up and roll_up_batch(20_000):
        pass
    if connection.vendor == "sqlite":
        connection.cursor().execute("PRAGMA cache_size = -2000")  # the default, under which pages are to be timed


def _judge_the_seed(runs: int) -> None:
    from judge.core.vocabulary import Mode
    from judge.gateway.config.configure import set_mode, set_policy
    from judge.gateway.models import Review
    from judge.gateway.storage.search import index_batch
    from judge.site.demo import DEMO_POLICY
    from judge.site.demo.history import send_history

    if Review.objects.exists():
        raise SystemExit("This install holds actions already. Point HOLDSHORT_DATA at an empty folder.")
    set_policy(DEMO_POLICY, author="benchmark")
    set_mode(Mode.ENFORCE, author="benchmark")
    send_history(threading.Event(), runs)
    while index_batch():
        pass


def _hanging_on(parent: type[models.Model]) -> list[type[models.Model]]:
    """The tables whose rows belong to one action or run. Samples and votes are few, so they are left out."""
    found = (link.related_model for link in parent._meta.related_objects if link.on_delete is models.CASCADE)
    return [model for model in found if isinstance(model, type) and model.__name__ not in ("Sample", "Vote")]


def _copying(
    model: type[models.Model], numbers: range, sizes: dict[Any, int], count: int, apart: timedelta, copies: int
) -> str:
    """An INSERT of one copy of the seed's rows for each number `n`. Later copies are newer."""
    from judge.gateway.models import Review

    quote = connection.ops.quote_name
    fields = [field for field in model._meta.concrete_fields if model in sizes or not field.auto_created]
    seconds_back = f"({copies} - n) * {int(apart.total_seconds())}"
    values = [_copied(field, f"seed.{quote(str(field.column))}", sizes, seconds_back) for field in fields]
    owner = model._meta.pk if model in sizes else next(field for field in fields if field.related_model in sizes)
    size, key = sizes[owner.related_model or model], f"seed.{quote(str(owner.column))}"
    table, columns = quote(model._meta.db_table), ", ".join(quote(str(field.column)) for field in fields)
    # The last copy is cut short, but keeps all its runs, as its steps may belong to any of them.
    wanted = f"{key} + n * {size} <= {count}" if (owner.related_model or model) is Review else "TRUE"
    numbered = " UNION ALL ".join(f"SELECT {number} AS n" for number in numbers)
    return (
        f"INSERT INTO {table} ({columns}) SELECT {', '.join(values)} FROM ({numbered}) AS copies CROSS JOIN {table} AS "
        f"seed WHERE {key} <= {size} AND {wanted} ORDER BY n, {key}"
    )


def _copied(field: "models.Field[Any, Any]", column: str, sizes: dict[Any, int], seconds_back: str) -> str:
    sqlite = connection.vendor == "sqlite"
    counts_as = field.related_model or (field.model if field.primary_key else None)
    if counts_as in sizes:
        return f"{column} + n * {sizes[counts_as]}"
    if isinstance(field, models.UUIDField):
        return "lower(hex(randomblob(16)))" if sqlite else "gen_random_uuid()"
    if isinstance(field, models.DateTimeField):
        if sqlite:
            return f"datetime({column}, '-' || ({seconds_back}) || ' seconds')"
        return f"{column} - make_interval(secs => {seconds_back})"
    name = f"{field.model.__name__}.{field.name}"
    if name in ("Run.key", "Review.run_key"):
        return f"{column} || '-' || n"
    if name in ("Run.agent", "Review.agent", "Review.name"):
        return f"CASE mod(n, {TEAMS}) WHEN 0 THEN {column} ELSE {column} || '_' || CAST(mod(n, {TEAMS}) AS integer) END"
    return f"{column} * (0.5 + mod(n * 37, 101) / 100.0)" if name == "TierVerdict.ms" else column


def _reset_sequences(tables: list[type[models.Model]]) -> None:
    from django.core.management.color import no_style

    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), tables):
            cursor.execute(statement)
