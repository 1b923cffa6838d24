"""A default install from the outside: beside the floor, with waiting agents and with a large database."""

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
from benchmarks.install import Client, Install, family_of, new_install
from judge.backends.exam.shipped import shipped_cases

ROUNDS, PER_ROUND, CLIENTS = 4, 200, 8
WAITERS, DECISIONS, RESTARTS = 1000, 100, 5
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


def per_second(server: Client, requests: Sequence[bytes]) -> float:
    shares = [requests[number::CLIENTS] for number in range(CLIENTS)]
    with ThreadPoolExecutor(CLIENTS) as pool:
        took = milliseconds(lambda: list(pool.map(in_turn, [Client(server.port, server.key) for _ in shares], shares)))
    return len(requests) / took * 1000


def side_by_side(title: str, servers: dict[str, Client], steps: Steps) -> None:
    """All get the same requests, in alternating rounds. Each figure is also given over that of the first."""
    times: dict[str, list[float]] = {name: [] for name in servers}
    rates: dict[str, list[float]] = {name: [] for name in servers}
    warm_up = bodies(steps, 5 * CLIENTS)
    for server in servers.values():
        per_second(server, warm_up)
    for _ in range(ROUNDS):
        one_by_one, together = bodies(steps, PER_ROUND), bodies(steps, PER_ROUND)
        for name, server in servers.items():
            times[name] += in_turn(Client(server.port, server.key), one_by_one)
            rates[name].append(per_second(server, together))
    rows = {name: [median(times[name]), quantiles(times[name], n=100)[-1], median(rates[name])] for name in servers}
    lines: list[Line] = []
    for name, figures in rows.items():
        pairs = zip(figures, next(iter(rows.values())), strict=True)
        lines.append([name, *(f"{figure:.1f} ({figure / first:.2f})" for figure, first in pairs)])
    print_table(title, ("", "Median ms", "p99 ms", f"Per second, {CLIENTS} clients"), lines)


def beside_the_floor(install: Install, steps: Steps) -> None:
    with running_floor() as port:
        side_by_side("Beside the floor", {"The floor": Client(port, ""), "holdshort": install.client()}, steps)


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


def stored_figure(install: Install, query: str) -> int:
    with closing(sqlite3.connect(install.folder / "holdshort.sqlite3")) as database:
        return int(database.execute(query).fetchone()[0])


def resident_megabytes(pid: int) -> float:
    return sum(process.megabytes for process in family_of(pid))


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


def corpus_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("corpus", type=Path, nargs="?", help="its requests are sent, instead of the shipped test cases")
    return parser


def steps_to_send(corpus: Path | None) -> list[dict[str, Any]]:
    requests = [row.example.case.request for row in load(corpus, TRAINING_SETS)] if corpus else []
    steps = [request.body for request in requests or (case.request for case in shipped_cases())]
    random.Random(0).shuffle(steps)
    return steps


def main() -> None:
    parser = corpus_parser(__doc__)
    parser.add_argument("--actions", type=int, default=1_000_000, help="the large database's size; 0 skips it")
    parser.add_argument("--data", type=Path, help="a large database that console_speed --data has filled")
    options = parser.parse_args()
    steps = steps_to_send(options.corpus)
    sample = steps[:PER_ROUND]
    lines: list[Line] = []
    with new_install() as install:
        with install.serving() as server:
            time.sleep(SETTLING_SECONDS)
            beside_the_floor(install, cycle(steps))
            lines.append(["Resident memory of all processes, after that", f"{resident_megabytes(server.pid):.0f} MB"])
            lines += with_waiting_agents(install, sample)
        lines.append(
            ["Restart until ready, median", f"{median(restart_seconds(install) for _ in range(RESTARTS)):.2f} s"]
        )
    lines += with_many_reviews(options.actions, options.data, sample) if options.actions else []
    print_table("The same install", ("Measure", "Figure"), lines)


if __name__ == "__main__":
    main()
