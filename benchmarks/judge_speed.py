"""Time per request through the whole default cascade, in process, and how it grows with the request's length."""

import time
from collections.abc import Sequence
from statistics import median, quantiles
from typing import Any

from benchmarks.corpus import corpus_argument, load, new_case, print_table
from judge.core.cascade.cascade import judge
from judge.core.light import shipped_scorer
from judge.core.vocabulary import Tier

GROWN_SAMPLE = 60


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


if __name__ == "__main__":
    main()
