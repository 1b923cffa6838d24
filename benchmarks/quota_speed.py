"""What a quota adds to the median request, on a new install and on one with very many stored and charged calls."""

import argparse
import sqlite3
import subprocess
import sys
import time
import uuid
from contextlib import closing
from statistics import median
from typing import Any

from benchmarks.corpus import print_table
from benchmarks.install import Install, new_install
from benchmarks.server_speed import SETTLING_SECONDS, milliseconds

ROUNDS, PER_ROUND = 6, 150
QUOTA = {"name": "refunds", "when": "action == 'create_refund'", "sum": "params.amount", "max": 1e12, "window": "30d"}
POLICIES: dict[str, dict[str, Any]] = {
    "No quota": {},
    "A quota per customer": {"quotas": [{**QUOTA, "per": "metadata.customer"}]},
    "One quota for all": {"quotas": [QUOTA]},
}
# Every stored action is charged to the account of the latest call, within its window.
_CHARGE_ALL = """
    INSERT INTO gateway_quotause (action_id, quota, account, amount, at, is_open)
    SELECT step.id, quota, account, 40, at - 2000000 + step.id, 0
    FROM gateway_action step, (SELECT * FROM gateway_quotause ORDER BY id DESC LIMIT 1);
    DELETE FROM gateway_quotatotal;
"""


def refund(number: int) -> dict[str, Any]:
    return {
        "action": "create_refund",
        "params": {"order_id": f"A-{number}", "amount": 40},
        "messages": [{"role": "user", "content": f"Order A-{number} arrived broken. Please refund the 40 dollars."}],
        "metadata": {"customer": f"c-{number % 50}"},
        "run_id": uuid.uuid4().hex,
    }


def medians(install: Install) -> list[float]:
    """In alternating rounds, so that the machine's moods fall on all alike."""
    times: dict[str, list[float]] = {name: [] for name in POLICIES}
    with install.serving():
        install.set_policy(POLICIES["One quota for all"])
        install.client().ask(refund(0))
        with closing(sqlite3.connect(install.folder / "holdshort.sqlite3", timeout=60)) as database:
            database.executescript(_CHARGE_ALL)
        time.sleep(SETTLING_SECONDS)
        for _ in range(ROUNDS):
            for name, policy in POLICIES.items():
                install.set_policy(policy)
                client = install.client()
                times[name] += [milliseconds(client.ask, refund(number)) for number in range(PER_ROUND)]
    return [median(some) for some in times.values()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--actions", type=int, default=1_000_000, help="the large database's size; 0 skips it")
    lines = []
    for count in sorted({0, parser.parse_args().actions}):
        fill = f"from judge.site.startup import open_install as o; o(); from benchmarks.bulk import fill; fill({count})"
        with new_install() as install:
            if count:
                subprocess.run([sys.executable, "-c", fill], env=install.environment, check=True)
            plain, *others = medians(install)
        lines.append([f"{count:,}", f"{plain:.2f}", *(f"{each:.2f} ({each / plain:.2f} times)" for each in others)])
    print_table("Median milliseconds", ("Stored actions", *POLICIES), lines)


if __name__ == "__main__":
    main()
