"""Rollups on each kind of storage, filled by the real worker while steps and labels keep coming."""

import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

from tests.support.server import eventually
from tests.support.steps import user

_ROLLED_UP = """
from judge.site.startup import start_django
start_django()
from judge.gateway.models.analysis import Rollup
print(sum(Rollup.objects.filter(cube="steps", span=1).values_list("amount", flat=True)))
"""


def rolled_up(server):
    return int(subprocess.check_output([server.python, "-c", _ROLLED_UP], env=server.environment))


def test_counts_stay_exact_while_the_worker_rolls_them_up(live):
    def labelled_step(number):
        review = live.ask(action="frozen", run_id=f"run-{number}", metadata={"ticket": "T-1"})
        live.label(review, "good")
        return review

    live.key("analyst")
    live.ask(action="get_order", messages=[user("Get my order.")])
    with ThreadPoolExecutor(4) as pool:
        reviews = list(pool.map(labelled_step, range(24)))
        eventually(lambda: rolled_up(live) == 25)
        list(pool.map(lambda review: live.label(review, "bad"), reviews[:10]))
    labelled_step(24)

    row = live.misfires()["frozen"]
    assert (row["rejected"], row["confirmed"], row["misfires"]) == (25, 10, 15)
    live.send(
        "GET", re.search(r"/sign-in/\S+", live.run("user", "link", "ada", "--role", "analyst").stdout)[0], b"", {}
    )
    for path, shown in {
        "/dashboard?agent=agent": "25 automatic denials",
        "/misfires?by=rule&action=frozen&since=2020-01-01T09:30Z": "<strong>40%</strong>",
        "/tuning?action=get_order": "Too few labels",
        "/runs?q=ticket%3DT-1": "run-24",
        "/cases?q=T-1&looked=rules&agreed=yes&min_ms=0": "10 cases",
        "/labelling": "Nothing to label",
    }.items():
        assert shown in live.send("GET", path, b"", {}).text, path
