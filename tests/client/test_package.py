import json
import subprocess
import sys
import venv

from tests.support.checkout import pip
from tests.support.client.hosts import Codex
from tests.support.client.parts import CLIENT


def test_the_wheel_installs_and_runs_alone(variables, tmp_path):
    venv.create(tmp_path / "venv")
    python, alone = (
        tmp_path / "venv/bin/python",
        {"env": {**variables, "PYTHONPATH": ""}, "cwd": tmp_path, "text": True},
    )
    pip("wheel", "--no-build-isolation", "--no-cache-dir", "--wheel-dir", tmp_path, CLIENT)
    pip("--python", python, "install", *tmp_path.glob("*.whl"))
    script = (
        "from holdshort_client import *; print(Holdshort(grace=60).guarded_tool(name='get_time')(lambda: 'noon')())"
    )
    event = json.dumps(Codex(tmp_path).event("Bash", {"command": "ls"}))

    assert subprocess.check_output([python, "-c", script], **alone) == "noon\n"
    assert (
        subprocess.check_output([python.with_name("holdshort-client"), "hook", "codex"], input=event, **alone) == "{}\n"
    )
    assert list(tmp_path.glob("venv/lib/*/site-packages/holdshort_client/py.typed"))
    assert "Requires-Dist" not in next(tmp_path.glob("venv/lib/*/site-packages/*.dist-info/METADATA")).read_text()


def test_importing_the_client_leaves_the_slow_modules_for_later(variables):
    script = "import sys; from holdshort_client import Holdshort; Holdshort(); print(*sys.modules)"

    modules = subprocess.check_output([sys.executable, "-S", "-c", script], env=variables, text=True).split()

    assert {"asyncio", "http.client", "inspect", "logging", "ssl"}.isdisjoint(modules)
