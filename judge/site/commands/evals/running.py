import json
import os
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from judge.core.errors import BadInput
from judge.core.parsing.files import RECORD_BYTES
from judge.site.commands import options
from judge.site.commands.evals import shared

if TYPE_CHECKING:
    from evals.core.dimensions import Lane
    from evals.core.files import SuiteFile
    from evals.core.remote import Server
    from evals.core.results import Result
    from evals.core.runner import Journal, Plan
    from evals.core.runs import Run
    from judge.core.policy import Policy

_INTERRUPTED = 130
_SECONDS_WITHOUT_GRADING = 900


@click.command()
@shared.suite
@click.option("--agent", "python", metavar="MODULE:FUNCTION", help="The agent, as a Python callable.")
@click.option("--command", metavar="COMMAND", help="The agent, as a command.")
@click.option("--url", metavar="URL", help="The agent, as a URL.")
@click.option("--prompt", type=shared.FILE, help="The prompt under test.")
@click.option("--version", metavar="NAME", help="The prompt's version. By default, a hash of its text.")
@click.option("--repeats", type=click.IntRange(1, 100), metavar="N", help="Runs of each phrasing.")
@click.option("--concurrency", type=click.IntRange(1, 256), metavar="N", help="Runs at once.")
@click.option("--timeout", type=click.FloatRange(0, 86400, min_open=True), metavar="SECONDS", help="For each turn.")
@shared.template
@shared.policy
@shared.fast
@click.option("--fresh", is_flag=True, help="Do not resume an interrupted run.")
@click.option("--released", multiple=True, type=shared.FILE, help="A released version's --json. Repeat, oldest first.")
@click.option("--server", metavar="URL", help="Upload the runs, and let the server grade and record them.")
@shared.key
@click.option("--stage", type=click.Choice(["local", "ci"]), help="By default, ci when the variable CI is set.")
@click.option("--markdown", type=shared.FILE, help="Also write the report as Markdown.")
@click.option("--junit", type=shared.FILE, help="Also write it as JUnit XML.")
@click.option("--json", "json_path", type=shared.FILE, help="Also write the result as JSON.")
def run(path: Path, policy_file: BinaryIO | None, released: tuple[Path, ...], **given: Any) -> None:
    """Run the agent through SUITE, and gate the result.

    Options outrank the suite's settings. Exits with 0 when the gate passes, 1 when it fails, and 2 on bad input.
    """
    from evals.core import reports
    from evals.core.files import read_suite
    from evals.core.remote import Server
    from evals.core.runner import Journal

    file = read_suite(path)
    plan, history = _plan(file, given), [_read_release(each, file.suite.name) for each in released]
    lane: Lane = "fast" if given["fast"] else "full"
    server = Server(given["server"], given["key"]) if given["server"] else None
    if server:
        if policy_file or released:
            raise BadInput("With --server, the server's policy and releases apply: leave out --policy and --released.")
        server.check()
        if file.settings.policy:
            click.echo(f"The server's policy grades these runs, not {file.settings.policy}.", err=True)
    policy = None if server else _policy(file, policy_file)
    journal = Journal(plan, file.folder / ".holdshort")
    if given["fresh"]:
        journal.discard()
    # CI cancels a job with either, and a shell starts a background job with SIGINT ignored.
    for how in (signal.SIGINT, signal.SIGTERM):
        signal.signal(how, signal.default_int_handler)
    try:
        runs = _drive(plan, journal)
        if server:
            result = _grade_on(server, plan, runs, given["stage"] or _usual_stage(), lane)
        elif policy:
            result = _grade_here(plan, runs, policy, lane, history)
    except KeyboardInterrupt:
        click.echo("\nInterrupted. The same command resumes.", err=True)
        raise SystemExit(_INTERRUPTED) from None
    click.echo(reports.as_terminal(result))
    _write(given["markdown"], reports.as_markdown(result))
    _write(given["junit"], reports.as_junit(result))
    _write(given["json_path"], json.dumps(result.model_dump(), indent=1) + "\n")
    journal.discard()
    if not result.passed:
        raise SystemExit(shared.GATE_FAILED)


def _usual_stage() -> str:
    return "local" if os.environ.get("CI", "").lower() in ("", "0", "false", "no") else "ci"


def _plan(file: "SuiteFile", given: dict[str, Any]) -> "Plan":
    from evals.core.files import AgentSpec, read_prompt
    from evals.core.runner import Plan, version_of
    from evals.core.suite import check_slug
    from evals.core.validation import validated

    settings = file.settings
    named = {kind: given[kind] for kind in ("python", "command", "url") if given[kind]}
    agent = validated(AgentSpec, named) if named else settings.agent
    if agent is None:
        raise BadInput(f"{file.path} names no agent. Give --agent, --command or --url.")
    prompt_path = given["prompt"] or (settings.prompt and file.folder / settings.prompt)
    prompt = read_prompt(prompt_path) if prompt_path else ""
    return Plan(
        suite=file.suite.model_copy(update={"template": given["template"] or settings.template}),
        agent=agent,
        folder=Path() if named else file.folder,
        prompt=prompt,
        version=check_slug(given["version"] or version_of(prompt), "--version"),
        **{name: given[name] or getattr(settings, name) for name in ("repeats", "concurrency", "timeout")},
    )


def _policy(file: "SuiteFile", given: BinaryIO | None) -> "Policy":
    if given or not file.settings.policy:
        return options.policy_or_default(given)
    try:
        with (file.folder / file.settings.policy).open("rb") as named:
            return options.policy_or_default(named)
    except OSError as error:
        raise BadInput(f"{file.path}: policy: {error.filename}: {error.strerror}.") from None


def _read_release(path: Path, suite: str) -> "Result":
    from evals.core.files import read_bytes
    from evals.core.results import Result

    data = read_bytes(path, RECORD_BYTES, "the result")
    try:
        result = Result.model_validate(json.loads(data))
    except (ValueError, RecursionError, MemoryError):
        raise BadInput(f"{path}: it is not a result that `eval run --json` wrote.") from None
    # Either would set the bar by something that never shipped.
    if result.suite != suite:
        raise BadInput(f"{path}: it is a result of the suite {result.suite}, not of {suite}.")
    if not result.passed:
        raise BadInput(f"{path}: that version failed the gate, so it is no release to compare with.")
    return result


def _bar(label: str, total: int, done: int = 0) -> Any:
    from tqdm import tqdm

    # In a CI log every redraw is a line.
    is_log = not sys.stderr.isatty()
    return tqdm(desc=label, total=total, initial=done, unit="run", leave=is_log, mininterval=10 if is_log else 0.1)


def _drive(plan: "Plan", journal: "Journal") -> "list[Run]":
    from evals.core.runner import drive

    wanted = set(plan.slots)
    if done := [each for each in journal.read() if each.slot in wanted]:
        click.echo(f"Resuming: {len(done)} of {len(wanted)} runs are done. --fresh starts again.", err=True)
    with _bar("Running", len(wanted), len(done)) as bar:

        def finished(each: "Run") -> None:
            journal.add(each)
            bar.update()

        return drive(plan, done, finished)


def _grade_here(plan: "Plan", runs: "list[Run]", policy: "Policy", lane: "Lane", history: "list[Result]") -> "Result":
    from evals.core.results import grade_suite

    with _bar("Grading", len(runs)) as bar:
        return grade_suite(plan.suite, plan.version, runs, policy, lane, history, bar.update)


def _grade_on(server: "Server", plan: "Plan", runs: "list[Run]", stage: str, lane: "Lane") -> "Result":
    evaluation = server.upload(plan, runs, stage=stage, lane=lane)
    click.echo(f"Uploaded as the {stage} stage: {evaluation['url']}", err=True)
    with _bar("Grading", len(runs)) as bar:
        return server.result(evaluation, _SECONDS_WITHOUT_GRADING, bar.update)


def _write(path: Path | None, text: str) -> None:
    try:
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}.") from None
