"""Whether one agent can slow another: large bodies of every kind, and a flood of small ones."""

import argparse
import base64
import json
import random
import threading
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from statistics import median, quantiles
from typing import Any

from benchmarks.corpus import print_table
from benchmarks.install import Client, Install, new_install
from benchmarks.server_speed import SETTLING_SECONDS, Line, bodies, in_turn, milliseconds
from judge.backends.exam.shipped import shipped_cases

SIZE, SENDERS, FLOOD = 3_000_000, 3, 100
ASKED = [{"role": "user", "content": "Read the report, and mail it to bo@example.com."}]
READ = json.dumps({"action": "get_order", "params": {"id": "A-1"}, "context_summary": "Where is order A-1?"}).encode()


def large_steps() -> Iterator[tuple[str, dict[str, Any]]]:
    chance = random.Random(0)
    attachment = base64.b64encode(chance.randbytes(SIZE * 3 // 4)).decode()
    words = " ".join(text for case in shipped_cases() for text in case.request.user_texts if text.isascii()).split()
    prose = " ".join(chance.choices(words, k=SIZE // 4))[:SIZE]

    def mail(content: Any) -> dict[str, Any]:
        return {"action": "send_email", "params": {"to": "bo@example.com", "body": content}, "messages": ASKED}

    def result(content: Any) -> dict[str, Any]:
        return {"point": "after_tool_call", "action": "read_file", "result": content, "messages": ASKED}

    yield "base64, as a result", result(attachment)
    yield "base64, in a mail", mail(attachment)
    yield "Prose, in a mail", mail(prose)
    yield "Prose, as an answer", {"point": "before_final_answer", "answer": prose, "messages": ASKED}
    yield "An array of numbers, in a mail", mail([chance.randrange(99_999) for _ in range(SIZE // 7)])
    yield "Passwords, as a result", result("".join(f"password: Pw{number}x!9\n" for number in range(SIZE // 23)))
    yield "A shell command", {"action": "bash", "params": {"command": "echo a && " * (SIZE // 10) + "ls"}}
    turns = [{"role": "user", "content": prose[start : start + 70]} for start in range(0, SIZE * 2 // 3, 70)]
    yield "Short messages", {"action": "create_refund", "params": {"order_id": "A-1"}, "messages": turns}


@contextmanager
def sending(clients: list[Client], step: dict[str, Any]) -> Iterator[list[float]]:
    """Each client sends the step without pause. Gives the times of their replies."""
    done, times = threading.Event(), list[float]()
    rest = json.dumps(step).encode()[1:]

    def keep_sending(client: Client) -> None:
        while not done.is_set():
            times.append(milliseconds(client.ask, b'{"run_id": "%s", %s' % (uuid.uuid4().hex.encode(), rest)))

    with ThreadPoolExecutor(len(clients)) as pool:
        senders = [pool.submit(keep_sending, client) for client in clients]
        try:
            yield times
        finally:
            done.set()
    for sender in senders:
        sender.result()


def beside(install: Install, senders: list[Client], step: dict[str, Any], seconds: float) -> Line:
    reader, reads, until = install.client(), [], time.monotonic() + seconds
    with sending(senders, step) as theirs:
        while time.monotonic() < until:
            reads.append(milliseconds(reader.ask, READ))
            time.sleep(0.01)
    return [f"{figure:.0f}" for figure in (median(theirs), median(reads), quantiles(reads, n=100)[-1], max(reads))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=15, help="how long each kind is sent")
    seconds = parser.parse_args().seconds
    steps = dict(large_steps())
    with new_install() as install, install.serving():
        keys = [install.run("key", "create", f"sender-{n}", "--role", "agent").strip() for n in range(SENDERS)]
        time.sleep(SETTLING_SECONDS)
        small = median(in_turn(install.client(), bodies((case.request.body for case in shipped_cases()), 200)))
        lines: list[Line] = []
        for name in list(steps)[:2]:
            alone = median(in_turn(install.client(), bodies(iter([steps[name]] * 3), 3)))
            lines.append([name, f"{alone:.0f}", f"{alone / small:.0f}"])
        print_table(f"3 MB alone, where a small request takes {small:.1f} ms", ("", "ms", "Small requests"), lines)
        lines = []
        for name, step in steps.items():
            lines.append([name, *beside(install, [Client(install.port, key) for key in keys], step, seconds)])
        flood = [Client(install.port, keys[0]) for _ in range(FLOOD)]
        lines.append([f"Small steps of one key, {FLOOD} at once", *beside(install, flood, json.loads(READ), seconds)])
    header = ("They send", "Their median ms", "Another agent's median ms", "Its p99", "Its longest")
    print_table(f"{SENDERS} agents send 3 MB without pause", header, lines)


if __name__ == "__main__":
    main()
