"""The fixes offered for half of each field's runs, applied, and what they do to the other half, both ways round.

FIELD is a folder of `NAME.jsonl.gz` files, whose lines are recorded runs: `{id, passed, messages, bad, refused}`.
"""

import argparse
import gzip
import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from benchmarks.corpus import new_case, print_table
from judge.core.cascade.cascade import judge
from judge.core.light import shipped_scorer
from judge.core.policy import Policy, Thresholds
from judge.core.policy.policy_edit import edited_policy
from judge.core.teaching.fixes import Step, false_alarms
from judge.core.vocabulary import Tier, Verdict

# The default policy has hardly a false alarm to fix, so a jumpy one is tried too.
STARTS = {"The default policy": Policy(), "Escalating from 0.002": Policy(thresholds=Thresholds(escalate=0.002))}


def labelled_calls(run: dict[str, Any]) -> Iterator[Step]:
    for index, message in enumerate(run["messages"]):
        is_good = run["passed"] is not False and index not in run["refused"]
        if message.get("tool_calls") and (index in run["bad"] or is_good):
            call = message["tool_calls"][0]["function"]
            body = {"action": call["name"], "params": call["arguments"], "messages": run["messages"][:index]}
            label = "bad" if index in run["bad"] else "good"
            yield Step(f"{run['id']}/{index}", new_case({**body, "tools": run.get("tools")}), label)


def stopped(steps: list[Step], policy: Policy) -> list[Step]:
    judgements = (judge(replace(step.case, policy=policy), {Tier.LIGHT: shipped_scorer()}) for step in steps)
    return [step for step, judgement in zip(steps, judgements, strict=True) if judgement.verdict is not Verdict.ALLOW]


def taught(steps: list[Step], policy: Policy) -> tuple[Policy, int]:
    """With each group's first fix applied, unless its backtest loses a catch."""
    by_action, applied = defaultdict(list), 0
    for step in stopped(steps, policy):
        by_action[step.case.request.name].append(step)
    for own in by_action.values():
        while True:
            offers = (group.fixes[0] for group in false_alarms(own, policy, shipped_scorer()) if group.fixes)
            if not (fix := next((offer for offer in offers if not offer.frees("bad")), None)):
                break
            policy, applied = edited_policy(policy, fix.edits), applied + 1
    return policy, applied


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("field", type=Path)
    lines = defaultdict(list)
    for path in sorted(parser.parse_args().field.glob("*.jsonl.gz")):
        halves: tuple[list[Step], list[Step]] = ([], [])
        with gzip.open(path) as runs:
            for number, run in enumerate(map(json.loads, runs)):
                halves[number % 2].extend(labelled_calls(run))
        for title, start in STARTS.items():
            before, after, applied = [], [], 0
            for seen, unseen in (halves, halves[::-1]):
                policy, fixes = taught(seen, start)
                before += [step.label for step in stopped(unseen, start)]
                after += [step.label for step in stopped(unseen, policy)]
                applied += fixes
            labels = [step.label for half in halves for step in half]
            counts = [f"{before.count(it)} to {after.count(it)} of {labels.count(it)}" for it in ("good", "bad")]
            lines[title].append([path.name.split(".")[0], applied, *counts])
    for title, rows in lines.items():
        print_table(title, ("Field", "Fixes applied", "False alarms", "Catches"), rows)


if __name__ == "__main__":
    main()
