"""LiteLLM's checks, in the shapes that release 1.115.1 sends."""

import json
import uuid

ROUTE = "/beta/litellm_basic_guardrail_api"
PASSED = {"action": "NONE"}


def call(name, arguments, id="call_0"):
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return {"id": id, "type": "function", "function": {"name": name, "arguments": text}}


def refund(amount, id="call_0"):
    return call("create_refund", {"order_id": "R-7", "amount": amount}, id)


class ModelCall:
    """One call of a model through LiteLLM. `fields` are sent with both of its checks."""

    def __init__(self, gate, by="agent", **fields):
        self._gate, self._key = gate, gate.key(by)
        ids = {"litellm_call_id": str(uuid.uuid4()), "litellm_trace_id": str(uuid.uuid4())}
        unset = dict.fromkeys(("structured_messages", "images", "tools", "tool_calls", "request_headers", "model"))
        self.fields = {**ids, **unset, "texts": [], "request_data": {}, "litellm_version": "1.115.1", **fields}

    def send(self, **fields):
        return self._gate.send("POST", ROUTE, json.dumps({**self.fields, **fields}), {"x-api-key": self._key})

    def request(self, *messages, **more):
        texts = [each["content"] for each in messages if isinstance(each.get("content"), str)]
        return self._answer(input_type="request", structured_messages=messages, texts=texts, **more)

    def reply(self, *calls, **more):
        return self._answer(input_type="response", tool_calls=calls or None, **more)

    def _answer(self, **fields):
        response = self.send(**fields)
        assert response.status_code == 200, response.content
        return response.json()


def reviews(gate, **equal):
    """The oldest first."""
    listed = reversed(gate.ok("GET", "/v1/reviews")["results"])
    return [review for review in listed if equal.items() <= review.items()]
