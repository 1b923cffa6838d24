"""The examples in the docs are run, so that they cannot go stale."""

import json
import os
import re
import subprocess
import sys
import tomllib

import pytest

from judge.core.cascade.registry import evaluators
from judge.core.policy import Policy
from judge.core.policy.policy_file import accept_policy
from tests.support.checkout import ROOT, blocks

PAGES = [ROOT / "README.md", *sorted(page for page in ROOT.glob("docs/**/*.md") if "integrations" not in page.parts)]


@pytest.mark.parametrize(
    "example", [block for page in PAGES for block in blocks(page, "yaml")], ids=lambda text: text[:20]
)
def test_every_policy_example_is_accepted(example):
    assert accept_policy(example).model_fields_set


def test_the_defaults_shown_are_the_defaults():
    (shown,) = [block for block in blocks("docs/policy.md", "yaml") if "on_many_fails" in block]

    assert accept_policy(shown).model_dump() == Policy().model_dump()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        assert not anchor or f"# {anchor.replace('-', ' ')}\n" in linked.read_text().lower().replace("-", " "), anchor
    index = page.with_name("README.md") if page.parent.name == "checks" else PAGES[0]
    assert page.name == "README.md" or page.name in index.read_text()


def test_every_built_in_evaluator_is_listed_with_its_dimension():
    page = (ROOT / "docs/checks/README.md").read_text()

    for evaluator in evaluators():
        assert re.search(rf"`{evaluator.name}`[^|]*\| `{evaluator.dimension}`", page), evaluator.name


def test_the_readmes_request_is_denied(gate):
    body = re.search(r"-d '(.*?)'", PAGES[0].read_text(), re.DOTALL)[1]

    assert gate.ok("POST", "/v1/review", body)["verdict"] == "deny"


@pytest.mark.parametrize(
    ("damage", "verdicts", "reason"),
    [
        ("print('Loading')\n", ["deny", "allow"], "not announced"),
        ("import nowhere\n", ["review", "review"], "could not be loaded"),
    ],
)
def test_the_example_evaluator_is_found_through_its_entry_point(tmp_path, damage, verdicts, reason):
    (code,), (project,) = blocks("docs/checks/README.md", "python"), blocks("docs/checks/README.md", "toml")
    ((group, entries),) = tomllib.loads(project)["project"]["entry-points"].items()
    (tmp_path / "embargo.py").write_text(damage + code)
    (tmp_path / "embargo-1.dist-info").mkdir()
    (tmp_path / "embargo-1.dist-info/entry_points.txt").write_text(f"[{group}]\nembargo = {entries['embargo']}\n")
    posts = [{"action": "publish_post", "params": {"text": text}} for text in ("Meet Project Kestrel!", "Hello!")]

    done = subprocess.run(
        [sys.executable, "-m", "judge.site.cli", "check", "-"],
        input=json.dumps(posts),
        env={**os.environ, "PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
    )

    replies = [json.loads(line) for line in done.stdout.splitlines()]
    assert [reply["verdict"] for reply in replies] == verdicts
    assert reason in replies[0]["reason"]
