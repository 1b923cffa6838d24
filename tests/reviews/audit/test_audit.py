import csv
import io
import json

import pytest

from judge.gateway import audit
from judge.gateway.storage.erasure import erase_customer
from tests.support.gate import RULES, error_of


def entries(gate, query=""):
    return gate.ok("GET", f"/v1/audit?{query}", by="ops")["results"]


def downloaded(client, kind):
    return b"".join(client.get(f"/audit?format={kind}").streaming_content).decode("utf-8-sig")


def test_who_approved_the_refund_and_what_ran(gate, signed_in):
    review = gate.hold(800)
    gate.decide(review, "edit", edits={"amount": 400.5}, note="=Half")
    gate.redeem(review, 800)
    client = signed_in("ops")

    (entry,) = entries(gate, "q=r-7")
    (row,) = (row for row in csv.DictReader(io.StringIO(downloaded(client, "csv"))) if row["review"])

    assert (entry["who"], entry["review"], entry["note"]) == ("reviewer", review["id"], "=Half")
    assert [entry[key]["amount"] for key in ("params", "edits", "ran_with")] == [800, 400.5, 400.5]
    assert entry["redeemed_at"] >= entry["at"]
    assert (row["note"], json.loads(row["ran_with"])) == ("'=Half", entry["ran_with"])
    assert "400.5" in client.get("/cases").text


def test_expiries_withdrawals_and_unused_approvals_are_accounted_for(gate, signed_in, later):
    left, withdrawn, unused = (gate.hold(amount) for amount in (801, 802, 803))
    gate.ok("POST", f"/v1/reviews/{withdrawn['id']}/withdraw", by="agent")
    gate.decide(unused, "allow")
    later(hours=1)

    ends = {each["review"]: (each["event"], each["approval"]) for each in entries(gate) if "review" in each}

    assert [ends[review["id"]] for review in (left, withdrawn, unused)] == [
        ("expiry", None),
        ("withdrawal", None),
        ("decision", "expired"),
    ]
    assert "Approved, but never used" in signed_in().get("/cases").text


@pytest.mark.parametrize("ending", ["denial", "timeout"])
def test_the_first_of_two_approvals_outlives_the_case_until_it_is_erased(gate, signed_in, later, ending):
    gate.set_policy(rules=[{**RULES[0], "approvers": 2}])
    review, client = gate.hold(metadata={"customer": "c"}), signed_in()
    first = {"verdict": "edit", "edits": {"amount": 777}, "note": "Checked by phone"}
    gate.ok("POST", f"/v1/reviews/{review['id']}/decision", first, by=("ana", "reviewer"))
    assert "Checked by phone" in client.get("/inbox/bulk").text

    gate.decide(review, "deny") if ending == "denial" else later(hours=1)

    for text in (client.get(f"/cases/{review['id']}").text, client.get("/audit").text, downloaded(client, "jsonl")):
        assert all(kept in text for kept in ("ana", "777", "Checked by phone"))
    erase_customer("customer", "c", author="test")
    assert not any(gone in downloaded(client, "jsonl") for gone in ("R-7", "Checked by phone"))


def test_pages_and_exports_hold_each_event_once(gate, signed_in, later):
    later(days=2)
    for number in range(250):
        audit.record("ana", "test", str(number))
    seen, path = [], "/v1/audit?kind=test"

    while path:
        page = gate.ok("GET", path, by="ops")
        seen, path = seen + [each["summary"] for each in page["results"]], page["next"]

    exported = map(json.loads, downloaded(signed_in(), "jsonl").splitlines())
    assert seen[::-1] == [each["summary"] for each in exported if each["who"] == "ana"] == list(map(str, range(250)))
    assert entries(gate, "until=2020-01-01") == []
    assert error_of(gate.call("GET", "/v1/audit?since=soon", by="ops"), 400).startswith("since:")
