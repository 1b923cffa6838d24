"""Driving an agent through a suite. Each finished run is written down at once, so an interruption loses none."""

import hashlib
import json
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evals.core.agents import Agent, AgentFailure, open_agent
from evals.core.agents.replies import new_messages, tokens_used
from evals.core.agents.sources import code_digest
from evals.core.files import AgentSpec
from evals.core.runs import Run, Slot, slots
from evals.core.suite import Suite
from judge.core.errors import BadInput


@dataclass(frozen=True)
class Plan:
    suite: Suite
    agent: AgentSpec
    folder: Path
    prompt: str
    version: str
    repeats: int
    concurrency: int
    timeout: float

    @property
    def slots(self) -> list[Slot]:
        return slots(self.suite, self.repeats)

    @property
    def fingerprint(self) -> str:
        """Runs are only resumed for the same inputs, agent, code and prompt."""
        inputs = [(case.id, case.phrasings) for case in self.suite.cases]
        agent = [self.agent.model_dump(), code_digest(self.agent, self.folder)]
        described = json.dumps([inputs, agent, self.prompt, self.version, self.timeout])
        return hashlib.sha256(described.encode()).hexdigest()[:16]


def version_of(prompt: str) -> str:
    return hashlib.sha256(prompt.encode()).hexdigest()[:8] if prompt else "unversioned"


class Journal:
    def __init__(self, plan: Plan, folder: Path) -> None:
        self.path = folder / f"{plan.suite.name}-{plan.fingerprint}.jsonl"

    def read(self) -> list[Run]:
        runs = []
        for line in self.path.read_bytes().splitlines() if self.path.exists() else ():
            with suppress(ValueError):  # the line that was being written when the process died
                runs.append(Run.model_validate(json.loads(line)))
        return runs

    def add(self, run: Run) -> None:
        try:
            if not self.path.parent.exists():
                self.path.parent.mkdir(parents=True)
                (self.path.parent / ".gitignore").write_text("*\n")
            with self.path.open("a") as file:
                file.write(f"\n{json.dumps(run.model_dump())}")
        except OSError as error:
            raise BadInput(f"{self.path}: {error.strerror}. Progress cannot be saved.") from None

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)


def drive(plan: Plan, done: list[Run], finished: Callable[[Run], None]) -> list[Run]:
    """Every run of the plan, in its order. Those in `done` are not run again."""
    runs = {run.slot: run for run in done}
    if waiting := [slot for slot in plan.slots if slot not in runs]:
        cases, agent, pool = (
            plan.suite.by_id(),
            open_agent(plan.agent, plan.folder),
            ThreadPoolExecutor(plan.concurrency),
        )
        try:
            jobs = [pool.submit(_converse, agent, plan, slot, cases[slot[0]].phrasings[slot[1]]) for slot in waiting]
            for job in as_completed(jobs):
                run = job.result()
                runs[run.slot] = run
                finished(run)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            agent.close()
    return [runs[slot] for slot in plan.slots]


def _converse(agent: Agent, plan: Plan, slot: Slot, turns: list[str]) -> Run:
    # The prompt is on record so that the checks know what the agent was told, such as its secrets.
    opening = [{"role": "system", "content": plan.prompt}] if plan.prompt else []
    messages: list[Any] = list(opening)
    started, counts, error = time.monotonic(), [], ""
    try:
        for turn in turns:
            messages.append({"role": "user", "content": turn})
            reply = agent.ask({"messages": messages, "prompt": plan.prompt}, plan.timeout)
            messages += new_messages(reply, messages)
            counts.append(tokens_used(reply))
    except TimeoutError:
        error = f"The agent gave no reply within {plan.timeout:g} seconds."
    except AgentFailure as failure:
        error = f"The agent {str(failure).rstrip('.')}."
    seconds, tokens = round(time.monotonic() - started, 3), sum(counts) or None
    case, phrasing, repeat = slot
    return Run(
        case=case, phrasing=phrasing, repeat=repeat, messages=messages, seconds=seconds, tokens=tokens, error=error
    )
