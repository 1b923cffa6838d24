"""The benchmarks in turn, but for the soak and those that need a model, PostgreSQL or a corpus that is not given."""

import argparse
import subprocess
import sys

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("corpus", nargs="*", help="the folder of SET.jsonl.gz files")
corpus = parser.parse_args().corpus
on_corpus = ("server_speed", "model_tiers", "judge_speed", "accuracy", "learning") if corpus else ("server_speed",)
for name, *arguments in (
    *([name, *corpus] for name in on_corpus),
    ["load.isolation"],
    ["load.long_runs"],
    ["load.backlog"],
    ["gateways.litellm"],
    ["gateways.mcp"],
    ["gateways.traces"],
    ["quota_speed"],
    ["console_speed"],
    ["client_speed"],
):
    print(f"\n# {name}", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *arguments], check=True)
