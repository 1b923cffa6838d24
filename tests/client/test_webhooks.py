from datetime import UTC, datetime, timedelta

import pytest
from standardwebhooks import Webhook

from holdshort_client import InvalidWebhook, verify_webhook

SECRET, BODY = "whsec_" + "QUJD" * 8, '{"type": "review.expired", "data": {"note": "é"}}'


def signed(age=0, secret=SECRET):
    moment = datetime.now(UTC) - timedelta(seconds=age)
    signature = Webhook(secret).sign("msg_1", moment, BODY)
    return {"Webhook-Id": "msg_1", "Webhook-Timestamp": str(int(moment.timestamp())), "Webhook-Signature": signature}


def test_the_reference_librarys_signature_is_accepted_among_others():
    headers = signed()
    headers["Webhook-Signature"] = f"v1,old= {headers['Webhook-Signature']}"

    assert verify_webhook(BODY.encode(), headers, SECRET)["type"] == "review.expired"


@pytest.mark.parametrize(
    ("headers", "message"),
    [
        (lambda: signed(secret="whsec_" + "WFla" * 8), "does not match"),
        (lambda: {**signed(), "Webhook-Id": "msg_2"}, "does not match"),
        (lambda: {**signed(), "Webhook-Signature": "é"}, "does not match"),
        (lambda: signed(age=600), "replay"),
        (lambda: signed(age=-600), "replay"),
        (dict, "webhook-id"),
    ],
)
def test_anything_else_is_refused(headers, message):
    with pytest.raises(InvalidWebhook, match=message):
        verify_webhook(BODY, headers(), SECRET)


def test_an_empty_secret_verifies_nothing():
    with pytest.raises(ValueError, match="secret"):
        verify_webhook(BODY, signed(), "")
