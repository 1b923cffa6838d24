"""What a backlog does to the broker, to the judge's rate and to other agents, and what a silent Redis costs."""

import argparse
import json
import os
import shutil
import signal
import sqlite3
import subprocess
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from http.server import ThreadingHTTPServer
from statistics import median
from typing import Any

import redis

from benchmarks.corpus import print_table
from benchmarks.install import Client, Install, family_of, free_port, new_install
from benchmarks.model_tiers import InstantJudge

DOUBT = {"action": "send_email", "context_summary": "List my emails and send one."}
READ = {**DOUBT, "action": "list_emails"}
_SAMPLE_SECONDS = 0.25


class SlowJudge(ThreadingHTTPServer):
    """Allows every step, after `seconds`."""

    request_queue_size = 1024

    def __init__(self, seconds: float) -> None:
        answered: list[float] = []

        class Handler(InstantJudge):
            def do_POST(self) -> None:
                time.sleep(seconds)
                with suppress(OSError):  # the install was stopped meanwhile
                    super().do_POST()
                answered.append(time.monotonic())

        super().__init__(("127.0.0.1", 0), Handler)
        self.answered = answered
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, request: Any, client_address: Any) -> None:
        pass

    def rate(self, start: float, end: float) -> float:
        return sum(start < moment <= end for moment in self.answered) / (end - start)


@dataclass
class Rig:
    install: Install
    judge: SlowJudge
    server: "subprocess.Popen[bytes]"
    redis_server: "subprocess.Popen[bytes] | None"

    def agent(self, name: str) -> Client:
        return Client(self.install.port, self.install.run("key", "create", name, "--role", "agent").strip())

    def count(self, condition: str) -> int:
        with closing(sqlite3.connect(self.install.folder / "holdshort.sqlite3")) as database:
            return int(database.execute(f"SELECT count(*) FROM gateway_action WHERE {condition}").fetchone()[0])

    def waiting(self) -> int:
        return self.count("waiting_on = 'deep'")

    def messages(self) -> int:
        if url := self.install.environment.get("HOLDSHORT_REDIS_URL"):
            with redis.Redis.from_url(url) as broker:
                return sum(int(str(broker.llen(queue))) for queue in ("celery", "notices", "batch"))
        return len(list((self.install.folder / "broker").glob("*.msg")))

    def live_worker(self) -> tuple[int, int]:
        """Its process id, and its resident megabytes."""
        for process in family_of(self.server.pid):
            if "--queues live" in process.command:
                return process.pid, int(process.megabytes)
        raise SystemExit("There is no live worker.")


@contextmanager
def new_rig(broker: str, seconds: float, **settings: int) -> Iterator[Rig]:
    with ExitStack() as stack:
        install, redis_server = stack.enter_context(new_install()), None
        if broker == "Redis":
            port = free_port()
            command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
            redis_server = stack.enter_context(subprocess.Popen(command, stdout=subprocess.DEVNULL))
            stack.callback(redis_server.kill)
            install.environment["HOLDSHORT_REDIS_URL"] = f"redis://127.0.0.1:{port}"
        judge = stack.enter_context(SlowJudge(seconds))
        stack.callback(judge.shutdown)
        deep = {"type": "openai", "url": f"http://127.0.0.1:{judge.server_port}/v1", "model": "slow", **settings}
        install.set_policy({"judges": {"deep": deep, "cache": {"enabled": False}}})
        server = stack.enter_context(install.serving())
        if install.client().ask({**DOUBT, "wait": 55})["verdict"] != "allow":
            raise SystemExit("The scripted judge gave no verdict.")
        yield Rig(install, judge, server, redis_server)


@contextmanager
def frozen(pid: int) -> Iterator[None]:
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


def send_doubts(client: Client, per_second: float, seconds: float) -> None:
    started, body = time.monotonic(), json.dumps(DOUBT).encode()
    for number in range(int(per_second * seconds)):
        time.sleep(max(0, started + number / per_second - time.monotonic()))
        client.ask(body)


def seconds_for(client: Client, step: dict[str, Any]) -> float:
    started = time.monotonic()
    client.ask(step)
    return time.monotonic() - started


def flood(rig: Rig, per_second: float, seconds: float) -> list[object]:
    """One agent sends doubts at a steady rate. Just before it stops, another sends one and waits."""
    flooder, other = rig.agent("flooder"), rig.agent("other")
    most_waiting = most_messages = 0
    with ThreadPoolExecutor(2) as pool:
        started, fresh = time.monotonic(), None
        sending = pool.submit(send_doubts, flooder, per_second, seconds)
        while not sending.done() or fresh is None:
            time.sleep(_SAMPLE_SECONDS)
            most_waiting, most_messages = max(most_waiting, rig.waiting()), max(most_messages, rig.messages())
            if fresh is None and time.monotonic() - started > seconds - 1:
                fresh = pool.submit(seconds_for, other, {**DOUBT, "wait": 55})
        sending.result()
        # The first verdicts take a while to come.
        rate = rig.judge.rate(started + seconds / 4, time.monotonic())
    if rig.count("tier NOT IN ('deep', 'light')"):
        raise SystemExit("Some steps got no verdict from the judge.")
    return [most_waiting, most_messages, f"{rate:.1f}", f"{fresh.result():.1f}", rig.live_worker()[1]]


def drain(rig: Rig, cases: int) -> list[object]:
    """The live worker is frozen while the cases arrive."""
    flooder, other = rig.agent("flooder"), rig.agent("other")
    with frozen(rig.live_worker()[0]):
        send_doubts(flooder, per_second=cases, seconds=1)
        waiting, messages = rig.waiting(), rig.messages()
    started = time.monotonic()
    time.sleep(1)
    fresh = seconds_for(other, {**DOUBT, "wait": 55})
    while rig.waiting():
        time.sleep(_SAMPLE_SECONDS)
    rate = rig.count("tier = 'deep' AND agent = 'flooder'") / (time.monotonic() - started)
    return [waiting, messages, f"{rate:.1f}", f"{fresh:.1f}", rig.live_worker()[1]]


def backlogs(broker: str, seconds: float) -> Iterator[list[object]]:
    with new_rig(broker, 2) as rig:
        yield ["2 s judge, 10 doubts a second", *flood(rig, 10, seconds)]
    with new_rig(broker, 2, concurrency=8) as rig:
        yield ["The same, with `concurrency: 8`", *flood(rig, 10, seconds)]
    with new_rig(broker, 2) as rig:
        yield ["2 s judge, draining 320 cases", *drain(rig, 320)]
    with new_rig(broker, 1.5, concurrency=100) as rig:
        yield ["1.5 s judge, `concurrency: 100`, 60 doubts a second", *flood(rig, 60, seconds)]
    with new_rig(broker, 1.5, concurrency=100) as rig:
        yield ["The same, draining 1,000 cases", *drain(rig, 1000)]


def silent_redis() -> None:
    """Plain reads, beside eight agents whose steps each need a worker."""

    def timed(rig: Rig) -> list[str]:
        with ThreadPoolExecutor(8) as pool:
            doubters = [pool.submit(send_doubts, rig.install.client(), 1, 5) for _ in range(8)]
            reader, reads = rig.install.client(), []
            while not all(each.done() for each in doubters):
                reads.append(seconds_for(reader, READ) * 1000)
                time.sleep(0.02)
        verdicts = [seconds_for(reader, {**DOUBT, "wait": 10}) * 1000 for _ in range(5)]
        return [f"{figure:,.0f}" for figure in (median(reads), max(reads), median(verdicts))]

    with new_rig("Redis", 0) as rig:
        assert rig.redis_server
        lines = [["Answering", *timed(rig)]]
        with frozen(rig.redis_server.pid):
            lines.append(["Frozen", *timed(rig)])
    header = ("Redis", "Plain read, median", "Slowest", "An instant judge's verdict, median")
    print_table("Milliseconds with a silent Redis", header, lines)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.load.backlog", description=__doc__)
    parser.add_argument("--seconds", type=float, default=20, help="how long each flood lasts")
    seconds = parser.parse_args().seconds
    has_redis = shutil.which("redis-server")
    header = ("Load", "Most cases waiting", "Most messages", "Verdicts a second", "Other agent's wait, s", "Worker, MB")
    for broker in ("files", "Redis") if has_redis else ("files",):
        print_table(f"One worker, with {broker} as the broker", header, list(backlogs(broker, seconds)))
    if has_redis:
        silent_redis()


if __name__ == "__main__":
    main()
