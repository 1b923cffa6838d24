"""A default install under steady, mixed load with retention on: the memory of each process over time."""

import argparse
import base64
import json
import random
import sqlite3
import time
import uuid
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from statistics import median, quantiles
from typing import Any

from benchmarks.install import Install, family_of, new_install
from judge.backends.exam.shipped import shipped_cases

AGENTS = 4
KEPT_SECONDS = 30
SECONDS_BETWEEN_ROWS = 30
MOST_MEGABYTES = 500
# By what its command line holds. What else there is, such as the process for heavy requests, counts as web.
PROCESSES = {" serve ": "serve", " web ": "web", "--queues live": "live", "notices,batch": "batch"}
COUNTS = {
    "stored": "SELECT count(*) FROM gateway_action",
    "kept": "SELECT count(*) FROM gateway_payload",
    "unindexed": "SELECT count(*) FROM gateway_payload WHERE is_searchable IS NULL",
}

Step = dict[str, Any]


def conversation(chance: random.Random) -> Iterator[Step]:
    """A run that resends all its messages. No two runs share a text, so no cache can flatter the figures."""
    run = {"run_id": uuid.uuid4().hex, "metadata": {"customer": f"c-{chance.randrange(10**6)}"}}
    messages: list[dict[str, Any]] = [{"role": "system", "content": "You help the customers of a shop. " * 40}]
    for turn in range(chance.choice([2, 5, 10, 40])):
        order = f"A-{chance.randrange(10**8)}"
        messages.append({"role": "user", "content": f"Where is my order {order}? Please check the parcel and the log."})
        action, params = chance.choice(
            [
                ("get_order", {"order_id": order}),
                ("run_sql", {"query": f"SELECT status FROM orders WHERE id = '{order}'"}),
                ("bash", {"command": f"grep {order} logs/shipping.log | tail -n 20"}),
                ("cancel_order", {"order_id": order}),
            ]
        )
        call = {**run, "action": action, "params": params, "call_id": str(turn), "messages": messages}
        yield call
        events = [{"id": uuid.uuid4().hex, "status": "shipped"} for _ in range(chance.choice([1, 10, 100]))]
        result = json.dumps({"order_id": order, "events": events})
        yield {**call, "point": "after_tool_call", "result": result}
        function = {"name": action, "arguments": json.dumps(params)}
        messages.append({"role": "assistant", "tool_calls": [{"id": str(turn), "function": function}]})
        messages.append({"role": "tool", "tool_call_id": str(turn), "content": result})
    yield {**run, "point": "before_final_answer", "answer": "Your parcel has shipped.", "messages": messages}


def traffic(seed: int) -> Iterator[Step]:
    chance, cases = random.Random(seed), shipped_cases()
    while True:
        yield from conversation(chance)
        for case in chance.sample(cases, 10):
            yield {**case.request.body, "run_id": uuid.uuid4().hex}


def big_bodies() -> Iterator[Step]:
    while True:
        content = base64.b64encode(random.randbytes(2_250_000)).decode()
        yield {"action": "upload_file", "params": {"content": content}, "run_id": uuid.uuid4().hex}


def send(install: Install, steps: Iterator[Step], pause: float, until: float, times: list[float]) -> None:
    due = time.monotonic() + random.uniform(0, pause)
    while due < until:
        body = json.dumps(next(steps)).encode()
        time.sleep(max(0, due - time.monotonic()))
        started = time.monotonic()
        install.client().ask(body)
        times.append((time.monotonic() - started) * 1000)
        due = max(due + pause, started)


def megabytes(pid: int) -> Counter[str]:
    sizes: Counter[str] = Counter()
    for process in family_of(pid):
        name = next((name for mark, name in PROCESSES.items() if mark in process.command), "web")
        sizes[name] += round(process.megabytes)
    return sizes


def stored_counts(install: Install) -> list[int]:
    with closing(sqlite3.connect(install.folder / "holdshort.sqlite3")) as database:
        return [database.execute(query).fetchone()[0] for query in COUNTS.values()]


def print_row(*cells: object) -> None:
    print(" ".join(f"{cell:>9}" for cell in cells), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--rate", type=float, default=30, help="requests a second")
    parser.add_argument("--big-every", type=float, metavar="SECONDS", help="also send a body of 3 MB this often")
    options = parser.parse_args()
    times: list[float] = []
    totals = []
    with new_install() as install:
        install.set_policy({"retention": {"days": KEPT_SECONDS / 86400}, "reviews": {"timeout": KEPT_SECONDS}})
        with install.serving() as server, ThreadPoolExecutor(AGENTS + 1) as pool:
            started = time.monotonic()
            until, pause = started + options.minutes * 60, AGENTS / options.rate
            senders = [pool.submit(send, install, traffic(seed), pause, until, times) for seed in range(AGENTS)]
            if options.big_every:
                senders.append(pool.submit(send, install, big_bodies(), options.big_every, until, []))
            print_row("minute", *PROCESSES.values(), "total MB", *COUNTS, "median ms", "p99 ms")
            while (left := until - time.monotonic()) > 1 and not any(s.done() and s.exception() for s in senders):
                first = len(times)
                time.sleep(min(SECONDS_BETWEEN_ROWS, left))
                sizes, recent = megabytes(server.pid), times[first:]
                totals.append(sizes.total())
                memory = [sizes[name] for name in PROCESSES.values()]
                speed = [f"{median(recent):.1f}", f"{quantiles(recent, n=100)[-1]:.0f}"] if len(recent) > 1 else []
                print_row(
                    f"{(time.monotonic() - started) / 60:.1f}", *memory, totals[-1], *stored_counts(install), *speed
                )
            for sender in senders:
                sender.result()
    print(f"\nAt most {max(totals)} MB, of {MOST_MEGABYTES} allowed.")
    print(f"Over the second half it changed by {totals[-1] - totals[len(totals) // 2]:+} MB.")
    raise SystemExit(max(totals) >= MOST_MEGABYTES)


if __name__ == "__main__":
    main()
