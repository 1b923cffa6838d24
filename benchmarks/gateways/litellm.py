"""LiteLLM's two checks of a model call, beside a plain review of the same tool call."""

import json
import time
import uuid
from collections.abc import Sequence
from itertools import cycle, islice
from statistics import median
from typing import Any

from benchmarks.corpus import print_table
from benchmarks.install import Client, Install, new_install
from benchmarks.server_speed import (
    PER_ROUND,
    ROUNDS,
    SETTLING_SECONDS,
    Line,
    corpus_parser,
    milliseconds,
    steps_to_send,
)
from judge.core.parsing.strict_json import as_text

Step = dict[str, Any]


class Guardrail(Client):
    def __init__(self, port: int, key: str) -> None:
        super().__init__(port, key)
        self._headers = {"x-api-key": key, "Content-Type": "application/json"}

    def check(self, body: bytes) -> None:
        self.post("/beta/litellm_basic_guardrail_api", body)


def checks_of(step: Step, run_id: str) -> list[bytes]:
    both = {"litellm_call_id": uuid.uuid4().hex, "litellm_trace_id": run_id, "request_data": {"user_api_key_hash": "1"}}
    messages = step["messages"]
    texts = [message["content"] for message in messages if isinstance(message.get("content"), str)]
    earlier = [call for message in messages for call in message.get("tool_calls") or ()]
    request = {"structured_messages": messages, "tools": step.get("tools"), "texts": texts, "tool_calls": earlier}
    function = {"name": step["action"], "arguments": as_text(step.get("params") or {})}
    reply = {"texts": [], "tool_calls": [{"id": "call_0", "type": "function", "function": function}]}
    checks = ({"input_type": "request", **both, **request}, {"input_type": "response", **both, **reply})
    return [json.dumps(check).encode() for check in checks]


def new_results(step: Step) -> int:
    roles = [message["role"] for message in reversed(step["messages"])]
    return roles[: roles.index("assistant")].count("tool") if "assistant" in roles else 0


def compared(title: str, install: Install, steps: Sequence[Step], *, is_one_run: bool = False) -> Line:
    """Each step goes both ways in turn. The two checks give one verdict for the call, and one for each new result."""
    plain, guardrail = install.client(), Guardrail(install.port, install.key)
    reviews, requests, replies, verdicts = [], [], [], []
    for number, step in enumerate(steps):
        run_id = title if is_one_run else uuid.uuid4().hex
        body = json.dumps({**step, "run_id": f"plain {run_id}", "call_id": str(number)}).encode()
        request, reply = checks_of(step, run_id)
        reviews.append(milliseconds(plain.ask, body))
        requests.append(milliseconds(guardrail.check, request))
        replies.append(milliseconds(guardrail.check, reply))
        verdicts.append((requests[-1] + replies[-1]) / (1 + new_results(step)))
    figures = [median(times) for times in (reviews, requests, replies, verdicts)]
    return [title, *(f"{figure:.2f}" for figure in figures), f"{figures[-1] / figures[0]:.2f}"]


def long_run(turns: int) -> list[Step]:
    messages: list[Step] = [{"role": "user", "content": "Look at each of our orders, and sum up what was bought."}]
    steps = []
    for number in range(turns):
        params = {"order_id": f"A-{number}"}
        steps.append({"action": "get_order", "params": params, "messages": list(messages)})
        call = {"id": f"call_{number}", "function": {"name": "get_order", "arguments": json.dumps(params)}}
        order = {**params, "items": [{"sku": f"S-{number}-{item}", "price": item + 1} for item in range(25)]}
        messages.append({"role": "assistant", "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": json.dumps(order)})
    return steps


def beside_a_plain_review(install: Install, steps: Sequence[Step]) -> None:
    calls = [each for each in steps if each.get("messages") and each.get("point") in (None, "before_tool_call")]
    # A held check would wait for a person.
    admin = install.client()
    admin.send("PUT", "/v1/mode", b'{"mode": "shadow"}')
    admin.receive()
    compared("Warming up", install, calls[:PER_ROUND])
    lines = []
    for title, has_results in (("A call", False), ("A call after new results", True)):
        alike = cycle([step for step in calls if bool(new_results(step)) == has_results])
        lines.append(compared(title, install, list(islice(alike, ROUNDS * PER_ROUND))))
    lines.append(compared("A run of 200 turns", install, long_run(200), is_one_run=True))
    header = ("Median ms", "Plain review", "Request check", "Reply check", "Both, per verdict", "Ratio")
    print_table("LiteLLM's route", header, lines)


def main() -> None:
    steps = steps_to_send(corpus_parser(__doc__).parse_args().corpus)
    with new_install() as install, install.serving():
        time.sleep(SETTLING_SECONDS)
        beside_a_plain_review(install, steps)


if __name__ == "__main__":
    main()
