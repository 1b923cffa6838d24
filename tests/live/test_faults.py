"""One fault after another, under load. Afterwards nothing is lost, stuck, spent twice or wrongly allowed."""

import os
import resource
import signal

import pytest

from judge.site.address import answers
from tests.support.gate import error_of
from tests.support.model_server import HANG
from tests.support.server import PATIENCE, Server, eventually, running_processes
from tests.support.services import Postgres, Redis
from tests.support.traffic import STEPS, Traffic, fair_judge


def start(server, model):
    model.otherwise = fair_judge
    judges = {"deep": model.settings(timeout=2), "cache": {"ttl": 1}, "breaker": {"cooldown": 1}}
    server.start("--mode", "enforce", "--web-workers", 2).set_policy(judges=judges)


def kill_each_process(server, traffic):
    for name in (" web ", "--queues live", "--queues notices"):
        victim = server.child(name)
        os.kill(victim, signal.SIGKILL)
        eventually(lambda: victim not in server.family() and server.child(name))  # noqa: B023
        traffic.flows()


def kill_one_web_process(server):
    def web_processes():
        return {pid for pid, parent, _ in running_processes() if parent == granian}

    (granian,) = (pid for pid, parent, line in running_processes() if parent == server.process.pid and " web " in line)
    victim, other = web_processes()
    os.kill(victim, signal.SIGKILL)

    eventually(lambda: web_processes() - {victim, other})
    assert other in web_processes()
    assert eventually(lambda: answers(server.url, timeout=PATIENCE))


def hang_the_judge(server, model, traffic):
    model.otherwise = HANG
    assert server.ask(action="send_email", params={"text": "new"}, wait=55)["verdict"] != "allow"
    model.otherwise = fair_judge
    traffic.flows()


def is_unavailable(server):
    reply = server.call("POST", "/v1/review", STEPS["fine"], by="agent")
    return "database is not available" in error_of(reply, 503) and reply.headers["Retry-After"]


def test_on_postgresql_and_redis(tmp_path, model):
    with Postgres() as postgres, Redis() as redis:
        variables = {"HOLDSHORT_DATABASE_URL": postgres.url, "HOLDSHORT_REDIS_URL": redis.url}
        with Server(tmp_path, **variables) as server:
            start(server, model)
            with Traffic(server) as traffic:
                kill_each_process(server, traffic)

                postgres.stop()
                assert is_unavailable(server)
                assert server.call("GET", "/healthz", by=None).status_code == 503
                assert "Check that PostgreSQL runs" in server.run("doctor", status=1).stdout
                server.wait_for("The database is not available to holdshort.sweep")
                postgres.start()
                traffic.flows()
                with postgres.frozen():
                    assert is_unavailable(server)
                traffic.flows()

                postgres.set_read_only(True)
                eventually(lambda: server.call("GET", "/healthz", by=None).status_code == 503)
                assert is_unavailable(server)
                assert "at the primary" in server.run("doctor", status=1).stdout
                postgres.set_read_only(False)
                traffic.flows()

                redis.flush()
                traffic.flows()
                with redis.frozen():
                    traffic.flows()
                redis.stop()
                assert server.ask(**STEPS["fine"])["verdict"] == "allow"
                assert server.ask(**STEPS["fine by the model"], wait=55)["status"] != "pending"
                assert "Check that Redis runs" in server.run("doctor", status=1).stdout
                redis.start()
                traffic.flows()

                hang_the_judge(server, model, traffic)
            traffic.check()


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="filling the disk takes Linux")
def test_on_the_default_install(server, model):
    start(server, model)
    with Traffic(server) as traffic:
        kill_one_web_process(server)
        traffic.flows()
        kill_each_process(server, traffic)

        # To these processes the disk is full: every write to a file fails.
        family = server.family()
        for pid in family:
            resource.prlimit(pid, resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
        assert is_unavailable(server)
        for pid in family.keys() & server.family().keys():
            resource.prlimit(pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
        traffic.flows()

        hang_the_judge(server, model, traffic)
    traffic.check()

    server.stop(signal.SIGKILL)  # which waits until no child is left
    assert server.process.returncode == -signal.SIGKILL


def test_a_web_process_run_by_itself_leaves_no_child_when_it_is_killed(server):
    server.process = server.spawn("web", "--port", server.port, "--web-workers", 2)
    eventually(lambda: answers(server.url, timeout=5))
    assert len(server.family()) >= 3

    server.stop(signal.SIGKILL)

    assert not answers(server.url, timeout=5)
