"""The API as tests call it, in this process or over HTTP."""

import json

import yaml
from django.test import Client

NASTY = "a\x00b\ud800c\ufdd00041"
RULES = [
    {"name": "large-refund", "when": 'action == "create_refund" && params.amount > 500', "verdict": "review"},
    {"name": "huge-refund", "when": 'action == "create_refund" && params.amount > 10000', "verdict": "deny"},
    {"name": "frozen", "when": 'action.startsWith("frozen")', "verdict": "deny"},
]
QUOTA = {
    "name": "refunds",
    "when": 'action == "create_refund"',
    "per": "metadata.customer",
    "sum": "params.amount",
    "max": 1000,
    "window": "24h",
    "verdict": "deny",
}


def refund(amount=900, **more):
    return {"action": "create_refund", "params": {"order_id": "R-7", "amount": amount}, **more}


def work():
    """What a worker does when it is woken for the latest review."""
    from judge.gateway.models import Review
    from judge.gateway.tasks import judge_with_models

    judge_with_models(Review.objects.latest("pk").pk)


class Gate:
    """A caller is a role, or a (name, role) pair."""

    def __init__(self):
        self._keys = {}

    def key(self, caller):
        name, role = (caller, caller) if isinstance(caller, str) else caller
        if caller not in self._keys:
            self._keys[caller] = self.create_key(name, role)
        return self._keys[caller]

    def call(self, method, path, body=None, *, by="admin"):
        data = body if isinstance(body, bytes | str) else b"" if body is None else json.dumps(body)
        return self.send(method, path, data, {"Authorization": f"Bearer {self.key(by)}"} if by else {})

    def ok(self, method, path, body=None, *, by="admin"):
        response = self.call(method, path, body, by=by)
        assert response.status_code == 200, response.content
        return response.json()

    def ask(self, by="agent", **body):
        return self.ok("POST", "/v1/review", body, by=by)

    def hold(self, amount=900, **more):
        review = self.ask(**refund(amount, **more))
        assert review["status"] == "pending", review
        return review

    def read(self, review, query=""):
        return self.ok("GET", f"/v1/reviews/{review['id']}{query}", by="agent")

    def decide(self, review, verdict, **more):
        return self.call("POST", f"/v1/reviews/{review['id']}/decision", {"verdict": verdict, **more}, by="reviewer")

    def redeem(self, review, amount=900, **more):
        return self.call("POST", f"/v1/reviews/{review['id']}/redeem", refund(amount, **more), by="agent")

    def label(self, review, label):
        return self.ok("POST", f"/v1/reviews/{review['id']}/label", {"label": label}, by="analyst")

    def set_mode(self, mode, **scope):
        return self.ok("PUT", "/v1/mode", {"mode": mode, **scope}, by="ops")

    def misfires(self):
        return {row["action"]: row for row in self.ok("GET", "/v1/misfires", by="analyst")["results"]}

    def set_policy(self, **policy):
        self.import_policy(yaml.safe_dump({"rules": RULES, **policy}))


class LocalGate(Gate):
    """Starts in enforce mode, with RULES."""

    def __init__(self):
        super().__init__()
        self._client = Client()
        self.set_policy()
        self.set_mode("enforce")

    def create_key(self, name, role):
        from judge.gateway.access.keys import create_key

        return create_key(name, role)

    def import_policy(self, text):
        from judge.gateway.config.configure import set_policy

        set_policy(text, author="test")

    def send(self, method, path, data, headers):
        return self._client.generic(method, path, data, "application/json", headers=headers)


def error_of(response, status):
    assert response.status_code == status, response.content
    error = response.json()["error"]
    assert set(error) == {"code", "message"}
    return error["message"]
