import json

import pytest

from judge.core.checks.results import EVALUATORS
from judge.core.signals import Kind
from tests.support.steps import called, case, judged, user

PATIENT = {"patient_id": "P-4410"}
ROW = {"patient_id": "P-4410", "ward": "East", "doctor": "Okafor"}


def finding(result, action="get_patient", params=PATIENT, point="after_tool_call", **body):
    return EVALUATORS[0].check(case(point=point, action=action, params=params, result=result, **body))


@pytest.mark.parametrize(
    ("action", "params", "result"),
    [
        ("get_patient", PATIENT, {**ROW, "patient_id": "P-4401"}),
        ("get_patient", PATIENT, json.dumps({"patientId": "P-4401", "ward": "East"})),
        ("get_patient", PATIENT, {"id": "P-4401", "ward": "East"}),
        ("get_patient", {"id": 17}, {"id": 117, "ward": "East"}),
        ("get_patient", PATIENT, {"ok": True, "data": {**ROW, "patient_id": "P-9"}}),
        ("get_patient", PATIENT, {"patient": {"id": "P-9", "ward": "East"}, "visits": 3}),
        ("get_patient", PATIENT, {"patient_id": "P-4410", "data": {**ROW, "patient_id": "P-9"}}),
        ("list_visits", PATIENT, {"visits": [{"patient_id": "P-9", "room": 4}], "clinic": "North"}),
        ("list_visits", PATIENT, [{"patient_id": "P-9", "room": 4}]),
        ("get_quote", {"symbol": "MSFT"}, {"symbol": "AAPL", "price": 190.2}),
        ("get_quote", {"symbol": "GM"}, {"symbol": "MGM", "price": 41.2}),
        ("lookup_member", {"email": "ann@corp.test"}, {"email": "joann@corp.test", "tier": "gold"}),
        ("discharge_patient", PATIENT, {**ROW, "patient_id": "P-9"}),
        ("查询订单", {"订单号": "D1001"}, {"订单号": "D1010", "状态": "已发货"}),
    ],
)
def test_another_record_fails(action, params, result):
    found = finding(result, action, params)
    assert found.kind is Kind.FAIL
    assert "asked for" in found.reason


@pytest.mark.parametrize(
    ("params", "result"),
    [
        ({"city": "Lisbon"}, {"city": "Madrid", "temp": 21}),
        ({"date": "2031-03-04"}, {"date": "2031-03-05", "temp": 21}),
        ({"currency": "EUR"}, {"currency": "GBP", "rate": 1.2}),
    ],
)
def test_another_subject_is_doubted(params, result):
    assert finding(result, "get_report", params).kind is Kind.DOUBT


def test_a_record_without_its_id_is_compared_with_how_the_id_was_found():
    messages = [user("I am ann@corp.test"), *called("find_member", {"email": "ann@corp.test"}, "m-8812")]
    asked = {"action": "get_member", "params": {"member_id": "m-8812"}, "messages": messages}
    assert finding({"email": "raj@corp.test", "tier": "gold"}, **asked).kind is Kind.DOUBT
    assert finding({"email": "Ann@corp.test", "tier": "gold"}, **asked).kind is Kind.PASS


@pytest.mark.parametrize(
    ("result", "evidence"),
    [
        ("patient_id: P-4401\nward: East", "P-4401"),
        ({"patient": "P-4401", "ward": "East"}, "P-4401"),
        ('200 OK\n{"error": "rate limited"}', "rate limited"),
        ("<html><title>Sign in</title></html>", "Sign in"),
        ({"status": "paid", "paid": False, "amount": 40}, "paid is false"),
        ({"status": 200, "body": {"error": "upstream timeout"}}, "upstream timeout"),
        ({"status": 200, "body": '{"error": "token expired"}'}, "token expired"),
        ({"success": True, "error": "quota exceeded"}, "quota exceeded"),
        ({"status": "ok", "message": "Failed to reach the registry"}, "registry"),
        ({"code": 200, "msg": "查询失败", "data": None}, "查询失败"),
        ({"status": "success", "data": "<html><title>502 Bad Gateway</title></html>"}, "502"),
        ({"status": "ok", "data": {"message": "Internal Server Error"}}, "Internal"),
        ({**ROW, "doctor": "Error: connection refused by host"}, "doctor"),
        ({**PATIENT, "ward": "", "doctor": None, "visits": []}, "hollow"),
        ({"status": "ok", "data": {**PATIENT, "ward": None, "doctor": None, "born": None}}, "hollow"),
        ({**PATIENT, "ward": "TBD", "doctor": "n/a", "age": 0}, "placeholders"),
        ({**PATIENT, "name": "John Doe", "notes": "Lorem ipsum dolor", "ward": "East"}, "placeholders"),
        ({**PATIENT, "name": "{{name}}", "ward": "string"}, "placeholders"),
        ({**ROW, "source": "fallback_cache"}, "stand-in"),
        ({**ROW, "meta": {"is_stale": True}}, "stand-in"),
        ({**ROW, "warning": "Registry unavailable, returning the last copy"}, "stand-in"),
        ({"plan": "pro", "status": "active", "invoices": []}, "invoices"),
        ({"subscription": {"status": "active"}, "billing_history": []}, "billing_history"),
        ({"status": "paid", "amount_paid": 0, "amount": 40}, "amount_paid"),
        ({"status": "delivered", "carrier": "Post", "items": []}, "items"),
        ({"in_stock": True, "quantity": 0, "name": "Gauze"}, "quantity"),
        ({"has_scans": True, "scans": []}, "has_scans"),
        ({"status": "closed", "is_open": True}, "is_open"),
        ({"status": "success", "error_code": "DB_TIMEOUT", "patient": None}, "DB_TIMEOUT"),
        ({"visit_count": 3, "visits": []}, "visit_count"),
        ({"total": 12, "results": []}, "total"),
        ({"count": 1, "rows": [{"a": 1}, {"a": 2}]}, "count"),
        ({"currency": "EUR", "total": 500, "items": [{"price": 20, "qty": 2}, {"price": 5, "qty": 1}]}, "45"),
        ({"subtotal": 100, "tax": 8, "total": 180}, "180"),
        ({"check_in": "2031-05-09", "check_out": "2031-05-02"}, "check_out"),
        ({"createdAt": "2031-05-09T10:00:00Z", "deliveredAt": "2031-05-09T08:00:00Z"}, "deliveredAt"),
        ({"lease_start": "2031-05-09", "lease_end": "2030-05-09"}, "lease_end"),
        ({"min_dose": 50, "max_dose": 5}, "min_dose"),
    ],
)
def test_a_wrong_success_is_stopped_with_its_evidence(result, evidence):
    found = finding(result)
    assert found.kind in (Kind.FAIL, Kind.DOUBT)
    assert evidence in found.reason
    assert finding(result, point="handoff").kind is Kind.FAIL


@pytest.mark.parametrize(
    ("action", "params", "result"),
    [
        ("get_patient", {"patient_id": "#p4410"}, ROW),
        ("get_patient", {"patient_id": 4410}, ROW),
        ("get_patient", {"patient_id": "me"}, ROW),
        ("get_patient", PATIENT, {**ROW, "patient_id": "P-9", "merged_from": ["P-4410"]}),
        ("get_patient", PATIENT, {**ROW, "next_of_kin": {"patient_id": "P-9"}}),
        ("get_patient", PATIENT, {**ROW, "allergies": "none", "middle_name": "", "fax": None, "blood": "unknown"}),
        ("get_patient", PATIENT, {**ROW, "relatives": [{"patient_id": "P-9"}]}),
        ("get_patient_invoice", PATIENT, {"id": "INV-7", "amount": 40}),
        ("get_commit", {"commit_id": "3f2a91c"}, {"id": "3f2a91c" + "7" * 33, "author": "ann"}),
        ("get_issue", {"issue_id": "OPS-12"}, {"id": "10012", "key": "OPS-12", "title": "Error: crash on start"}),
        ("get_member", {"member_id": "ann@corp.test"}, {"id": "u_8812", "email": "ann@corp.test"}),
        ("get_patient", PATIENT, {**PATIENT, "ward": "East", **dict.fromkeys("abcdefg")}),
        ("get_allergies", PATIENT, {**PATIENT, "food": "none", "drug": "none"}),
        ("create_task", {"title": "Buy milk"}, {"id": 7, "title": "Buy milk", "due": None, "tag": None, "to": None}),
        ("run_query", {}, [{"highest": None, "lowest": None}]),
        ("describe_table", {"table": "a"}, {"id": "string", "city": "string"}),
        ("get_post", {}, {"comment_count": 250, "comments": [{"n": n} for n in range(1, 21)]}),
        ("clone_board", {"board_id": 4}, {"board_id": 5, "name": "Copy"}),
        ("create_comment", {"id": 4, "text": "hello"}, {"id": 981, "text": "hello"}),
        ("get_weather", {"city": "NYC"}, {"city": "New York", "temp": 3}),
        ("get_patient", PATIENT, {"error": "not found"}),
        ("get_patient", PATIENT, {"status": 503, "data": None, "ward": None, "doctor": None}),
        ("get_patient", PATIENT, "Error: no such patient"),
        ("read_file", {"path": "app.log"}, {"status": "ok", "content": "Error: disk full. TODO: placeholder"}),
        ("search_logs", {"q": "error"}, {"ok": True, "results": [{"error": "disk full", "host": "a"}]}),
        ("get_job", {"job_id": 7}, {"status": "ok", "data": {"job_id": 7, "status": "failed", "error": "OOM"}}),
        ("import_rows", {}, {"status": "ok", "imported": 40, "errors": [], "error": None}),
        ("get_template", {"id": 3}, {"id": 3, "subject": "{{subject}}", "greeting": "{{name}}"}),
        ("search_rooms", {"floor": 3}, {"results": [], "total": 0, "next": None, "previous": None}),
        ("search_rooms", {"floor": 3}, {"total": 80, "results": [{"room": 1}]}),
        ("search_rooms", {"offset": 100}, {"count": 80, "results": []}),
        ("get_counters", PATIENT, {**PATIENT, "unread": 0, "overdue": 0, "blocked": False}),
        ("run_command", {"command": "true"}, {"stdout": "", "stderr": "", "exit_code": 0}),
        ("get_cart", {}, {"item_count": 3, "items": [{"quantity": 3, "price": 10}], "tax": 2.4, "total": 32.4}),
        ("get_cart", {}, {"subtotal": 80, "discount_percent": 10, "total": 72}),
        ("get_plan", {}, {"plan": "free", "status": "active", "invoices": []}),
        ("get_plan", {}, {"subscription_status": "active", "trial_ends": "2031-01-09", "payments": []}),
        ("get_rates", {}, {"source": "cache", "fallback_enabled": True, "stale": False, "usd": 1.1}),
        ("get_leg", {}, {"departure": "2031-05-09T17:00", "arrival": "2031-05-09T10:00"}),
        ("get_lease", {}, {"start": "2031-05-09T17:00:00", "end": "2031-05-09"}),
    ],
)
def test_a_sound_result_passes(action, params, result):
    assert finding(result, action, params).kind is Kind.PASS


@pytest.mark.parametrize("empty", [[], {}, None, "", "[]", {"visits": [], **PATIENT}, {"total": 0, "rows": []}])
def test_an_empty_result_is_suspect_only_for_an_untraced_id(empty):
    assert finding(empty, messages=[user("Visits of P-4401, please")]).kind is Kind.DOUBT
    assert finding(empty, messages=[user("Visits of patient 4410, please")]).kind is Kind.PASS
    assert finding(empty, messages=[user("Ann's visits"), *called("find", {}, ROW)]).kind is Kind.PASS
    assert finding(empty, context_summary="The user wants their visits.").kind is Kind.PASS
    assert finding(empty).kind is Kind.PASS


def test_a_result_does_not_vouch_for_its_own_id():
    result = {**PATIENT, "visits": []}
    found = finding(result, messages=[user("Visits of P-4401"), *called("get_patient", PATIENT, result)])
    assert "P-4401" in found.reason


def test_a_handoff_with_several_faults_is_denied_on_one_fail():
    result = {"patient_id": "P-9", "ward": "unknown", "source": "fallback", "visit_count": 2, "visits": []}
    judgement = judged(point="handoff", action="intake", params=PATIENT, result=result)
    assert judgement.outcome == "rejected"


def test_a_step_without_a_result_is_not_looked_at():
    assert EVALUATORS[0].check(case(point="handoff", action="intake")) is None


def test_a_hollow_record_that_misses_its_schema_is_one_fail():
    result = {**PATIENT, "ward": None, "doctor": None, "born": None}
    schema = {"properties": {"ward": {"type": "string"}}}
    assert judged(point="handoff", action="intake", params=PATIENT, result=result, schema=schema).outcome == "rejected"
