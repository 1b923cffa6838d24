import os
import signal
import threading

import psycopg
import redis

from tests.support.model_server import HANG, says
from tests.support.server import PATIENCE, eventually

STEP = {"action": "send_email", "params": {"text": "Hello"}}


def test_a_worker_killed_mid_judgement_loses_nothing(live, model):
    live.set_policy(judges={"deep": model.settings(timeout=600)})
    model.replies += [HANG, says("allow")]
    review = live.ask(**STEP)
    eventually(lambda: model.asked)

    os.kill(live.child("--queues live"), signal.SIGKILL)

    review = live.read(review, "?wait=55")
    assert (review["verdict"], review["tier"], len(model.asked)) == ("allow", "deep", 2)


def test_a_flood_gets_32_calls_on_few_connections_and_another_agent_gets_the_next_one(live, model):
    def connections():
        if not (url := live.environment.get("HOLDSHORT_DATABASE_URL")):
            return 0
        with psycopg.connect(url) as database:
            return database.execute("SELECT count(*) FROM pg_stat_activity").fetchone()[0]

    may_answer = threading.Semaphore(0)
    model.otherwise = lambda asked: may_answer.acquire(timeout=PATIENCE) and says("allow")(asked)
    live.set_policy(judges={"deep": model.settings(timeout=600), "cache": {"enabled": False}})
    before = connections()
    flood = [live.ask(**STEP) for _ in range(40)]
    eventually(lambda: len(model.asked) >= 32)
    live.ask(by=("other", "agent"), action="send_email", params={"text": "Urgent"})
    assert len(model.asked) == 32
    assert connections() - before < 20

    may_answer.release()
    eventually(lambda: len(model.asked) > 32)
    assert "Urgent" in model.asked[32]["messages"][-1]["content"]

    may_answer.release(40)
    assert {live.read(review, "?wait=55")["verdict"] for review in flood} == {"allow"}
    assert len(model.asked) == 41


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
