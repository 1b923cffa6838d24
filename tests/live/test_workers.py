import os
import signal

import redis

from tests.support.model_server import HANG, says
from tests.support.server import eventually

STEP = {"action": "send_email", "params": {"text": "Hello"}}


def test_a_worker_killed_mid_judgement_loses_nothing(live, model):
    live.set_policy(judges={"deep": model.settings(timeout=600)})
    model.replies += [HANG, says("allow")]
    review = live.ask(**STEP)
    eventually(lambda: model.asked)

    os.kill(live.child("--queues live"), signal.SIGKILL)

    review = live.read(review, "?wait=55")
    assert (review["verdict"], review["tier"], len(model.asked)) == ("allow", "deep", 2)


def test_verdicts_are_cached_in_redis_when_there_is_one(live, model):
    live.set_policy(judges={"deep": model.settings()})
    model.will_say("deny")

    reviews = [live.ask(**STEP, wait=55) for _ in range(2)]

    assert [(each["verdict"], each["signals"][-1]["meta"]["cached"]) for each in reviews] == [
        ("deny", False),
        ("deny", True),
    ]
    if url := live.environment.get("HOLDSHORT_REDIS_URL"):
        assert redis.from_url(url).keys("holdshort:verdict:*")
