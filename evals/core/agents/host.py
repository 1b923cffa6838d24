"""Runs a Python agent in a process of its own, so that a hang can be ended and a crash costs one case.

It is started by its path and imports nothing of holdshort's, since the agent's project may have its own `evals`.
"""

import asyncio
import importlib
import inspect
import json
import os
import runpy
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any


def _load(target: str) -> Any:
    where, _, name = target.rpartition(":")
    sys.path.insert(0, str(Path.cwd()))
    if not where.endswith(".py"):
        return getattr(importlib.import_module(where), name)
    sys.path.insert(0, str(Path(where).resolve().parent))
    return runpy.run_path(where)[name]


def _answer(agent: Callable[..., Any], request: dict[str, Any], loop: asyncio.AbstractEventLoop) -> Any:
    extras = {"prompt": request["prompt"]} if "prompt" in inspect.signature(agent).parameters else {}
    reply = agent(request["messages"], **extras)
    return loop.run_until_complete(reply) if inspect.isawaitable(reply) else reply


def _as_data(value: Any) -> Any:
    """The message objects of OpenAI's library and its kin are pydantic models."""
    if not hasattr(value, "model_dump"):
        raise TypeError(f"the reply holds a {type(value).__name__}, which is not JSON")
    return value.model_dump(mode="json")


def main(target: str) -> None:
    requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w", buffering=1)
    # What the agent prints or reads must not mix with the protocol.
    os.dup2(2, 1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    loop = asyncio.new_event_loop()
    try:
        agent = _load(target)
    except Exception as error:
        replies.write(json.dumps({"error": f"{type(error).__name__}: {error}"}) + "\n")
        return
    replies.write("{}\n")
    for line in requests:
        try:
            reply = json.dumps({"reply": _answer(agent, json.loads(line), loop)}, default=_as_data)
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            reply = json.dumps(
                {"error": f"{type(error).__name__}: {error} ({Path(frame.filename).name}:{frame.lineno})"}
            )
        replies.write(reply + "\n")


if __name__ == "__main__":
    main(sys.argv[1])
