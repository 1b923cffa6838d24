"""How much of the corpus is settled below the deep tier, and what the trip through Celery adds to a verdict."""

import json
import threading
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median, quantiles
from typing import Any

from benchmarks.corpus import corpus_argument, load, print_table
from benchmarks.install import new_install
from judge.core.cascade.cascade import judge
from judge.core.case import Case
from judge.core.light import shipped_scorer
from judge.core.policy import Policy
from judge.core.vocabulary import Tier

ROUNDS, WARM_UP = 300, 20
_VERDICT = {"evidence": ["send_email"], "reason": "Fine.", "verdict": "allow", "confidence": 1}


class InstantJudge(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        body = json.dumps({"choices": [{"message": {"content": json.dumps(_VERDICT)}}]}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *arguments: Any) -> None:
        pass


def settled_below_deep(corpus: Path) -> None:
    policy = Policy.model_validate({"judges": {"deep": {"type": "llama"}}})
    rows, below = Counter[str](), Counter[str]()
    for row in load(corpus):
        tier = judge(Case(row.example.case.request, policy), {Tier.LIGHT: shipped_scorer()}).tier
        rows.update([row.set, "all"])
        below.update([row.set, "all"] if tier in (Tier.RULES, Tier.LIGHT) else [])
    lines = ([name, rows[name], f"{below[name] / rows[name]:.1%}"] for name in sorted(rows, key="all".__eq__))
    print_table("Settled by rules or the light scorer, with the default triggers", ("Set", "Rows", "Share"), lines)


def trip_through_celery() -> None:
    server = ThreadingHTTPServer(("127.0.0.1", 0), InstantJudge)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    deep = {"type": "openai", "url": f"http://127.0.0.1:{server.server_port}/v1", "model": "instant"}
    times: dict[str, list[float]] = {"light": [], "deep": []}
    with new_install() as install, install.serving():
        install.set_policy({"judges": {"deep": deep, "cache": {"enabled": False}}})
        client = install.client()
        for number in range(WARM_UP + ROUNDS):
            for tier, action in (("light", "list_emails"), ("deep", "send_email")):
                # An uneven pause, so that requests do not fall into step with the broker's polling.
                time.sleep(number % 23 / 1000)
                started = time.perf_counter()
                review = client.ask({"action": action, "context_summary": "List my emails and send one.", "wait": 30})
                times[tier].append((time.perf_counter() - started) * 1000)
                if review["tier"] != tier:
                    raise SystemExit(f"Expected the {tier} tier to answer: {review}")
    figures = {tier: (median(own[WARM_UP:]), quantiles(own[WARM_UP:], n=20)[-1]) for tier, own in times.items()}
    lines = [[tier, f"{middle:.1f}", f"{slow:.1f}"] for tier, (middle, slow) in figures.items()]
    lines.append(["added", f"{figures['deep'][0] - figures['light'][0]:.1f}", ""])
    print_table("Milliseconds until the agent has its verdict", ("Settled by", "Median", "95th percentile"), lines)


if __name__ == "__main__":
    settled_below_deep(corpus_argument(__doc__))
    trip_through_celery()
