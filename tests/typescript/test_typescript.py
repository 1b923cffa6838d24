"""The TypeScript client, built from a fresh copy of its files and run against a real server."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest

from tests.support.checkout import ROOT, blocks
from tests.support.client.parts import POLICY, Desk
from tests.support.server import PATIENCE, Server

PACKAGE = "client/typescript"
PAGE = "docs/integrations/typescript.md"
SUITES = sorted(path.name.removesuffix(".test.ts") for path in (ROOT / PACKAGE).glob("test/*.test.ts"))
SHOP = """
async function createRefund({ amount }: { order_id: string; amount: number }) {
  console.log(amount);
  return "Refunded.";
}
"""
MISUSE = """
// @ts-expect-error: the guarded tool keeps the types of its arguments
void (() => refund({ order_id: 7 }));
"""
SCRIPTED = """
import { z } from "zod";
import { Holdshort } from "holdshort-client";
import { aiModel, agentsModel } from "./models.js";

const gate = new Holdshort();
const refundSchema = z.object({ order_id: z.string(), amount: z.number() });
const model = %s([20000, 900].map((amount) => [[`call-${amount}`, "create_refund", { order_id: "R-7", amount }]]));
"""
COMMONJS = """
import { Agent, handoff } from "@openai/agents";
import { Holdshort } from "holdshort-client";
import { guardAgent } from "holdshort-client/openai-agents";

const agent = new Agent({ name: "triage", handoffs: [handoff(new Agent({ name: "billing" }))] });
console.log(guardAgent(new Holdshort(), agent).name);
import("holdshort-client/openai-agents").then((other) => other.guardAgent({} as never, agent)).catch(console.log);
"""


def run(*command, cwd, **variables):
    environment = {**os.environ, "npm_config_prefer_offline": "true", "npm_config_audit": "false", **variables}
    options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True, "timeout": PATIENCE * 4}
    done = subprocess.run(command, cwd=cwd, env=environment, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def new_project(folder):
    folder.mkdir()
    (folder / "package.json").write_text('{"type": "module"}')
    return folder


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """An empty project beside a fresh checkout, after the page's own command to install the client."""
    if not (shutil.which("node") and shutil.which("npm")):
        pytest.skip("Node and npm are not installed, so the TypeScript client was not tested")
    version = run("node", "--version", cwd=ROOT).strip()
    if int(version.removeprefix("v").partition(".")[0]) < 20:
        pytest.skip(f"Node {version} is older than 20, so the TypeScript client was not tested")
    folder = tmp_path_factory.mktemp("typescript")
    built = shutil.ignore_patterns("node_modules", "dist", "build", "*.tgz")
    shutil.copytree(ROOT / PACKAGE, folder / "holdshort" / PACKAGE, ignore=built)
    run("sh", "-ec", *blocks(PAGE, "sh"), cwd=new_project(folder / "project"))
    yield folder / "project"
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def package(project):
    """The checkout's package, with its tests compiled. Packing has installed its tools."""
    folder = project.parent / "holdshort" / PACKAGE
    run(folder / "node_modules/.bin/tsc", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def live(project):
    with Server(project.parent) as server:
        server.start("--mode", "enforce").set_policy(**POLICY)
        yield server
        assert "Traceback" not in server.log


@pytest.fixture
def node(live):
    def start(*arguments, cwd):
        settings = {"HOLDSHORT_URL": live.url, "HOLDSHORT_KEY": live.key("agent"), "ADMIN_KEY": live.key("admin")}
        return run("node", *arguments, cwd=cwd, OPENAI_AGENTS_DISABLE_TRACING="1", **settings)

    return start


@pytest.fixture
def example(package, node, live):
    """Type-checks and runs a program, whose one held call is approved. Gives the amounts that it refunded."""

    def start(folder, source, *options):
        (folder / "example.ts").write_text(source)
        strictly = ["--ignoreConfig", "--strict", "--module", "nodenext", *options]
        run(package / "node_modules/.bin/tsc", *strictly, "example.ts", cwd=folder)
        with Desk(live, None) as desk:
            desk.will("allow")
            return node("example.js", cwd=folder).split()

    return start


@pytest.mark.parametrize("suite", SUITES)
def test_suite(suite, package, node):
    report = node("--test-reporter=tap", f"build/test/{suite}.test.js", cwd=package)

    assert re.search(r"^# pass [1-9]\d*\n# fail 0\n# cancelled 0\n# skipped 0$", report, re.MULTILINE), report


def test_the_packed_client_runs_the_pages_examples_alone(project, example):
    assert example(project, "".join([SHOP, *blocks(PAGE, "ts")[:2], MISUSE])) == ["40", "900"]
    assert [path.name for path in project.glob("node_modules/[!.]*")] == ["holdshort-client"]


@pytest.mark.parametrize(
    ("block", "model", "again"),
    [
        (2, "aiModel", 'while (!JSON.stringify(messages).includes("Refunded")) await gate.run(ID, advance);'),
        (3, "agentsModel", "while (state.getInterruptions().length) await gate.run(ID, () => run(agent, state));"),
    ],
    ids=["ai", "openai-agents"],
)
def test_the_packed_adapters_run_the_pages_examples(block, model, again, project, package, example):
    # Inside the package's folder, the project finds the frameworks at their pinned versions.
    folder = new_project(package / model)
    run("npm", "install", *project.glob("*.tgz"), cwd=folder)
    shutil.copy(package / "test/models.ts", folder)
    source = blocks(PAGE, "ts")[block]
    again = again.replace("ID", re.search(r"\{ runId: .*? \}", source)[0])

    assert example(folder, SHOP + SCRIPTED % model + source + again, "--skipLibCheck", "--types", "node") == ["900"]


def test_commonjs_gets_types_and_its_own_copy_of_the_sdk(project, package, node):
    folder = new_project(package / "commonjs")
    run("npm", "install", *project.glob("*.tgz"), cwd=folder)
    (folder / "example.cts").write_text(COMMONJS)
    strictly = ["--ignoreConfig", "--strict", "--skipLibCheck", "--module", "nodenext", "--types", "node"]
    run(package / "node_modules/.bin/tsc", *strictly, "example.cts", cwd=folder)

    assert node("example.cjs", cwd=folder).startswith("triage\nHoldshortError: Load one copy of @openai/agents")


def test_the_first_example_is_the_same_everywhere():
    first, *others = blocks(PAGE, "ts")
    connect = (ROOT / "templates/access/connect/typescript.html").read_text()

    assert len(others) == 3  # a new one needs a test above
    assert blocks(f"{PACKAGE}/README.md", "ts") == [first]
    assert first.strip() in html.unescape(connect)


def test_versions_are_pinned_without_a_registry():
    manifest = json.loads((ROOT / PACKAGE / "package.json").read_text())

    assert all(re.fullmatch(r"[\d.]+", version) for version in manifest["devDependencies"].values())
    assert '"resolved"' not in (ROOT / PACKAGE / "package-lock.json").read_text()
