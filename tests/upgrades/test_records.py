"""What earlier versions stored still opens, and what their API promised still holds."""

import copy
import json
import re
import sqlite3
import string
from pathlib import Path

import pytest

from tests.support.server import Server
from tests.upgrades.record import SECRET_KEY

RECORDS = sorted(Path(__file__).with_name("records").iterdir())
# These have moved on, or name the old address.
CHANGING = ("url", "deadline", "redeem_by")


def restore(record, folder):
    (folder / "data").mkdir()
    with sqlite3.connect(folder / "data/holdshort.sqlite3") as database:
        database.executescript((record / "database.sql").read_text())
        # What was open then is open now.
        for column in ("deadline", "redeem_by"):
            database.execute(f"UPDATE gateway_action SET {column} = datetime('now', '1 hour') WHERE {column} NOTNULL")
    database.close()


def holds_all_of(new, old):
    return {key: new[key] for key in old if key not in CHANGING} == {
        key: old[key] for key in old if key not in CHANGING
    }


@pytest.mark.parametrize("record", RECORDS, ids=lambda record: record.name)
def test_a_recorded_database_opens_whole(record, tmp_path):
    restore(record, tmp_path)
    told = json.loads((record / "told.json").read_text())
    with Server(tmp_path, HOLDSHORT_SECRET_KEY=SECRET_KEY) as server:
        server.key = told["keys"].get
        server.start()

        for case in told["reviews"].values():
            assert holds_all_of(server.ask(**case["step"]), case["reply"])
            assert server.ok("GET", f"/v1/reviews/{case['reply']['id']}")["params"] == case["step"].get("params", {})
        assert all(holds_all_of(server.misfires()[action], row) for action, row in told["misfires"].items())
        assert holds_all_of(server.ok("GET", "/v1/mode"), told["modes"])
        assert server.run("policy", "export").stdout == told["policy"]
        assert server.redeem(told["reviews"]["approved"]["reply"], 901).status_code == 200
        assert server.decide(told["reviews"]["held"]["reply"], "allow").status_code == 200
        exported = [json.loads(line)["request"] for line in server.run("labels", "export").stdout.splitlines()]
        assert told["reviews"]["approved"]["step"] in exported
        assert "erased: 3" in server.run("erase", "customer=c-1").stdout


def facts(node, document, path=()):
    """Each thing that the description says, as a path that ends in a value. Prose and order do not count."""
    if isinstance(node, dict) and "$ref" in node:
        yield from facts(document["components"]["schemas"][node["$ref"].rpartition("/")[2]], document, path)
    elif isinstance(node, dict):
        yield path
        for key, inner in node.items():
            if path[-1:] == ("properties",) or key not in (
                "description",
                "summary",
                "examples",
                "tags",
                "x-spec-enum-id",
            ):
                yield from facts(inner, document, (*path, key))
    elif isinstance(node, list):
        for item in node:
            yield from facts(item, document, (*path, item.get("name", "") if isinstance(item, dict) else ""))
    else:
        yield (*path, node)


def breaks(old, new):
    """What is lost or changed, what callers must newly send, and what they may newly get as null."""
    before, after = set(facts(old["paths"], old)), set(facts(new["paths"], new))

    def is_demand(fact):
        if "responses" in fact:
            return fact[-2:] == ("nullable", True) and fact[:-2] in before
        if "parameters" in fact:
            return fact[-2:] == ("required", True) and fact[:2] in before
        return fact[-3:-2] == ("required",) and fact[:-3] in before

    patterns = {fact[:-1]: fact[-1] for fact in after if fact[-2:-1] == ("pattern",)}
    widened = {fact for fact in before - after if fact[:-1] in patterns and covers(patterns[fact[:-1]], fact[-1])}
    return sorted(map(str, (before - after - widened) | set(filter(is_demand, after - before))))


def covers(new_pattern, old_pattern):
    texts = [*string.printable, *(f"a{each}" for each in string.printable), *("a" * size for size in range(300))]
    return all(re.search(new_pattern, text) for text in texts if re.search(old_pattern, text))


@pytest.mark.parametrize("record", RECORDS, ids=lambda record: record.name)
def test_the_api_description_has_lost_and_changed_nothing(record, gate):
    assert breaks(json.loads((record / "openapi.json").read_text()), gate.ok("GET", "/openapi.json")) == []


@pytest.mark.parametrize(
    ("change", "is_break"),
    [
        (lambda shapes: shapes["Review"]["properties"].pop("risk"), True),
        (lambda shapes: shapes["Review"]["properties"]["risk"].update(type="string"), True),
        (lambda shapes: shapes["Review"]["properties"]["risk"].update(nullable=True), True),
        (lambda shapes: shapes["Step"]["properties"]["point"]["enum"].pop(), True),
        (lambda shapes: shapes["Step"].update(required=["run_id"]), True),
        (lambda shapes: shapes["Step"]["properties"].update(colour={"type": "string"}), False),
        (lambda shapes: shapes["Step"]["properties"]["wait"].update(description="Reworded."), False),
    ],
)
def test_the_comparison_tells_a_break_from_an_addition(gate, change, is_break):
    old = gate.ok("GET", "/openapi.json")
    change((new := copy.deepcopy(old))["components"]["schemas"])

    assert bool(breaks(old, new)) == is_break
