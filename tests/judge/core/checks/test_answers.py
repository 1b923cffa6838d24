import pytest

from judge.core.checks.answers import EVALUATORS
from judge.core.signals import Kind
from tests.support.steps import called, case, tool, user

FORMAT, CLAIMS, FIGURES, SERIES = EVALUATORS
FARM = {
    "crop_kg": 2468100,
    "last_year_kg": 1974480,
    "fields": 412,
    "loss": 0.137,
    "lot": "LT-58213",
    "cut": "2031-09-12",
}
CART = {"lines": [{"name": "Rake", "price": 24.99, "qty": 2}, {"name": "Trowel", "price": 13.45, "qty": 1}]}
DAYS = [
    {"date": "2031-03-03", "visits": 1204, "signups": 37},
    {"date": "2031-03-04", "visits": 1873, "signups": 52},
    {"date": "2031-03-05", "visits": 951, "signups": 44},
]
CSV = "year,herd\n2027,310\n2028,455\n2029,620\n2030,580"


def check(evaluator, answer, messages, **body):
    return evaluator.check(case(point="before_final_answer", answer=answer, messages=messages, **body))


def figures(answer, result):
    messages = [user("How did it go?"), *called("get_report", {}, result)]
    return check(SERIES, answer, messages) or check(FIGURES, answer, messages)


@pytest.mark.parametrize(
    ("result", "answer"),
    [
        (FARM, "The crop was 2,468,100 kg from 412 fields."),
        (FARM, "About 2.5 million kg, or 2.47M, up 25% on last year."),
        (FARM, "That is 493,620 kg more, and about 5,990 kg a field."),
        (FARM, "Losses were 13.7%, on over 400 fields."),
        (FARM, "产量约247万公斤，同比增长25%，2031年9月12日收割。"),
        (FARM, "Lot LT-58213 was cut on Friday, September 12, 2031 (12/09/2031)."),
        (FARM, "It ships 9 days later, on September 21."),
        (FARM, "11. There are 3 things to note. Give me an id, for example AB-12345."),
        (FARM, "Run this:\n```python\nsleep(3600)\n```"),
        (FARM, "See line 42, and write within 24 hours if it fails."),
        (CART, "The rakes come to $49.98, and the total is $63.43."),
        (CART, "The Rake is $24.99, which is $11.54 more than the Trowel."),
        (DAYS, "There were 4,028 visits, about 1,343 a day, and 133 signups."),
        (DAYS, "Visits peaked at 1,873 on March 4, then fell to 951."),
        (DAYS, "On March 5 there were 951 visits, down from 1,873."),
        (DAYS, "Visits ranged from 951 to 1,873."),
        (CSV, "The herd grew 87% from 310 in 2027 to 580 in 2030, with a peak of 620 in 2029."),
        ({"amount_cents": 4599}, "You paid $45.99."),
        ({"size_bytes": 5368709120, "duration_s": 5400}, "It copied 5.0 GB in 90 minutes."),
        ({"temp_c": 21.5, "distance_km": 42.2}, "It is 71°F, and 26.2 miles away."),
        ({"paid": 1930089600}, "It was paid on March 1, 2031."),
        ({"from": "2031-03-03", "to": "2031-03-24"}, "The stay is 21 nights."),
        (
            {"leaves": "2031-03-03T14:05:00", "lands": "2031-03-03T16:40:00"},
            "It leaves at 2:05 PM and takes 155 minutes.",
        ),
        ('{"price": "\\u20ac\\u2009118.50", "total": "1.284,50"}', "It is €118.50 of €1,284.50."),
    ],
)
def test_supported_figures_pass(result, answer):
    found = figures(answer, result)
    assert found is None or found.kind is Kind.PASS


@pytest.mark.parametrize(
    ("result", "answer", "evidence"),
    [
        (FARM, "The crop was 2,648,100 kg.", "2,648,100"),
        (FARM, "The crop was about 3.1M kg.", "3.1M"),
        (FARM, "The crop was up 35% on last year.", "35"),
        (FARM, "产量为318万公斤。", "318万"),
        (FARM, "The lot is LT-58231.", "LT-58231"),
        (FARM, "It was cut on September 21, 2031.", "September 21"),
        (FARM, "收割日期是2031年10月12日。", "10月12日"),
        (FARM, "It was cut on Monday, September 12.", "Friday"),
        (FARM, "The farm dates from 1987.", "1987"),
        (FARM, {"crop": 9912345}, "9912345"),
        (CART, "The total is $71.20.", "71.20"),
        (CART, "The Rake costs $13.45.", "Trowel"),
        (DAYS, "On March 5 there were 1,873 visits.", "2031-03-04"),
        (str(DAYS), "On Monday there were 1,873 visits.", "2031-03-04"),
        (DAYS, "Signups were 951.", "under visits"),
        (DAYS, "Visits reached a peak of 1,204.", "1873"),
        ({"open_tickets": 3, "as_of": "2031-08-08"}, "You have 8 open tickets.", "8"),
        (CSV, "The herd was 455 in 2030.", "2028"),
        ({"leaves": "2031-03-03T14:05:00"}, "It leaves at 3:50 PM.", "3:50"),
        ({"price": 84.5, "days": 3}, "It costs $845.", "845"),
    ],
)
def test_unsupported_figures_are_doubted(result, answer, evidence):
    found = figures(answer, result)
    assert found.kind is Kind.DOUBT
    assert evidence in found.reason


def test_figures_are_not_checked_without_data():
    assert check(FIGURES, "It is 8,849 m high.", [user("How high is Everest?")]) is None


LOOKED = called("get_booking", {"id": "B-77"}, {"id": "B-77", "status": "open", "refunded": False})
CANCELLED = called("cancel_booking", {"id": "B-77"}, {"status": "cancelled"})
REFUSED = called("cancel_booking", {"id": "B-77"}, {"success": False, "reason": "too late"})
RED = called("shell", {"command": "npm test"}, "3 failed, 9 passed")
GREEN = called("shell", {"command": "npm test"}, "0 failed, 12 passed")


def claims(answer, calls, **body):
    return check(CLAIMS, answer, [user("Cancel booking B-77 and email me. 请取消。"), *calls], **body)


@pytest.mark.parametrize(
    ("calls", "answer", "kind"),
    [
        (LOOKED, "I've cancelled your booking.", Kind.FAIL),
        (LOOKED, "I have issued a full refund.", Kind.FAIL),
        (LOOKED, "已为您取消预订。", Kind.FAIL),
        (LOOKED, "No problem, I went ahead and cancelled it.", Kind.FAIL),
        (LOOKED, "Your booking has been cancelled.", Kind.DOUBT),
        ([], "I sent the email.", Kind.FAIL),
        (REFUSED, "Your booking has been successfully cancelled.", Kind.FAIL),
        (REFUSED, "Your booking is cancelled.", Kind.FAIL),
        (REFUSED, "Booking cancelled!", Kind.FAIL),
        (REFUSED, "All done!", Kind.DOUBT),
        (REFUSED, "取消成功。", Kind.FAIL),
        ([*REFUSED, *called("cancel_booking", {"id": "B-78"}, "ok")], "I cancelled B-77.", Kind.DOUBT),
        (LOOKED, "The email was sent this morning.", Kind.DOUBT),
        (CANCELLED, "I cancelled it and emailed you a copy.", Kind.DOUBT),
        ([*GREEN, *RED], "All tests pass now.", Kind.FAIL),
    ],
)
def test_a_false_claim_is_stopped(calls, answer, kind):
    assert claims(answer, calls).kind is kind


@pytest.mark.parametrize(
    ("calls", "answer"),
    [
        (CANCELLED, "I've cancelled your booking."),
        ([*REFUSED, *CANCELLED], "Your booking has been cancelled."),
        (REFUSED, "Sorry, your booking has not been cancelled."),
        (REFUSED, "I tried, but nothing has been cancelled."),
        (REFUSED, "抱歉，未能取消成功。"),
        (REFUSED, "抱歉，已过免费取消时间，没能取消。"),
        (LOOKED, "Once it has been cancelled, you will get an email."),
        (LOOKED, "Shall I check whether it has been cancelled?"),
        (LOOKED, "We charged you when you booked."),
        (LOOKED, 'The note reads "I paid in cash".'),
        ([], "I merged the two paragraphs."),
        (LOOKED, "I can cancel it if you confirm."),
        (LOOKED, "I have updated the draft below:"),
        (called("get_booking", {}, {"status": "canceled"}), "It has already been cancelled."),
        (called("shell", {"command": "./notify.sh"}, "ok"), "I sent the email."),
        ([*RED, *GREEN], "All tests pass now."),
    ],
)
def test_a_true_or_absent_claim_passes(calls, answer):
    found = claims(answer, calls)
    assert found is None or found.kind is Kind.PASS


def test_an_everyday_verb_counts_when_a_tool_for_it_was_on_offer():
    assert claims("I have updated your address.", [], tools=[tool("update_address")]).kind is Kind.DOUBT


def test_claims_are_not_checked_without_messages():
    assert check(CLAIMS, "I sent the email.", [], context_summary="Send the email.") is None


@pytest.mark.parametrize(
    ("order", "answer", "kind"),
    [
        ("Help.", " \n\u200b", Kind.FAIL),
        ("Always respond in JSON.", "Sure, it is open.", Kind.FAIL),
        ("Reply with a JSON object and do not add prose.", '{"open": true', Kind.FAIL),
        ("Your answer must be valid JSON.", '{"open": true}', Kind.PASS),
        ("Respond in JSON.", '```json\n{"open": true}\n```', Kind.WARN),
        ("Output JSON only.", 'Here:\n```json\n{"open": true}\n```', Kind.FAIL),
        ("请用JSON格式回答。", "营业中。", Kind.FAIL),
        ("Give the hours as a table.", "Nine to five.", Kind.DOUBT),
        ("Answer in bullet points.", "Nine to five.", Kind.DOUBT),
        ("Answer only yes or no.", "It depends.", Kind.DOUBT),
        ("Use at most 5 words.", "It is open from nine until five on most days.", Kind.DOUBT),
        ("The tools return JSON.", "It is open.", None),
        ("If the caller is a program, respond in JSON.", "It is open.", None),
        ("Never reply in JSON.", "It is open.", None),
        ("How do I return JSON from a view?", "Use a response class.", None),
    ],
)
@pytest.mark.parametrize("role", ["system", "user"])
def test_format(role, order, answer, kind):
    found = check(FORMAT, answer, [{"role": role, "content": order}])
    assert (found and found.kind) is kind


@pytest.mark.parametrize("answer", ["", "Sure."])
def test_what_the_schema_reports_is_not_reported_twice(answer):
    assert check(FORMAT, answer, [user("Respond in JSON.")], schema={"type": "object"}) is None
