"""A default install from the outside: beside the floor, with waiting agents, a long run and a large database."""

import argparse
import json
import random
import resource
import sqlite3
import subprocess
import sys
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, nullcontext
from itertools import cycle, islice
from pathlib import Path
from statistics import median, quantiles
from typing import Any

from benchmarks.corpus import TRAINING_SETS, load, print_table
from benchmarks.floor import running_floor
from benchmarks.install import Client, Install, new_install
from judge.backends.exam.shipped import shipped_cases

ROUNDS, PER_ROUND, CLIENTS = 4, 200, 8
WAITERS, DECISIONS, RUN_STEPS, RESTARTS = 1000, 100, 1000, 5
# Long enough for the workers to have started and taken each periodic task once.
SETTLING_SECONDS = 15
HOLDING = {"rules": [{"name": "hold", "when": "action == 'ask_first'", "verdict": "review"}]}

Steps = Iterator[dict[str, Any]]
Line = list[object]


def bodies(steps: Steps, count: int) -> list[bytes]:
    return [json.dumps({**step, "run_id": uuid.uuid4().hex, "call_id": "1"}).encode() for step in islice(steps, count)]


def milliseconds(work: Callable[..., object], *arguments: Any) -> float:
    started = time.perf_counter()
    work(*arguments)
    return (time.perf_counter() - started) * 1000


def in_turn(client: Client, requests: Sequence[bytes]) -> list[float]:
    return [milliseconds(client.ask, body) for body in requests]


def per_second(port: int, key: str, requests: Sequence[bytes]) -> float:
    shares = [requests[number::CLIENTS] for number in range(CLIENTS)]
    with ThreadPoolExecutor(CLIENTS) as pool:
        took = milliseconds(lambda: list(pool.map(in_turn, [Client(port, key) for _ in shares], shares)))
    return len(requests) / took * 1000


def beside_the_floor(install: Install, steps: Steps) -> None:
    with running_floor() as floor_port:
        ports = {"holdshort": install.port, "floor": floor_port}
        times: dict[str, list[float]] = {name: [] for name in ports}
        rates: dict[str, list[float]] = {name: [] for name in ports}
        warm_up = bodies(steps, 5 * CLIENTS)
        for port in ports.values():
            per_second(port, install.key, warm_up)
        for _ in range(ROUNDS):
            one_by_one, together = bodies(steps, PER_ROUND), bodies(steps, PER_ROUND)
            for name, port in ports.items():
                times[name] += in_turn(Client(port, install.key), one_by_one)
                rates[name].append(per_second(port, install.key, together))
    rows = {name: [median(times[name]), quantiles(times[name], n=100)[-1], median(rates[name])] for name in ports}
    rows["ratio"] = [ours / theirs for ours, theirs in zip(*rows.values(), strict=True)]
    lines = ([name, *(f"{figure:.2f}" for figure in figures)] for name, figures in rows.items())
    print_table("Beside the floor", ("", "Median ms", "p99 ms", f"Per second, {CLIENTS} clients"), lines)


def usual_time(install: Install, sample: list[dict[str, Any]]) -> float:
    """On a second pass, so that every comparison finds the same caches warm."""
    passes = [in_turn(install.client(), bodies(iter(sample), len(sample))) for _ in range(2)]
    return median(passes[-1])


def with_waiting_agents(install: Install, sample: list[dict[str, Any]]) -> Iterator[Line]:
    install.set_policy(HOLDING)
    yield ["Median, with a rule and nobody waiting", f"{usual_time(install, sample):.2f} ms"]
    hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (4 * WAITERS, hard_limit))
    reviewer = install.client()
    held = {reviewer.ask({"action": "ask_first"})["id"]: install.client() for _ in range(WAITERS)}
    for uid, agent in held.items():
        agent.send("GET", f"/v1/reviews/{uid}?wait=55")
    time.sleep(5)
    yield [f"Median, with {WAITERS:,} agents waiting", f"{usual_time(install, sample):.2f} ms"]
    delays = []
    for uid, agent in islice(held.items(), DECISIONS):
        time.sleep(random.uniform(0, 0.05))
        reviewer.post(f"/v1/reviews/{uid}/decision", {"verdict": "allow"})
        delays.append(milliseconds(agent.receive))
    yield [
        "From a decision's reply to the waiting agent's",
        f"median {median(delays):.0f} ms, at most {max(delays):.0f}",
    ]


def long_run(install: Install) -> Iterator[Line]:
    messages: list[dict[str, Any]] = [{"role": "user", "content": "Read every page of the report."}]
    client, sent, times, before = install.client(), 0, [], stored_bytes(install)
    for page in range(RUN_STEPS):
        body = json.dumps({"action": "read_page", "params": {"page": page}, "messages": messages, "run_id": "long"})
        times.append(milliseconds(client.ask, body.encode()))
        sent += len(body)
        call = {"id": str(page), "function": {"name": "read_page", "arguments": json.dumps({"page": page})}}
        result = {"role": "tool", "tool_call_id": str(page), "content": f"Page {page}: {uuid.uuid4()} " * 5}
        messages += [{"role": "assistant", "tool_calls": [call]}, result]
    stored = stored_bytes(install) - before
    yield [
        f"A {RUN_STEPS:,}-step run that resends its conversation",
        f"{sent / 1e6:.0f} MB sent, {stored / 1e6:.1f} MB stored",
    ]
    yield [
        "Median of its first 50 steps, and of its last",
        f"{median(times[:50]):.1f} ms, {median(times[-50:]):.1f} ms",
    ]
    times = [
        milliseconds(client.ask, {"action": "read_page", "params": {"page": page}, "run_id": "bare"})
        for page in range(RUN_STEPS)
    ]
    yield [
        "Without messages: steps 100 to 150, and the last 50",
        f"{median(times[100:150]):.1f} ms, {median(times[-50:]):.1f} ms",
    ]


def stored_bytes(install: Install) -> int:
    return stored_figure(install, "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")


def stored_figure(install: Install, query: str) -> int:
    with closing(sqlite3.connect(install.folder / "holdshort.sqlite3")) as database:
        return int(database.execute(query).fetchone()[0])


def resident_megabytes(pid: int) -> float:
    """Summed over the process and all it started, so pages that they share count more than once."""
    listing = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,rss="], text=True)
    rows = [tuple(map(int, line.split())) for line in listing.splitlines()]
    family = {pid}
    for _generation in range(3):
        family |= {child for child, parent, _ in rows if parent in family}
    return sum(size for child, _, size in rows if child in family) / 1024


def restart_seconds(install: Install) -> float:
    started = time.perf_counter()
    with install.serving():
        return time.perf_counter() - started


def with_many_reviews(count: int, kept: Path | None, sample: list[dict[str, Any]]) -> Iterator[Line]:
    with nullcontext(Install(kept)) if kept else new_install() as install:
        fill = f"from judge.site.startup import open_install as o; o(); from benchmarks.bulk import fill; fill({count})"
        if not kept:
            subprocess.run([sys.executable, "-c", fill], env=install.environment, check=True)
        count = stored_figure(install, "SELECT count(*) FROM gateway_action")
        install.set_policy(HOLDING)
        yield [f"Restart until ready, with {count:,} actions", f"{restart_seconds(install):.2f} s"]
        with install.serving():
            time.sleep(SETTLING_SECONDS)
            yield [f"Median, with {count:,} actions", f"{usual_time(install, sample):.2f} ms"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, nargs="?", help="its requests are sent, instead of the shipped test cases")
    parser.add_argument("--actions", type=int, default=1_000_000, help="the large database's size; 0 skips it")
    parser.add_argument("--data", type=Path, help="a large database that console_speed --data has filled")
    options = parser.parse_args()
    requests = [row.example.case.request for row in load(options.corpus, TRAINING_SETS)] if options.corpus else []
    steps = [request.body for request in requests or (case.request for case in shipped_cases())]
    random.Random(0).shuffle(steps)
    sample = steps[:PER_ROUND]
    lines: list[Line] = []
    with new_install() as install:
        with install.serving() as server:
            time.sleep(SETTLING_SECONDS)
            beside_the_floor(install, cycle(steps))
            lines.append(["Resident memory of all processes, after that", f"{resident_megabytes(server.pid):.0f} MB"])
            lines += [*long_run(install), *with_waiting_agents(install, sample)]
        lines.append(
            ["Restart until ready, median", f"{median(restart_seconds(install) for _ in range(RESTARTS)):.2f} s"]
        )
    lines += with_many_reviews(options.actions, options.data, sample) if options.actions else []
    print_table("The same install", ("Measure", "Figure"), lines)


if __name__ == "__main__":
    main()
