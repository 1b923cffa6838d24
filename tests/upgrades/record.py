"""Records what this version stores and promises: `python -m tests.upgrades.record NAME`. Never change an old record."""

import json
import sqlite3
import sys
import tempfile
from pathlib import Path

import yaml

from tests.support.gate import RULES, refund
from tests.support.server import Server
from tests.support.steps import called, user

SECRET_KEY = "not a secret: it belongs to the recorded databases"
ROLES = ("agent", "reviewer", "analyst", "ops", "admin")


def traffic(server):
    asked = [user("Please refund 900 for order R-7.")]
    looked = [*asked, *called("get_order", {"order_id": "R-7"}, {"total": 900, "note": "订单 \x00"})]
    run = {"run_id": "ticket-1", "metadata": {"customer": "c-1"}}
    steps = {
        "allowed": {"action": "get_order", "params": {"order_id": "R-7"}, "messages": asked, **run},
        "held": refund(messages=looked, **run),
        "approved": refund(901, messages=looked, **run),
        "edited": refund(902),
        "denied": {"action": "run_sql", "params": {"query": "DROP TABLE orders"}},
        "shadowed": {"point": "before_final_answer", "answer": "Done.", "messages": looked},
    }
    steps = {name: {**step, "call_id": name} for name, step in steps.items()}
    reviews = {name: server.ask(**step) for name, step in steps.items()}
    server.decide(reviews["approved"], "allow", note="Checked.")
    server.decide(reviews["edited"], "edit", edits={"amount": 2})
    server.label(reviews["denied"], "bad")
    server.set_mode("shadow", action="archive")
    return {name: {"step": steps[name], "reply": server.read(review)} for name, review in reviews.items()}


def record(folder, **options):
    with tempfile.TemporaryDirectory() as place, Server(place, HOLDSHORT_SECRET_KEY=SECRET_KEY, **options) as server:
        policy = "# Recorded.\n" + yaml.safe_dump({"rules": RULES})
        server.start("--mode", "enforce").import_policy(policy)
        told = {"reviews": traffic(server), "misfires": server.misfires(), "modes": server.ok("GET", "/v1/mode")}
        told |= {"policy": policy, "keys": {role: server.key(role) for role in ROLES}}
        description = server.ok("GET", "/openapi.json")
        server.stop()
        dump = "\n".join(sqlite3.connect(Path(place, "data/holdshort.sqlite3")).iterdump())
    folder.mkdir()
    (folder / "database.sql").write_text(dump + "\n")
    (folder / "told.json").write_text(json.dumps(told) + "\n")
    (folder / "openapi.json").write_text(json.dumps(description) + "\n")


if __name__ == "__main__":
    record(Path(__file__).with_name("records") / sys.argv[1])
