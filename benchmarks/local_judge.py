"""Time per verdict of the local light judge, against llama-cpp-python's create_chat_completion returning JSON.

All get the same model, threads and cases, take turns case by case, and reuse their own prompt prefix.
"""

import argparse
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import mean, median
from typing import Any

from benchmarks.corpus import print_table
from judge.backends.chat import OneTokenJudge, ReasoningJudge
from judge.backends.exam.shipped import shipped_cases
from judge.backends.llama import LocalModel, files
from judge.backends.llama.engine import default_threads
from judge.backends.llama.extra import require
from judge.backends.provider import Completion, Message, Odds
from judge.backends.tiers import language_judge
from judge.core.case import Case
from judge.core.policy import LightJudge, Policy
from judge.core.vocabulary import Point

LONGEST_REPLY = 200


@dataclass(frozen=True)
class ChatCompletion(LocalModel):
    """The usual way to a verdict."""

    llama: Any

    def complete(self, messages: Sequence[Message], schema: dict[str, Any], *, temperature: float = 0.0) -> Completion:
        reply = self.llama.create_chat_completion(
            messages,
            response_format={"type": "json_object", "schema": schema},
            temperature=temperature,
            max_tokens=LONGEST_REPLY,
        )
        return Completion(reply["choices"][0]["message"]["content"], reply["usage"]["total_tokens"], "")

    def odds(self, messages: Sequence[Message], labels: Sequence[str]) -> Odds:
        """The shortest JSON there can be, from the light judge's own prompt. It has no probability."""
        schema = {"type": "object", "properties": {"verdict": {"enum": list(labels)}}, "required": ["verdict"]}
        reply = self.complete(messages, schema)
        return Odds({label: float(label in reply.text) for label in labels}, reply.tokens, "")


def baseline(settings: LightJudge) -> ChatCompletion:
    llama = require("llama_cpp").Llama(
        str(files.find(settings.model).path),
        n_ctx=settings.context_tokens + 1024,
        n_threads=settings.threads,
        n_threads_batch=settings.threads,
        n_gpu_layers=settings.gpu_layers,
        flash_attn=True,  # llama.cpp's default, and so the light judge's
        verbose=False,
    )
    return ChatCompletion(settings, llama)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", help="as in a policy; the default is the recommended model")
    parser.add_argument("--cases", type=int, default=30)
    parser.add_argument("--threads", type=int, default=default_threads())
    parser.add_argument("--gpu-layers", type=int, default=0)
    given = parser.parse_args()
    settings = LightJudge(
        type="llama", model=given.model, threads=given.threads, gpu_layers=given.gpu_layers, timeout=600.0
    )
    LocalModel(settings).load()
    light = language_judge(settings)
    judges = {
        "Light judge": light,
        "JSON with evidence, reason and confidence": replace(light, provider=ReasoningJudge(baseline(settings))),
        "JSON with the verdict alone": replace(light, provider=OneTokenJudge(baseline(settings))),
    }
    # Spread over the scenes, so that neighbours seldom share more than the rubric and the examples.
    calls = [step.request for step in shipped_cases() if step.request.point is Point.BEFORE_TOOL_CALL]
    spread = calls[:: max(1, len(calls) // given.cases)][: given.cases]
    requests = [calls[-1], *(request for start in range(5) for request in spread[start::5])]

    times: dict[str, list[float]] = {name: [] for name in judges}
    failures = dict.fromkeys(judges, 0)
    for request in requests:
        for name, judge in judges.items():
            started = time.perf_counter()
            finding = judge(Case(request, Policy()))
            times[name].append((time.perf_counter() - started) * 1000)
            failures[name] += "failure" in finding.meta

    ours = median(times["Light judge"][1:])
    rows = [
        [name, f"{first:.0f}", f"{median(warm):.0f}", f"{mean(warm):.0f}", f"{ours / median(warm):.2f}", failures[name]]
        for name, (first, *warm) in times.items()
    ]
    header = ("Judge", "First case", "Median", "Mean", "Light judge's median / this", "No verdict")
    print_table(f"Milliseconds per verdict: {len(spread)} cases after a first, {given.threads} threads", header, rows)


if __name__ == "__main__":
    main()
