import signal

import httpx

from tests.support.labels import label_some
from tests.support.server import eventually


def test_a_new_install_starts_in_shadow_and_ctrl_c_stops_every_process(server):
    server.start()

    assert "Mode       shadow" in server.log
    assert server.ask(action="run_sql", params={"query": "DROP TABLE t"})["would_verdict"] == "deny"
    roles = {command.split("judge.site.cli ")[-1].split()[0] for command in server.family().values()}
    assert {"serve", "web", "worker"} <= roles
    assert "Address already in use" in server.run("serve", "--port", server.port, status=2).stderr
    link = server.run("user", "link", "second", "--role", "admin").stdout.strip()
    assert httpx.get(link, trust_env=False).headers["location"] == "/"

    server.stop(signal.SIGINT)

    assert server.process.returncode == 0
    assert "Traceback" not in server.log
    assert "/sign-in/" not in server.start().log, "once an admin has signed in, no link goes to the log"


def test_a_bad_policy_is_refused_and_the_previous_one_stays(server):
    good, bad = server.folder / "good.yaml", server.folder / "bad.yaml"
    good.write_bytes("rules:\r\n  - {name: none, when: 'true', verdict: deny}\r\n".encode("utf-16"))
    bad.write_text("rules:\n  - {name: all, when: 'true', verdict: permit}\n")
    server.start("--policy", good, "--mode", "enforce", "--public-url", "https://gate.example.org/")

    for command in (["policy", "import", bad], ["serve", "--policy", bad]):
        assert "bad.yaml: line 2: rules[0].verdict" in server.run(*command, status=2).stderr

    review = server.ask(action="get_order")
    assert review["verdict"] == "deny"
    assert review["url"].startswith("https://gate.example.org/cases/")
    assert "name: none" in server.run("policy", "export").stdout


def test_web_processes_that_cannot_load_are_not_replaced_for_ever(server):
    (server.folder / "whitenoise.py").write_text("raise RuntimeError('a broken package')")
    server.environment["PYTHONPATH"] = str(server.folder)

    complaint = server.run("serve", "--port", server.port, "--web-workers", 2, status=1).stderr

    assert "a broken package" in complaint
    assert "The web process could not start" in complaint


def test_the_scheduler_runs_by_itself(server):
    server.process = server.spawn("beat")

    def sent():
        return "".join(path.read_text() for path in server.folder.glob("data/broker/*.notices.msg"))

    eventually(lambda: "holdshort.notify.sweep" in sent())
    assert '"every": 1' in sent()


def test_a_worker_trains_a_candidate_in_the_background(server):
    label_some(server.start(), 20)

    server.run("train", "--from-reviews", "--background")

    eventually(lambda: "fitted to" in server.run("scorer", "list").stdout)
    assert server.run("scorer", "list").stdout.startswith("* shipped")
