"""A holdshort server, as `eval run` and `eval pull` call it."""

import json
import time
from collections.abc import Callable, Iterator
from typing import Any

import httpx

from evals.core.results import Result
from evals.core.runner import Plan
from evals.core.runs import Run
from evals.core.suite import Case
from judge.core.errors import BadInput
from judge.core.parsing.text import clip

_BATCH_BYTES = 2_000_000
_TRIES = 3


class Server:
    def __init__(self, url: str, key: str) -> None:
        if not key:
            raise BadInput("--server needs a key of the role analyst or ops: set HOLDSHORT_KEY.")
        self._url, self._headers = url.rstrip("/"), {"Authorization": f"Bearer {key}"}

    def check(self) -> None:
        """Fails now, rather than after the whole suite has run, when the address or the key is wrong."""
        self.captured("")

    def captured(self, agent: str) -> list[Case]:
        found = self._call("GET", "/v1/captured-cases", params={"agent": agent} if agent else None)
        return list(map(Case.model_validate, found["results"]))

    def upload(self, plan: Plan, runs: list[Run], *, stage: str, lane: str) -> dict[str, Any]:
        suite = plan.suite.as_json()
        described = {"prompt": plan.prompt, "version": plan.version, "repeats": plan.repeats}
        evaluation = self._call("POST", "/v1/evals", {"suite": suite, "stage": stage, "lane": lane, **described})
        for batch in _batches(runs):
            evaluation = self._call("POST", f"/v1/evals/{evaluation['id']}/runs", {"runs": batch})
        return evaluation

    def result(self, evaluation: dict[str, Any], patience: float, progress: Callable[[int], None]) -> Result:
        """Waits for as long as grading moves on at least once in `patience` seconds."""
        graded, moved = 0, time.monotonic()
        while evaluation["result"] is None:
            if evaluation["error"]:
                raise BadInput(f"The server could not grade the runs: {evaluation['error']}")
            if time.monotonic() - moved > patience:
                raise BadInput(f"The server has graded nothing for {patience:g} seconds. See {evaluation['url']}")
            time.sleep(0.3)
            evaluation = self._call("GET", f"/v1/evals/{evaluation['id']}")
            if evaluation["graded"] > graded:
                progress(evaluation["graded"] - graded)
                graded, moved = evaluation["graded"], time.monotonic()
        return Result.model_validate(evaluation["result"])

    def _call(self, method: str, path: str, body: Any = None, params: dict[str, str] | None = None) -> dict[str, Any]:
        content = None if body is None else json.dumps(body)
        for pause in range(_TRIES):
            time.sleep(pause)
            try:
                response = httpx.request(
                    method, self._url + path, content=content, params=params, headers=self._headers, timeout=60
                )
                reply: dict[str, Any] = response.json()
                if response.is_success:
                    return reply
                problem = f"answered {response.status_code}: {reply['error']['message']}"
                if response.is_client_error:
                    break
            except (httpx.HTTPError, httpx.InvalidURL) as error:
                problem = f"cannot be reached: {error}"
            except (ValueError, LookupError, TypeError):
                problem = "did not answer as holdshort does."
        raise BadInput(f"The server {self._url} {clip(problem, 600)}")


def _batches(runs: list[Run]) -> Iterator[list[dict[str, Any]]]:
    batch: list[dict[str, Any]] = []
    size = 0
    for run in runs:
        length = len(json.dumps(written := run.model_dump()))
        if batch and size + length > _BATCH_BYTES:
            yield batch
            batch, size = [], 0
        batch.append(written)
        size += length
    yield batch
