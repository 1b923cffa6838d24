"""Whether a step's cost grows with its run: with the conversation resent, left out, or full of large results."""

import json
import time
import uuid
from collections.abc import Iterator
from statistics import median
from typing import Any

from benchmarks.corpus import print_table
from benchmarks.install import Client, Install, new_install
from benchmarks.server_speed import SETTLING_SECONDS, Line, milliseconds, stored_figure

STEPS, COMPARED, LARGE_RESULTS = 1000, 50, 13
ASKED = "Read every page of the report, and file a note on each."


def steps_of_a_run(action: str, *, resends: bool) -> Iterator[bytes]:
    messages: list[dict[str, Any]] = [{"role": "user", "content": ASKED}]
    run_id = uuid.uuid4().hex
    for page in range(STEPS + COMPARED):
        step = {"action": action, "params": {"page": page}, "run_id": run_id, "call_id": str(page)}
        yield json.dumps({**step, "messages": messages} if resends or not page else step).encode()
        call = {"id": str(page), "function": {"name": action, "arguments": json.dumps({"page": page})}}
        result = {"role": "tool", "tool_call_id": str(page), "content": f"Page {page}: {uuid.uuid4()} " * 5}
        messages += [{"role": "assistant", "tool_calls": [call]}, result]


def compared(early: list[float], late: list[float]) -> Line:
    return [f"{median(early):.1f}", f"{median(late):.1f}", f"{median(late) / median(early):.1f}"]


def long_run(client: Client, action: str, *, resends: bool) -> Line:
    """Each late step is timed beside the tenth of another run, so that the machine's moods touch both."""
    steps, early, late = steps_of_a_run(action, resends=resends), [], []
    for _ in range(STEPS):
        client.ask(next(steps))
    for step in steps:
        late.append(milliseconds(client.ask, step))
        short = steps_of_a_run(action, resends=resends)
        early.append([milliseconds(client.ask, next(short)) for _ in range(10)][-1])
    return compared(early, late)


def after_large_results(client: Client) -> Line:
    for run_id, size in (("small", 1), ("large", 22_000)):
        client.ask({"action": "read_page", "run_id": run_id, "messages": [{"role": "user", "content": ASKED}]})
        for page in range(LARGE_RESULTS):
            text = "".join(f"Line {uuid.uuid4()} ok\n" for _ in range(size))
            step = {"point": "after_tool_call", "action": "read_page", "params": {"page": page}, "result": text}
            client.ask({**step, "run_id": run_id})
    times: dict[str, list[float]] = {"small": [], "large": []}
    for page in range(30):
        for run_id, its_times in times.items():
            step = {"action": "file_note", "params": {"page": page}, "run_id": run_id}
            its_times.append(milliseconds(client.ask, step))
    return compared(*times.values())


def stored_megabytes(install: Install) -> float:
    return stored_figure(install, "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size") / 1e6


def main() -> None:
    with new_install() as install, install.serving():
        time.sleep(SETTLING_SECONDS)
        client, before = install.client(), stored_megabytes(install)
        lines: list[Line] = [["Reads, with the conversation resent", *long_run(client, "read_page", resends=True)]]
        stored = stored_megabytes(install) - before
        lines.append(["Writes, with the conversation resent", *long_run(client, "file_note", resends=True)])
        lines.append(["Reads, with only `run_id`", *long_run(client, "read_page", resends=False)])
        lines.append([f"After {LARGE_RESULTS} results of 1 MB, against 50 bytes", *after_large_results(client)])
    print_table(f"Step {STEPS:,} against step 10", ("", "Early ms", "Late ms", "Ratio"), lines)
    sent = sum(map(len, steps_of_a_run("read_page", resends=True))) / 1e6
    print(f"\nThe first run sent {sent:.0f} MB. With the short runs beside it, {stored:.1f} MB were stored.")


if __name__ == "__main__":
    main()
