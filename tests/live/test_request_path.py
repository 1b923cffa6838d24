"""Where a request is answered, and how often it goes to the database."""

import os
import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from judge.site.address import answers
from tests.support.gate import error_of, refund
from tests.support.server import Server, eventually, free_port
from tests.support.services import Postgres
from tests.support.steps import user

HEAVY = "judge.site.web.heavy_process"
LONG = [user("Some words, and more. " * 60_000), user("Refund 900 for order R-7.")]


def heavy_processes(server):
    return [pid for pid, command in server.family().items() if HEAVY in command]


def test_heavy_requests_are_answered_apart_and_hold_nobody_up(server):
    server.start("--mode", "enforce").set_policy()
    assert server.ask(point="after_tool_call", action="read_file", result="QUJD" * 500_000)["verdict"] == "allow"
    assert heavy_processes(server) == []

    held = server.hold(messages=LONG, wait=0.1)
    assert server.decide(held, "allow").status_code == server.redeem(held).status_code == 200
    assert "messages[2].role" in error_of(server.call("POST", "/v1/review", refund(messages=[*LONG, {}])), 400)
    (process,) = heavy_processes(server)

    os.kill(process, signal.SIGSTOP)
    step = refund(messages=LONG, run_id="r", call_id="1")
    with ThreadPoolExecutor(1) as pool:
        stuck = pool.submit(server.call, "POST", "/v1/review", step, by="agent")
        for _ in range(200):
            assert server.ask(action="get_order")["verdict"] == "allow"
        assert not stuck.done()
        os.kill(process, signal.SIGKILL)
        assert "Send it again" in error_of(stuck.result(), 503)
    assert server.ask(**step)["status"] == "pending"

    server.stop(signal.SIGKILL)  # which waits until no child is left


class CountingRelay(threading.Thread):
    """Stands before PostgreSQL, and keeps each message that the clients send."""

    def __init__(self, upstream):
        super().__init__(daemon=True)
        self.upstream, self.port, self.sent = upstream, free_port(), []
        self.listener = socket.create_server(("127.0.0.1", self.port))
        self.start()

    def run(self):
        while True:
            client, server = self.listener.accept()[0], socket.create_connection(("127.0.0.1", self.upstream))
            for arguments in ((client, server, self.sent), (server, client, [])):
                threading.Thread(target=self.copy, args=arguments, daemon=True).start()

    def copy(self, source, target, kept):
        with suppress(OSError), target:
            while data := source.recv(2**20):
                kept.append(data)
                target.sendall(data)
            target.shutdown(socket.SHUT_RDWR)


def test_a_verdict_takes_three_round_trips_and_outlives_a_restart_of_postgresql(tmp_path):
    with Postgres() as postgres:
        relay = CountingRelay(postgres.port)
        url = postgres.url.replace(str(postgres.port), str(relay.port))
        with Server(tmp_path, HOLDSHORT_DATABASE_URL=url) as server:
            server.key("agent")
            server.process = server.spawn("web", "--port", server.port)
            eventually(lambda: answers(server.url, timeout=5))
            trips = []
            for number in range(20):
                relay.sent.clear()
                server.ask(action="get_order", messages=[user("Where is it?")], run_id=f"r{number}", call_id="1")
                trips.append(len(relay.sent))

            assert min(trips) == 3

            postgres.stop()
            postgres.start()
            assert [server.ask(action="get_order")["verdict"] for _ in range(8)] == ["allow"] * 8
