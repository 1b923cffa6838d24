"""Spans as OTLP spells them in JSON."""

import json
import uuid
from pathlib import Path

RECORDED = Path(__file__).parents[1] / "traces/recorded"
ROOT_ID = "f" * 16
ORDER = {"order_id": "A-1001"}


def recorded(name):
    return [json.loads(line) for line in (RECORDED / f"{name}.jsonl").read_text().splitlines()]


def any_value(value):
    if isinstance(value, dict):
        return {"kvlistValue": {"values": attributes_of(value)}}
    if isinstance(value, list):
        return {"arrayValue": {"values": [any_value(each) for each in value]}}
    return {"intValue": str(value)} if isinstance(value, int) else {"stringValue": value}


def attributes_of(mapping):
    return [{"key": key, "value": any_value(value)} for key, value in mapping.items() if value is not None]


def export(*spans):
    return {"resourceSpans": [{"scopeSpans": [{"spans": list(spans)}]}]}


def text(role, content):
    return {"role": role, "parts": [{"type": "text", "content": content}]}


def call(name, arguments=ORDER, id="call_1"):
    return {"role": "assistant", "parts": [{"type": "tool_call", "id": id, "name": name, "arguments": arguments}]}


def result(response, id="call_1"):
    return {"role": "tool", "parts": [{"type": "tool_call_response", "id": id, "response": response}]}


class Trace:
    """Each span begins after the one made before it. Their ids are the same in every trace."""

    clock = 0

    def __init__(self, **shared):
        self.id, self._count, self._shared = uuid.uuid4().hex, 0, shared

    def span(self, attributes, *, parent=ROOT_ID, **more):
        Trace.clock += 1
        self._count += 1
        ids = {"traceId": self.id, "spanId": f"{self._count:016x}", "parentSpanId": parent}
        return {
            **ids,
            "startTimeUnixNano": str(Trace.clock),
            "attributes": attributes_of(self._shared | attributes),
            **more,
        }

    def root(self, attributes=None):
        return self.span(attributes or {}, parent="", spanId=ROOT_ID, startTimeUnixNano="0")

    def chat(self, inputs, *outputs, **more):
        messages = {"gen_ai.input.messages": json.dumps(inputs), "gen_ai.output.messages": json.dumps(outputs)}
        return self.span({"gen_ai.operation.name": "chat", **messages}, **more)

    def tool(self, name, arguments=ORDER, result="ok", id="call_1", **more):
        called = {"name": name, "call.id": id, "call.arguments": arguments, "call.result": result}
        attributes = {f"gen_ai.tool.{key}": value for key, value in called.items()}
        return self.span({"gen_ai.operation.name": "execute_tool", **attributes}, **more)

    def turn(self, request, *calls, history=(), answer="It has shipped.", id="call_{}"):
        """The spans of an agent that makes these calls, each a name and a result, and answers. And its messages."""
        spans, messages = [], [*history, text("user", request)]
        for number, (name, response) in enumerate(calls):
            own = id and id.format(number)
            spans += [self.chat(messages, call(name, id=own)), self.tool(name, result=response, id=own)]
            messages = [*messages, call(name, id=own), result(response, own)]
        return [*spans, self.chat(messages, text("assistant", answer))], [*messages, text("assistant", answer)]
