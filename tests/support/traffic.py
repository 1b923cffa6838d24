"""Agents and a reviewer who keep a server busy, and write down everything that they are told."""

import itertools
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx

from tests.support.gate import refund
from tests.support.model_server import says
from tests.support.server import eventually

STEPS = {
    "fine": {"action": "get_order", "params": {"order_id": "R-7"}},
    "forbidden": {"action": "frozen_account"},
    "for a person": refund(900),
    "fine by the model": {"action": "send_email", "params": {"text": "good"}},
    "wrong by the model": {"action": "send_email", "params": {"text": "wrong"}},
}


def fair_judge(asked):
    return says("deny" if "wrong" in asked["messages"][-1]["content"] else "allow")(asked)


class Traffic:
    def __init__(self, server):
        self.server, self._stopping, self._numbers = server, threading.Event(), itertools.count()
        self.answers, self.approved, self.redeemed, self.statuses = [], set(), Counter(), Counter()

    def __enter__(self):
        for role in ("agent", "reviewer", "admin"):
            self.server.key(role)
        self._pool = ThreadPoolExecutor(8)
        self._loops = [self._pool.submit(self._repeat, work) for work in (self._ask, self._ask, self._review)]
        self.flows()
        return self

    def __exit__(self, *error):
        self._stopping.set()
        self._pool.shutdown()
        for loop in self._loops:
            loop.result()

    def flows(self):
        """Waits until new steps have been answered, one of them by the model, and an approval has been spent."""
        answers, spent = len(self.answers), self.redeemed.total()
        eventually(
            lambda: any(
                (review["tier"], review["status"]) == ("deep", "decided") for _, review in self.answers[answers:]
            )
        )
        eventually(lambda: self.redeemed.total() > spent)

    def check(self):
        server, ids = self.server, {}
        assert set(self.statuses) <= {200, 409, 503, "no answer"}
        for kind, told in self.answers:
            assert ids.setdefault(told["call_id"], told["id"]) == told["id"]
            stored = eventually(lambda told=told: (now := server.read(told))["would_final"] and now)
            assert told["status"] == "pending" or stored["verdict"] == told["verdict"]
            assert stored["status"] == "decided" or stored["tier"] == "human"
            if stored["verdict"] == "allow" and not kind.startswith("fine"):
                assert (kind != "forbidden", stored["tier"], stored["id"] in self.approved) == (True, "human", True)
        assert set(self.redeemed.values()) == {1}

    def _repeat(self, work):
        while not self._stopping.wait(0.05):
            work()

    def _call(self, method, path, body=None, *, by):
        try:
            reply = self.server.call(method, path, body, by=by)
        except httpx.TransportError:
            self.statuses["no answer"] += 1
            return None
        self.statuses[reply.status_code] += 1
        return reply.json() if reply.status_code == 200 else None

    def _ask(self):
        number = next(self._numbers)
        kind = list(STEPS)[number % len(STEPS)]
        step = {**STEPS[kind], "run_id": f"run-{number}", "call_id": str(number), "wait": 0.5 * ("model" in kind)}
        for _ in range(2):
            if review := self._call("POST", "/v1/review", step, by="agent"):
                self.answers.append((kind, review))

    def _review(self):
        page = self._call("GET", "/v1/reviews?status=pending&action=create_refund", by="reviewer") or {"results": []}
        for review in page["results"][:4]:
            verdict, path = "allow" if int(review["call_id"]) % 2 else "deny", f"/v1/reviews/{review['id']}"
            if verdict == "allow":
                self.approved.add(review["id"])
            self._call("POST", f"{path}/decision", {"verdict": verdict}, by="reviewer")
            rivals = [self._pool.submit(self._call, "POST", f"{path}/redeem", refund(900), by="agent") for _ in "ab"]
            self.redeemed.update(review["id"] for rival in rivals if rival.result())
