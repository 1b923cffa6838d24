"""Time per request through the whole default cascade, in process, and how it grows with a request or a run."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import median, quantiles
from typing import Any

from benchmarks.corpus import corpus_argument, load, new_case, print_table
from benchmarks.workloads import RUNS, big_bodies, long_run
from judge.core.cascade.cascade import judge
from judge.core.case import Case
from judge.core.conversation import Conversation, read_conversation
from judge.core.light import shipped_scorer
from judge.core.policy import Policy
from judge.core.request import read_request
from judge.core.vocabulary import Tier

GROWN_SAMPLE = 60
RUN_STEPS = 1000
BIG_BYTES = 3_000_000


def milliseconds(body: dict[str, Any]) -> float:
    """From parsed JSON to the judgement. Processor time, so that other work on the machine counts for less."""
    started = time.thread_time()
    judge(new_case(body), {Tier.LIGHT: shipped_scorer()})
    return (time.thread_time() - started) * 1000


def summary(name: str, times: Sequence[float]) -> list[object]:
    return [name, len(times), f"{median(times):.2f}", f"{quantiles(times, n=20)[-1]:.2f}"]


def grown(body: dict[str, Any], times: int) -> dict[str, Any]:
    """The request with the text of every message repeated."""
    messages = [{**message, "content": (message.get("content") or "") * times} for message in body["messages"]]
    return {**body, "messages": messages}


def resent(name: str, *, chatty: bool) -> Iterator[list[object]]:
    """For each kind of step, its median near step 10 and near the last, when each reading builds on the one before."""
    policy, models, known = Policy(), {Tier.LIGHT: shipped_scorer()}, Conversation()
    early: dict[str, list[float]] = {}
    late: dict[str, list[float]] = {}
    for number, kind, body in long_run(name, RUN_STEPS, chatty=chatty):
        if 20 <= number < RUN_STEPS - 40:
            continue
        request = read_request({**body, "messages": []})
        started = time.thread_time()
        known = read_conversation(body["messages"], known)
        judge(Case(replace(request, conversation=known, body=body), policy), models)
        # The first steps of each stretch load tables, or read all the turns that were skipped.
        if 5 <= number < 20 or number >= RUN_STEPS - 30:
            (early if number < 20 else late).setdefault(kind, []).append((time.thread_time() - started) * 1000)
    for kind in sorted(early):
        yield [
            name,
            "throughout" if chatty else "once",
            kind,
            f"{median(early[kind]):.1f}",
            f"{median(late[kind]):.1f}",
        ]


def print_long_runs() -> None:
    lines = (line for name in RUNS for chatty in (False, True) for line in resent(name, chatty=chatty))
    header = ("Run", "The user speaks", "Step", "Near step 10", f"Near step {RUN_STEPS:,}")
    print_table("Median milliseconds in a run that resends its conversation", header, lines)


def print_big_bodies() -> None:
    times: dict[str, dict[str, str]] = {}
    for kind, place, body in big_bodies(BIG_BYTES):
        times.setdefault(kind, {})[place] = f"{milliseconds(body):.0f}"
    places = list(times["prose"])
    lines = ([kind, *(row.get(place, "") for place in places)] for kind, row in times.items())
    print_table("Milliseconds for 3 MB, by where it stands", ("Kind", *places), lines)


def main() -> None:
    rows = load(corpus_argument(__doc__))
    by_set: dict[str, list[dict[str, Any]]] = {}
    for row in rows:
        by_set.setdefault(row.set, []).append(row.example.case.request.body)
    for bodies in by_set.values():
        milliseconds(bodies[0])  # imports and tables load on first use
    times = {name: [milliseconds(body) for body in bodies] for name, bodies in by_set.items()}
    times["all"] = [one for some in times.values() for one in some]
    print_table("Milliseconds", ("Set", "Rows", "Median", "95th percentile"), map(summary, times, times.values()))

    lines = []
    for name in ("injection", "support"):
        sample = by_set[name][:GROWN_SAMPLE]
        totals = [sum(milliseconds(grown(body, size)) for body in sample) / len(sample) for size in (1, 10, 100)]
        lines.append([name, *(f"{total:.1f}" for total in totals)])
    print_table("Mean milliseconds as the messages grow", ("Set", "As is", "10 times", "100 times"), lines)
    print_long_runs()
    print_big_bodies()


if __name__ == "__main__":
    main()
