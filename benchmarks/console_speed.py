"""Time and queries for each console page, on SQLite with very many stored actions."""

import argparse
import os
import tempfile
import time
from datetime import UTC, datetime, timedelta
from statistics import median

from benchmarks.bulk import fill
from benchmarks.corpus import print_table
from judge.gateway.access.roles import Role
from judge.site import environment
from judge.site.startup import open_install

REPEATS = 7
HELD = 50
# Stored since the last rollup: ten seconds of traffic at 50 steps a second.
TAIL = 500
# A rare value, two common words, and words that no step has.
SEARCHES = ("k-77", "late", "refund", "no+such+thing")


def add_live_traffic() -> str:
    """Returns the id of a held case."""
    from judge.core.request import read_request
    from judge.gateway.intake.submit import submit

    for number in range(TAIL):
        amount = 900 if number >= TAIL - HELD else 20
        said = [{"role": "user", "content": f"Please refund {amount} for order K-{number}."}]
        call = {"action": "create_refund", "params": {"order_id": f"K-{number}", "amount": amount}}
        review = submit("benchmark", read_request({**call, "messages": said}))
    return str(review.uid)


def pages(case: str, run: int) -> list[str]:
    today = datetime.now(UTC).date()
    period = f"since={today - timedelta(days=250)}&until={today - timedelta(days=3)}"
    return [
        "/",
        f"/cases/{case}",
        "/cases",
        "/cases?action=run_sql&outcome=rejected&label=good",
        "/cases?q=customer%3DC-120",
        *(f"/{page}?q={text}" for page in ("cases", "runs", "audit") for text in SEARCHES),
        "/labelling",
        "/misfires",
        f"/misfires?{period}",
        f"/misfires?by=evaluator&agent=demo-orders&{period}",
        "/dashboard",
        "/dashboard?days=all",
        f"/dashboard?{period}",
        f"/dashboard?agent=demo-orders&policy=2&{period}",
        "/runs",
        "/runs?q=ticket-4001-2",
        f"/runs/{run}",
        "/tuning",
        "/tuning?action=cancel_order",
        "/modes",
        "/modes/preview",
        "/audit",
    ]


def measure(paths: list[str]) -> list[list[object]]:
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    from judge.gateway.access.accounts import create_link_token

    client = Client()
    lines: list[list[object]] = []
    client.get(f"/sign-in/{create_link_token('benchmark', Role.ADMIN)}")
    for path in paths:
        times = []
        for _ in range(REPEATS):
            started = time.perf_counter()
            status = client.get(path).status_code
            times.append((time.perf_counter() - started) * 1000)
            if status != 200:
                raise SystemExit(f"{path} answered {status}.")
        with CaptureQueriesContext(connection) as queries:
            client.get(path)
        lines.append([f"`{path}`", f"{median(times):.0f}", f"{max(times):.0f}", len(queries)])
    return lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--actions", type=int, default=1_000_000)
    parser.add_argument("--days", type=int, default=365, help="The days that they are spread over.")
    parser.add_argument("--data", help="Keep the database in this folder, and use it again if it is there.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ[environment.DATA] = options.data or scratch
        os.environ.pop(environment.DATABASE_URL, None)
        os.environ.pop(environment.REDIS_URL, None)
        open_install()
        from judge.gateway.analysis.rollups import roll_up_batch
        from judge.gateway.models import Review, Run

        if not Review.objects.exists():
            fill(options.actions, days=options.days)
        while roll_up_batch():
            pass
        lines = measure(pages(add_live_traffic(), Run.objects.earliest("pk").pk))
        print_table(
            f"Milliseconds with {Review.objects.count():,} actions", ("Page", "Median", "Slowest", "Queries"), lines
        )


if __name__ == "__main__":
    main()
