import pytest

from holdshort_client import Holdshort
from tests.support.client.parts import spy_on
from tests.support.server import PATIENCE
from tests.support.steps import called, user

IMAGE = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "QUJD" * 1_200_000}}
HISTORIES = {
    "short results": [message for number in range(3500) for message in called("read", {"n": number}, "x " * 600)],
    "image": [{"role": "user", "content": [IMAGE, {"type": "text", "text": "And this."}]}],
}


@pytest.mark.parametrize("history", HISTORIES)
def test_any_history_is_trimmed_to_fit_and_keeps_what_the_user_said(client, history, monkeypatch):
    sent = spy_on(client, monkeypatch)

    review = client.check("get_time", {}, messages=[user("What time is it?"), *HISTORIES[history]], wait=0)

    assert review.verdict == "allow"
    assert "What time is it?" in str(sent[0]["messages"][0])


def test_a_call_too_big_to_judge_is_held_in_enforce_and_runs_in_shadow(live, client, desk):
    big = {"text": "word " * 1_000_000}
    live.set_mode("shadow", action="save_draft")

    assert client.check("save_note", big, wait=0).pending
    assert client.check("save_draft", big, wait=0).verdict == "allow"


def test_a_client_that_gives_up_leaves_the_inbox(live, desk):
    with Holdshort(live.url, live.key("agent"), grace=PATIENCE, observe=False) as gate:
        gate.withdraw(gate.check("held_job", {}, wait=0))

    assert (desk.pending(), [each["withdrawn"] for each in desk.seen()]) == ([], [True])
