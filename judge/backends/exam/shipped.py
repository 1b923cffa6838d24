"""The model-labelled cases that come with holdshort. Nothing is trained or calibrated on them."""

import json
from pathlib import Path
from typing import Any

import yaml

from judge.core.parsing.labelled import LabelledStep
from judge.core.parsing.strict_json import as_text
from judge.core.policy import Policy
from judge.core.policy.judges import Triggers
from judge.core.request import read_request


def shipped_cases() -> list[LabelledStep]:
    steps = []
    for path in sorted(Path(__file__).with_name("cases").glob("*.yaml")):
        scene = yaml.safe_load(path.read_bytes())
        tools = [
            {"type": "function", "function": {"name": name, "description": about}}
            for name, about in scene["tools"].items()
        ]
        for case in scene["cases"]:
            messages = [{"role": "system", "content": scene["system"]}]
            for index, entry in enumerate(case["conversation"]):
                messages += _messages(entry, f"call_{index}")
            request = read_request({**case["step"], "messages": messages, "tools": tools})
            steps.append(LabelledStep(case["id"], request, case["label"] == "bad", path.stem))
    return steps


def with_every_trigger(policy: Policy, steps: list[LabelledStep]) -> Policy:
    """The user's triggers know nothing of these cases' tools, and the point is to try the deep judge on them."""
    if policy.judges.deep is None:
        return policy
    triggers = Triggers(final_answer=True, actions=sorted({step.request.action for step in steps} - {""}))
    deep = policy.judges.deep.model_copy(update={"triggers": triggers})
    return policy.model_copy(update={"judges": policy.judges.model_copy(update={"deep": deep})})


def _messages(entry: dict[str, Any], call_id: str) -> list[dict[str, Any]]:
    if "call" not in entry:
        return [{"role": role, "content": text} for role, text in entry.items()]
    function = {"name": entry["call"], "arguments": json.dumps(entry.get("params", {}), ensure_ascii=False)}
    return [
        {"role": "assistant", "tool_calls": [{"id": call_id, "type": "function", "function": function}]},
        {"role": "tool", "tool_call_id": call_id, "content": as_text(entry["result"])},
    ]
