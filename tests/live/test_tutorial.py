"""Follows docs/tutorial.md. With TUTORIAL_PICTURES=1, it takes the tutorial's pictures anew."""

import os
import re
import subprocess
from pathlib import Path

from playwright.sync_api import expect

from tests.support.checkout import ROOT, blocks

TUTORIAL = " ".join((ROOT / "docs/tutorial.md").read_text().split())


def click(within, role, name):
    assert f"**{name}**" in TUTORIAL
    within.get_by_role(role, name=name, exact=True).first.click()


def picture(page, name):
    assert f"(tutorial/{name}.png)" in TUTORIAL
    if "TUTORIAL_PICTURES" in os.environ:
        expect(page.locator("[aria-disabled]")).to_have_count(0)
        page.screenshot(path=ROOT / f"docs/tutorial/{name}.png")


def test_the_tutorial(server, page):
    page.set_viewport_size({"width": 1100, "height": 680})
    page.goto(server.start().wait_for(r"http\S+/sign-in/\S+")[0])
    click(page, "button", "Create its key")
    variables = dict(re.findall(r"export (\w+)=(\S+)", page.locator("#connect-key").inner_text()))
    picture(page, "connect")

    def vouchers_issued():
        command, path = blocks("docs/tutorial.md", "sh")[1], {"PATH": str(Path(server.python).parent)}
        return subprocess.check_output(command, shell=True, cwd=ROOT, env=variables | path, text=True).count("issued")

    assert vouchers_issued() == 10
    click(page, "link", "Cases")
    expect(page.get_by_text("Would hold")).to_have_count(10)
    picture(page, "shadow")

    click(page, "link", "Labelling")
    picture(page, "label")
    for _ in range(10):
        with page.expect_navigation():
            click(page, "button", "Bad step" if "Z-9" in page.locator(".arguments").inner_text() else "Good step")

    click(page, "link", "Misfires")
    click(page, "link", "Fix 6 false alarms")
    expect(page.get_by_text("frees 6 good, loses 0 of 4 bad").first).to_be_visible()
    picture(page, "fix")
    click(page, "button", "Apply")
    expect(page.get_by_text("No false alarms are left")).to_be_visible()

    click(page, "link", "Modes")
    click(page.locator("tr", has_text="issue_voucher"), "button", "Enforce")
    expect(page.locator(".stat", has_text="for a reviewer").locator("strong")).to_have_text("4")
    picture(page, "enforce")
    click(page, "button", "Switch to enforce")
    expect(page.get_by_text("Switched issue_voucher to enforce")).to_be_visible()

    assert vouchers_issued() == 6
    assert len(server.ok("GET", "/v1/reviews?status=pending")["results"]) == 4
