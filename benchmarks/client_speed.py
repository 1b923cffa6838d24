"""The client's import time, and a whole hook process against a bare Python start.

python -m benchmarks.client_speed [--rounds N]

The client is installed alone in a new environment, as a user would have it. Exits with 1 if a target is missed.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
import venv
from pathlib import Path
from typing import Any

from benchmarks.install import new_install

IMPORT_MS, HOOK_STARTS = 50, 3
_CLIENT = Path(__file__).resolve().parents[1] / "client"
_IMPORT = "import time; t = time.perf_counter(); from holdshort_client import Holdshort; print(time.perf_counter() - t)"
_CALLS = 100


def installed_alone(folder: Path) -> Path:
    venv.create(folder / "venv", symlinks=True)
    python, pip = folder / "venv/bin/python", [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-build-isolation", "--no-deps", "--wheel-dir", folder, _CLIENT], check=True)
    subprocess.run([*pip, "--python", python, "install", "--compile", "--no-index", *folder.glob("*.whl")], check=True)
    return python


def hook_event(folder: Path) -> bytes:
    """A test run, after a request and many files read."""

    def entry(role: str, content: Any) -> str:
        return json.dumps({"type": role, "message": {"role": role, "content": content}}) + "\n"

    lines = [entry("user", "Fix the failing test in tests/test_billing.py.")]
    for number in range(_CALLS):
        source = "".join(f"{line}\tdef step_{number}_{line}(order): return order.total\n" for line in range(50))
        call = {"type": "tool_use", "id": f"t{number}", "name": "Read", "input": {"file_path": f"src/m{number}.py"}}
        result = {"type": "tool_result", "tool_use_id": f"t{number}", "content": source}
        lines += [entry("assistant", [call]), entry("user", [result])]
    (folder / "transcript.jsonl").write_text("".join(lines))
    event = {"session_id": "bench", "transcript_path": str(folder / "transcript.jsonl"), "tool_name": "Bash"}
    return json.dumps({**event, "tool_input": {"command": "pytest -q tests/test_billing.py"}}).encode()


def timed(command: list[Any], event: bytes, environment: dict[str, str]) -> float:
    started = time.perf_counter()
    answer = subprocess.run(command, input=event, env=environment, capture_output=True, check=True).stdout
    if answer not in (b"", b"{}\n"):
        raise SystemExit(f"The hook did not allow the call: {answer.decode()}")
    return (time.perf_counter() - started) * 1000


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=60)
    rounds = range(parser.parse_args().rounds)
    with tempfile.TemporaryDirectory() as name, new_install() as install, install.serving():
        folder = Path(name)
        python, event = installed_alone(folder), hook_event(folder)
        url, script = f"http://127.0.0.1:{install.port}", python.with_name("holdshort-client")
        environment = {"PATH": os.defpath, "HOLDSHORT_URL": url, "HOLDSHORT_KEY": install.key}
        settings = folder / "settings.json"
        subprocess.check_output([script, "install", "claude-code", "--settings", settings], env=environment)
        written = json.loads(settings.read_text())["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
        commands: dict[str, list[Any]] = {
            "bare Python": [python, "-c", "pass"],
            "hook, as installed": ["sh", "-c", written],
            "holdshort-client hook": [script, "hook", "claude-code"],
        }
        # In turns, so that a busy spell slows each alike.
        times = [[timed(command, event, environment) for command in commands.values()] for _ in rounds]
        imports = [float(subprocess.check_output([python, "-c", _IMPORT], env=environment)) * 1000 for _ in rounds]
    medians = [statistics.median(column) for column in zip(*times, strict=True)]
    print(f"{'import':24}{statistics.median(imports):7.1f} ms  (target: under {IMPORT_MS})")
    for label, median in zip(commands, medians, strict=True):
        print(f"{label:24}{median:7.1f} ms  {median / medians[0]:.2f} starts")
    print(f"The target for a hook is at most {HOOK_STARTS} starts.")
    return int(statistics.median(imports) >= IMPORT_MS or medians[1] / medians[0] > HOOK_STARTS)


if __name__ == "__main__":
    raise SystemExit(main())
