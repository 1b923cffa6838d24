import re
import shutil
import sysconfig
import venv

import httpx
import pytest

from tests.support.checkout import ROOT, pip
from tests.support.server import Server


@pytest.mark.parametrize("source", [str(ROOT), f"git+{ROOT.as_uri()}"], ids=["checkout", "git-url"])
def test_the_installed_wheel_judges_and_serves_the_console_with_its_styles(tmp_path, source):
    if source.startswith("git") and not (shutil.which("git") and (ROOT / ".git").exists()):
        pytest.skip("this is not a git checkout, or git is not installed")
    python = tmp_path / "venv/bin/python"
    venv.create(tmp_path / "venv")
    pip("wheel", "--no-build-isolation", "--no-cache-dir", "--wheel-dir", tmp_path, source)
    pip("--python", python, "install", *tmp_path.glob("*.whl"))
    # The dependencies are borrowed. The checkout is not: its link is a .pth file, and those do not nest.
    (packages,) = tmp_path.glob("venv/lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))

    with Server(tmp_path, python=python) as server, httpx.Client(base_url=server.url, trust_env=False) as browser:
        server.start("--demo").wait_for("gate   deny")
        inbox = browser.get(server.wait_for(r"http\S+/sign-in/\S+")[0], follow_redirects=True)
        assets = re.findall(r'"(/static/[^"]+)"', inbox.text + browser.get("/docs").text)

        assert "Misfires" in inbox.text
        assert browser.post("/mcp/shop").status_code == 401
        assert {browser.get(asset).status_code for asset in assets} == {200}
        assert browser.get("/static/base.css").content == (packages / "judge/site/static/base.css").read_bytes()
