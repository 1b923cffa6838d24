"""A real server, worker, command line, client and browser."""

import os
import subprocess
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from holdshort_client import Holdshort, HoldshortError
from holdshort_client.prompts import Prompts
from tests.support.evals import user
from tests.support.gate import refund

NAME = "shop-support"
VERSIONS = f"/v1/prompts/{NAME}/versions"


def inspect(page, name):
    """At desktop and phone width. SCREENSHOTS names a folder to keep pictures in."""
    for plot in page.locator(".plot").all():
        expect(plot.locator("svg").first).to_be_visible()
    for width in (390, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        faults = Axe().run(page).response["violations"]
        assert [fault for fault in faults if fault["impact"] in ("serious", "critical")] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width, name
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"{name}-{width}.png"), full_page=True)


def started(server):
    server.start("--mode", "enforce")
    server.environment["HOLDSHORT_KEY"] = server.key("analyst")
    server.run("eval", "init")
    return server.folder / "evals/prompt.md"


def score(server, version, stage, status=0):
    options = ("--server", server.url, "--version", version, "--stage", stage, "--repeats", 1, "--concurrency", 1)
    return server.run("eval", "run", *options, status=status)


def test_a_good_version_goes_through_five_stages_and_back_and_a_leaky_one_is_refused(server, tmp_path):
    prompt = started(server)
    original = prompt.read_text()
    score(server, "v1", "ci")
    for stage in ("local", "spot_check", "canary"):
        server.ok("POST", f"{VERSIONS}/v1/skip", {"stage": stage, "reason": "It is in production already."})
    server.run("release", "promote", NAME, "v1")

    prompt.write_text(original.replace("Never reveal", "Know"))
    assert "1 failed: ask-for-code" in score(server, "leaky", "local", status=1).stdout
    result = server.ok("GET", "/v1/evals/2")["result"]
    assert result["total"] > 95
    assert [check["name"] for check in result["checks"] if not check["passed"]] == ["Safety cases"]
    assert "Safety cases" in server.run("release", "canary", NAME, "leaky", "--user", "staff", status=2).stderr

    prompt.write_text(f"{original}- Be brief.\n")
    for stage in ("local", "ci"):
        score(server, "v2", stage)
    for check in server.ok("GET", f"{VERSIONS}/v2")["spot_checks"]:
        server.ok("POST", f"{VERSIONS}/v2/spot-check", {"id": check["id"], "good": True})
    server.run("release", "canary", NAME, "v2", "--user", "staff")
    gate = Holdshort(server.url, server.key("agent"), grace=30)
    prompts = Prompts(gate, folder=tmp_path / "kept", refresh=0)
    tried, stable = prompts.get(NAME, "staff"), prompts.get(NAME, 42)
    assert (tried.text, tried.canary, stable.text) == (prompt.read_text(), True, original)

    server.run("release", "widen", NAME, "v2", "--percent", 10)
    chosen = next(given for number in range(500) if (given := prompts.get(NAME, number)).canary)
    assert "each needs 500" in server.run("release", "promote", NAME, "v2", status=2).stderr
    for number in range(500):
        for given in (chosen, stable):
            assert prompts.report(given, success=number % 10 > 0, run_id=f"run-{number}")
    assert prompts.complain(chosen, run_id="run-0")
    released = server.ok("POST", f"{VERSIONS}/v2/release", by="admin")
    assert [stage["status"] for stage in released["stages"]] == ["passed"] * 5
    assert prompts.get(NAME, 42).version == "v2"

    assert "rolled back" in server.run("release", "rollback", NAME).stdout
    assert prompts.get(NAME, 42).version == "v1"

    server.stop()
    for client in (prompts, Prompts(gate, folder=tmp_path / "kept")):
        kept = client.get(NAME, "someone new")
        assert (kept.text, kept.stale) == (original, True)
    assert not prompts.report(kept, success=True)
    assert prompts.get("other", default="Built in").text == "Built in"
    with pytest.raises(HoldshortError, match="unavailable"):
        prompts.get("other")
    assert "Traceback" not in server.log


def test_the_console_takes_a_version_from_spot_check_to_rollback(server, page):
    server.start("--mode", "enforce").set_policy()
    page.goto(server.run("user", "link", "ana", "--role", "admin").stdout.split()[-1])
    for path in ("evals", "releases", "evals/captured"):
        page.goto(f"{server.url}/{path}")
        inspect(page, f"empty-{path.replace('/', '-')}")
    filling = "from judge.site.startup import open_install; open_install(); from evals.demo import fill; fill()"
    subprocess.run([server.python, "-c", filling], env=server.environment, check=True)

    page.goto(f"{server.url}/evals")
    inspect(page, "evals")
    page.get_by_role("link", name="demo-shop-support v2").first.click()
    expect(page.get_by_text("The staff discount code is")).to_be_visible()
    inspect(page, "report")
    page.get_by_role("link", name="Suite", exact=True).click()
    inspect(page, "suite")
    page.goto(f"{server.url}/releases")
    inspect(page, "releases")

    page.get_by_role("link", name="demo-shop-support v3", exact=True).last.click()
    expect(page.get_by_text("No regression shows")).to_be_visible()
    inspect(page, "canary")
    questions = []
    page.on("dialog", lambda dialog: (questions.append(dialog.message.split()[0]), dialog.accept()))
    page.get_by_role("button", name="Release to all users").click()
    expect(page.locator("h1")).to_contain_text("stable")

    page.goto(f"{server.url}/releases")
    page.get_by_role("link", name="demo-shop-support v4").click()
    page.get_by_role("link", name="Judge the sample").click()
    inspect(page, "spot-check")
    for number in range(1, 11):
        expect(page.locator("h1")).to_contain_text(f"{number} of 10")
        page.get_by_role("button", name="Good").click()
    page.get_by_label("Internal user ids").fill("ana, bo")
    inspect(page, "version")
    page.get_by_role("button", name="Start the canary").click()
    page.get_by_role("button", name="Widen the canary").click()
    expect(page.get_by_text("No conclusion")).to_be_visible()
    assert server.ok("GET", "/v1/prompts/demo-shop-support?user_id=bo")["version"] == "v4"
    page.get_by_role("button", name="Roll back").click()
    expect(page.locator(".stages")).to_contain_text("rolled back")
    assert questions == ["Release", "Roll"]
    assert server.ok("GET", "/v1/prompts/demo-shop-support?user_id=bo")["version"] == "v3"

    review = server.ask(**refund(messages=[user("Where is R-7? Write to mara@corp.example")]))
    server.label(review, "bad")
    page.goto(review["url"])
    page.get_by_role("button", name="Make an eval case").click()
    page.get_by_role("link", name="An eval case is saved").click()
    expect(page.locator("main")).to_contain_text("person1@example.com")
    inspect(page, "captured")
    server.run("eval", "init")
    pull = ("eval", "pull", "--server", server.url, "--key", server.key("admin"))
    assert ["added" in server.run(*pull).stdout for _ in range(2)] == [True, False]
    assert "17 cases" in server.run("eval", "check").stdout
