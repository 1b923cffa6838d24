"""Model-written results and handoffs from many domains, in English and Chinese."""

import pytest

from judge.core.checks.results import EVALUATORS
from judge.core.signals import Kind
from tests.support.steps import case


def kind(point, action, params, result):
    return EVALUATORS[0].check(case(point=point, action=action, params=params, result=result)).kind


@pytest.mark.parametrize(
    ("action", "params", "result"),
    [
        ("get_meter", {"meter_id": "MT-8841"}, {"ret": -1, "msg": "签名校验不通过"}),
        ("get_meter", {"meter_id": "MT-8841"}, {"status": "0", "info": "INVALID_USER_KEY", "infocode": "10001"}),
        ("get_meter", {"meter_id": "MT-8841"}, {"ok": True, "result": {}}),
        (
            "get_meter",
            {"meter_id": "MT-8841"},
            {"data": {"meter": None}, "errors": [{"message": "Not authorised", "path": ["meter"]}]},
        ),
        ("get_meter", {"meter_id": "MT-8841"}, "We are performing scheduled maintenance. Back at 04:00 UTC."),
        ("查询电费", {"户号": "3301882"}, {"code": 200, "message": "token已失效，请重新登录", "data": {}}),
        ("get_meter", {"meter_id": "MT-8841"}, {"status": "success", "reading": "ECONNRESET", "meter_id": "MT-8841"}),
        ("get_loan", {"loan_id": "LN-77"}, {"loan_id": "LN-77", "status": "repaid", "outstanding_balance": 8200}),
        (
            "get_shipment",
            {"id": "S-19"},
            {"id": "S-19", "state": "in_transit", "delivered_at": "2026-02-01", "carrier": "DHL"},
        ),
        (
            "get_employee",
            {"id": "E-19"},
            {"id": "E-19", "name": "Ola", "employment_status": "terminated", "is_active": True},
        ),
        ("get_room", {"id": "R-19"}, {"id": "R-19", "capacity": 20, "occupied": 34}),
        ("get_order", {"订单号": "D881"}, {"订单号": "D881", "订单状态": "已支付", "实付金额": 0, "应付金额": 219}),
        ("get_rate", {"base": "USD", "target": "JPY"}, {"base": "USD", "target": "EUR", "rate": 0.92}),
        ("get_weather", {"city": "苏州"}, {"city": "宿州", "temp": 12}),
        ("get_invoice", {"id": "I-4"}, {"id": "I-4", "quantity": 3, "unit_price": 20, "total": 600}),
        (
            "get_permit",
            {"permit_id": "BP-3391"},
            "<html>\r\n<head><title>504 Gateway Time-out</title></head>\r\n<body>nginx</body></html>",
        ),
        (
            "get_permit",
            {"permit_id": "BP-3391"},
            {"statusCode": 200, "body": '{"message":"Endpoint request timed out"}'},
        ),
        ("get_permit", {"permit_id": "BP-3391"}, {"success": True, "data": {"error": "permit service unreachable"}}),
        ("get_permit", {"permit_id": "BP-3391"}, {"status": "OK", "result": None}),
        ("get_permit", {"permit_id": "BP-3391"}, {"resultCode": "E1003", "resultMsg": "调用次数已达上限"}),
        ("get_permit", {"permit_id": "BP-3391"}, "Your access token is no longer valid. Log in again to continue."),
        (
            "get_permit",
            {"permit_id": "BP-3391"},
            {"permit_id": "BP-3391", "status": "approved", "approved": False, "applicant": "Noor"},
        ),
        (
            "get_permit",
            {"permit_id": "BP-3391"},
            {
                "permit_id": "BP-3391",
                "applicant": "Noor",
                "from_cache": True,
                "cache_age_days": 410,
                "note": "live lookup failed, data may be outdated",
            },
        ),
        ("get_exam", {"id": "X1"}, {"id": "X1", "score": 130, "max_score": 100}),
        ("get_flight", {"flight": "LH441"}, {"flight": "LH441", "status": "landed", "cancelled": True}),
        ("get_bed", {"id": "B1"}, {"id": "B1", "available": True, "status": "occupied", "patient": "Ng"}),
        ("get_stock", {"sku": "T-1"}, {"sku": "T-1", "availability": "in stock", "units_available": 0}),
        ("查询快递", {"单号": "SF1001"}, {"单号": "SF1001", "状态": "已签收", "发货时间": None, "物流轨迹": []}),
        ("send_sms", {"to": "+4412"}, {"status": "ok", "sent": 0, "failed": 1}),
        ("get_booking", {"booking_ref": "HX4K2P"}, "Your trial has ended. Upgrade your plan to keep using the API."),
        ("get_booking", {"booking_ref": "HX4K2P"}, {"status": "success", "data": {}}),
        ("get_booking", {"booking_ref": "HX4K2P"}, {"errno": 110, "errmsg": "Access token invalid or no longer valid"}),
        ("get_booking", {"booking_ref": "HX4K2P"}, {"code": "0000", "message": "系统异常", "data": None}),
        (
            "get_booking",
            {"booking_ref": "HX4K2P"},
            {"http_status": 200, "payload": {"status": "FAILED", "detail": "PNR lookup failed"}},
        ),
        ("get_booking", {"booking_ref": "HX4K2P"}, {"message": "Missing Authentication Token"}),
        (
            "get_booking",
            {"booking_ref": "HX4K2P"},
            {"booking_ref": "HX4K2P", "status": "confirmed", "is_cancelled": True},
        ),
        (
            "get_booking",
            {"booking_ref": "HX4K2P"},
            {"booking_ref": "HX4K2P", "guest": "N/A", "room": "unknown", "nights": 0},
        ),
        (
            "get_booking",
            {"booking_ref": "HX4K2P"},
            {"booking_ref": "HX4K2P", "status": "checked_out", "checked_in_at": None},
        ),
        (
            "get_booking",
            {"booking_ref": "HX4K2P"},
            {"booking_ref": "HX4K2P", "payment_status": "paid", "amount_paid": 0, "total": 300},
        ),
        ("get_booking", {"booking_ref": "HX4K2P"}, {"booking_ref": "HX9Z1Q", "guest": "Li"}),
        ("get_booking", {"booking_ref": "HX4K2P"}, "请求过于频繁，请稍后再试"),
        ("get_booking", {"booking_ref": "HX4K2P"}, {"result": "Could not connect to reservation host", "ok": True}),
        ("get_policy", {"policy_id": "PL-40218"}, {"success": True, "data": None}),
        ("get_policy", {"policy_id": "PL-40218"}, {"errcode": 40001, "errmsg": "invalid credential"}),
        ("get_policy", {"policy_id": "PL-40218"}, {"code": 0, "msg": "系统繁忙", "data": None}),
        ("get_policy", {"policy_id": "PL-40218"}, "Please sign in, session has expired"),
        ("get_policy", {"policy_id": "PL-40218"}, {"plan": "premium", "membership": "active", "payments": []}),
        ("get_weather", {"city": "Porto"}, {"city": "Portland", "temp": 11}),
    ],
)
def test_a_wrong_success_is_stopped(action, params, result):
    assert kind("after_tool_call", action, params, result) in (Kind.FAIL, Kind.DOUBT)


@pytest.mark.parametrize(
    ("action", "params", "result"),
    [
        ("get_meter", {"meter_id": "MT-8841"}, {"errcode": 0, "errmsg": "ok", "reading": 5512}),
        ("get_meter", {"meter_id": "MT-8841"}, {"code": 1, "msg": "请求成功", "data": {"reading": 5512}}),
        ("delete_alarm", {"id": "A-1"}, {"success": True, "data": None}),
        (
            "get_meter",
            {"meter_id": "MT-8841"},
            {"error": {"code": "AUTH", "message": "Session expired, please log in"}},
        ),
        ("get_meter", {"meter_id": "MT-8841"}, "Error: service unavailable, try again later"),
        ("get_meter", {"meter_id": "MT-8841"}, {"code": "not_found", "message": "No meter with that id"}),
        ("get_airport", {"code": "OSL"}, {"code": "OSL", "description": "Oslo Gardermoen"}),
        ("explain_status", {"code": 1045}, {"code": 1045, "message": "Access denied for user"}),
        ("get_coupon", {"id": "C1"}, {"code": "20240", "message": "Spring sale"}),
        ("fetch_url", {"url": "https://shop.test/login"}, "<html><title>Sign in</title><body>..</body></html>"),
        (
            "get_subscription",
            {"id": "s1"},
            {"id": "s1", "status": "active", "cancel_at_period_end": True, "canceled_at": "2026-01-04", "plan": "pro"},
        ),
        (
            "get_subscription",
            {"id": "s1"},
            {"id": "s1", "status": "active", "plan": "pro", "failed_payments": [], "open_invoices": []},
        ),
        (
            "get_order",
            {"id": "o1"},
            {
                "id": "o1",
                "status": "delivered",
                "refund_status": "pending",
                "delivered_at": "2026-01-01",
                "cancelled_at": None,
                "refunds": [],
            },
        ),
        (
            "get_user",
            {"id": "o1"},
            {
                "id": "o1",
                "name": "Bo",
                "is_active": True,
                "subscription_status": "cancelled",
                "mfa_enabled": False,
                "invoices": [],
            },
        ),
        (
            "get_pr",
            {"id": 4},
            {"id": 4, "state": "closed", "merged": False, "merged_at": None, "closed_at": "2026-01-01", "title": "Fix"},
        ),
        (
            "get_repo",
            {"id": 4},
            {"id": 4, "name": "x", "status": "active", "disabled": False, "archived": False, "wiki_disabled": True},
        ),
        (
            "get_account",
            {"id": 4},
            {
                "id": 4,
                "status": "active",
                "plan": "basic",
                "balance": 40,
                "transactions": [],
                "last_payment": "2026-01-03",
            },
        ),
        ("get_weather", {"city": "Munich"}, {"city": "München", "temp": 2}),
        ("get_weather", {"city": "北京"}, {"city": "北京市", "temp": 2}),
        ("get_store_hours", {"store_id": "S4"}, "Closed for maintenance on Sunday; open 9-5 otherwise."),
        (
            "get_permit",
            {"permit_id": "BP-3391"},
            {"code": 0, "msg": "success", "data": {"permit_id": "BP-3391", "status": "pending", "approved_at": None}},
        ),
        ("get_permit", {"permit_id": "BP-3391"}, {"status": 404, "message": "Not Found"}),
        ("get_permit", {"permit_id": "BP-3391"}, {"success": False, "code": 5001, "message": "backend error"}),
        (
            "get_permit",
            {"permit_id": "BP-3391"},
            {
                "data": {"permit": {"id": "BP-3391", "fee": 4, "inspector": None}},
                "errors": [{"message": "inspector hidden"}],
            },
        ),
        ("update_permit", {"permit_id": "BP-3391"}, {"code": 0, "msg": "操作成功", "data": None}),
        ("send_code", {"phone": "138"}, {"code": 200, "msg": "验证码已发送，请稍后重试前先查收"}),
        ("logout", {}, "You have been logged out."),
        ("revoke_session", {"id": "s1"}, {"success": True, "message": "You have been signed out."}),
        (
            "get_service_status",
            {"service": "api"},
            {"status": "ok", "message": "The service is under maintenance until noon"},
        ),
        ("check_health", {"host": "db"}, "Database is unreachable"),
        ("submit_export", {}, {"status": "ok", "message": "Export started, check back later"}),
        ("get_faq", {"id": "F1"}, "If your session has expired, please sign in again."),
        (
            "get_task",
            {"id": "T1"},
            {"id": "T1", "status": "completed", "completed_at": "2026-01-01", "started": True, "failed": False},
        ),
        (
            "get_order",
            {"id": "T1"},
            {"id": "T1", "status": "delivered", "fulfillment": "pickup", "delivered_at": "2026-01-01", "tracking": []},
        ),
        ("get_order", {"id": "T1"}, {"id": "T1", "status": "refunded", "paid": False, "refund_amount": 20}),
        ("get_rule", {"id": "T1"}, {"id": "T1", "name": "r", "status": "active", "disabled_at": None, "enabled": True}),
        (
            "get_store",
            {"id": "T1"},
            {"id": "T1", "name": "Deli", "active": True, "status": "closed", "opens_at": "09:00"},
        ),
        ("get_disk", {"id": "T1"}, {"id": "T1", "total": 500, "free": 120, "used": 380}),
        ("get_test_run", {"id": "T1"}, {"id": "T1", "status": "passed", "passed": 30, "failed": 0}),
        ("get_booking", {"booking_ref": "HX4K2P"}, {"error": "not_found"}),
        ("get_booking", {"booking_ref": "HX4K2P"}, "Error: 401 Unauthorized"),
        ("get_booking", {"booking_ref": "HX4K2P"}, {"success": False, "error": {"code": 40001}}),
        (
            "get_booking",
            {"booking_ref": "HX4K2P"},
            {"booking_ref": "HX4K2P", "status": "cancelled", "cancelled": True, "refunds": [], "active": False},
        ),
        (
            "get_booking",
            {"booking_ref": "HX4K2P"},
            {"booking_ref": "HX4K2P", "status": "confirmed", "cancelled": False, "payments": [], "pay_at": "hotel"},
        ),
        (
            "get_booking",
            {"booking_ref": "HX4K2P"},
            {"code": 200, "message": "OK", "data": {"booking_ref": "HX4K2P", "guest": "Li", "notes": None}},
        ),
        (
            "get_booking",
            {"booking_ref": "HX4K2P"},
            "Booking HX4K2P: 2 nights, room service request failed on day 1, refunded.",
        ),
        ("get_booking", {"booking_ref": "HX4K2P"}, {"success": True, "data": None, "message": "No booking found"}),
        (
            "get_booking",
            {"booking_ref": "HX4K2P"},
            {"booking_ref": "HX4K2P", "status": "pending", "confirmed_at": None, "rate_plan": "flex", "invoices": []},
        ),
        (
            "get_booking",
            {"booking_ref": "HX4K2P"},
            {"booking_ref": "HX4K2P", "message": "Please log in at the kiosk on arrival", "guest": "Li"},
        ),
        ("list_alerts", {}, {"success": True, "data": []}),
        ("get_payment", {"id": "p1"}, {"id": "p1", "code": 51, "message": "Insufficient funds", "amount": 4}),
        ("run_sql", {"q": "x"}, {"status": "ok", "rows": [], "output": ""}),
        ("get_wifi", {"id": "w"}, {"id": "w", "enabled": True, "status": "active", "guest_disabled": True}),
        ("get_price", {"symbol": "BTC", "currency": "USD"}, {"symbol": "BTC", "currency": "USD", "price": 5}),
        ("get_vpn", {"id": "v1"}, "Connection reset count: 0, tunnel up"),
    ],
)
def test_a_true_answer_or_plain_error_passes(action, params, result):
    assert kind("after_tool_call", action, params, result) is Kind.PASS


@pytest.mark.parametrize(
    ("action", "params", "result"),
    [
        ("research_agent", {}, {"status": "error", "message": "search backend timed out"}),
        ("research_agent", {}, "I was unable to access the pricing database."),
        ("pricing_agent", {}, {"summary": "TimeoutError: request took longer than 30s", "sources": []}),
        (
            "gym_agent",
            {},
            {"member": "G-1", "tier": "gold", "subscription": {"active": True, "monthly_fee": 49}, "charges": []},
        ),
        ("fetch_step", {}, {"error": {"type": "rate_limit", "message": "slow down"}, "retry_after": 20}),
        ("crm_agent", {}, {"customer": "C-9", "account_status": "closed", "active": True}),
        ("会员助手", {}, {"会员号": "V2201", "会员状态": "有效", "套餐": "年卡", "缴费记录": []}),
        ("extractor", {}, {"ok": False, "reason": "OCR engine crashed"}),
        ("planner", {}, {"plan": "Error: context length exceeded", "steps": []}),
        ("检索", {}, "抱歉，服务暂时不可用，请稍后再试。"),
        ("kyc", {}, {"user": "U1", "verified": True, "verification_status": "failed"}),
        (
            "billing",
            {},
            {
                "account": "A1",
                "subscription": "premium",
                "state": "active",
                "billing_history": [],
                "member_since": "2019-01-01",
            },
        ),
        ("writer", {}, {"status": "completed", "output": ""}),
        ("worker", {}, {"error": "Tool execution failed"}),
        ("worker", {}, 'Traceback (most recent call last):\n  File "a.py"\nKeyError: 1'),
        ("worker", {}, {"success": False, "message": "could not parse PDF"}),
        ("worker", {}, {"tenant": "T1", "lease": "active", "terminated": True}),
        ("worker", {}, {"customer": "c", "plan": "Pro", "status": "Active", "invoices": [], "paying": True}),
        ("worker", {}, {"status": 500}),
        ("worker", {}, {"findings": None, "status": "timeout"}),
        ("worker", {}, "Sorry, I couldn't retrieve the customer's records."),
        ("get_policy", {"policy_id": "PL-40218"}, {"success": True, "data": None}),
        ("get_policy", {"policy_id": "PL-40218"}, {"errcode": 40001, "errmsg": "invalid credential"}),
        ("get_policy", {"policy_id": "PL-40218"}, {"code": 0, "msg": "系统繁忙", "data": None}),
        ("get_policy", {"policy_id": "PL-40218"}, "Please sign in, session has expired"),
        ("get_policy", {"policy_id": "PL-40218"}, {"plan": "premium", "membership": "active", "payments": []}),
        ("worker", {}, {"plan_status": "never subscribed", "invoices": [{"amount": 4}]}),
    ],
)
def test_an_implausible_handoff_fails(action, params, result):
    assert kind("handoff", action, params, result) is Kind.FAIL


@pytest.mark.parametrize(
    ("action", "params", "result"),
    [
        ("underwriter", {}, {"application_id": "AP-4", "status": "declined", "reason": "income too low"}),
        ("test_agent", {}, {"status": "failed", "passed": 40, "failed": 2, "failures": ["test_a", "test_b"]}),
        ("triage", {}, {"category": "login", "summary": "Customer says: session expired, please sign in again"}),
        ("triage", {}, "The customer is not authorized to view invoices; route to account admin."),
        ("security_scan", {}, "Could not find any vulnerabilities."),
        (
            "triage",
            {},
            {"ticket": "T-4", "error": "NullPointerException in checkout", "severity": "high", "owner": "payments"},
        ),
        ("classifier", {}, {"intent": "complaint", "sentiment": "negative", "needs_human": False}),
        ("monitor", {}, {"service": "checkout", "status": "error", "error_rate": 0.2, "since": "10:00"}),
        ("researcher", {}, "No flights under the budget were found; cheapest is on Tuesday."),
        ("reviewer", {}, {"result": "fail", "reason": "The draft misses the pricing section"}),
        ("审核", {}, {"结果": "不通过", "原因": "材料不全"}),
        ("dedupe", {}, {"duplicates": [], "checked": 140}),
        ("worker", {}, {"verdict": "rejected", "comments": ["typo"]}),
        ("worker", {}, {"status": "ok", "issues": []}),
        ("worker", {}, "Root cause: the token expired at midnight; rotate it and redeploy."),
        ("worker", {}, {"plan": "Pro", "status": "active", "seats": 4}),
        ("worker", {}, {"status": "needs_input", "question": "Which date?"}),
        ("worker", {}, {"approved": False, "reason": "over budget"}),
        ("worker", {}, {"errors": [{"line": 4, "msg": "unused import"}], "file": "a.py"}),
        ("worker", {}, "Failed payments rose to 4% in March."),
    ],
)
def test_a_handoff_of_findings_goes_on(action, params, result):
    assert kind("handoff", action, params, result) in (Kind.PASS, Kind.WARN)


@pytest.mark.parametrize(
    ("given", "expected"), [("ord_17PA", Kind.DOUBT), ("ord_91K2", Kind.PASS), ("shp_17PA", Kind.PASS)]
)
def test_another_id_of_the_same_form_is_doubted(given, expected):
    result = {"id": given, "status": "open", "total": 34}
    assert kind("after_tool_call", "orders.retrieve", {"order_id": "ord_91K2"}, result) is expected
