"""The inbox with real processes: approvers and arrivals at once, and a webhook sent by a worker."""

from standardwebhooks import Webhook

from tests.support.gate import refund
from tests.support.receiver import SECRET, receiving
from tests.support.server import at_once, eventually


def test_of_many_approvals_at_once_only_two_peoples_count(live):
    live.set_policy(actions={"create_refund": {"approvers": 2}})
    ana, ben = ("ana", "reviewer"), ("ben", "reviewer")
    for caller in (ana, ben):
        live.key(caller)

    def approvals(review, callers):
        path = f"/v1/reviews/{review['id']}/decision"
        replies = at_once(lambda number: live.call("POST", path, {"verdict": "allow"}, by=callers[number % 2]))
        return sorted(reply.json()["verdict"] for reply in replies if reply.status_code == 200)

    alone = live.hold()
    assert approvals(alone, (ana, ana)) == ["review"]
    live.decide(alone, "deny")
    assert approvals(live.hold(), (ana, ben)) == ["allow", "review"]


def test_twenty_arrivals_at_once_do_not_overfill_the_queue(live):
    live.set_policy(reviews={"queue_limit": 5})

    verdicts = [review["verdict"] for review in at_once(lambda _: live.ask(**refund()))]

    assert sorted(verdicts) == ["deny"] * 16 + ["review"] * 4


def test_a_worker_sends_a_webhook_until_it_arrives(server):
    server.environment["HOOK_SECRET"] = SECRET
    with receiving() as receiver:
        server.start("--mode", "enforce").set_policy(notifications=receiver.notifications)
        receiver.status = 503
        review = server.hold()
        server.wait_for(r"webhooks\[0\]: it answered HTTP 503")
        receiver.status = 200
        eventually(lambda: len(receiver.got) > 1)

    headers, body = receiver.got[-1]
    assert Webhook(SECRET).verify(body, headers)["data"]["url"] == review["url"]
