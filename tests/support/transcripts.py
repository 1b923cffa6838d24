"""One refund, as several APIs save it."""

import json

ASKED = {"role": "user", "content": "Where is my order A-1001?"}
PARAMS, DONE = {"order_id": "A-1001", "amount": 40}, {"role": "assistant", "content": "Done."}
FUNCTION = {"name": "create_refund", "arguments": json.dumps(PARAMS)}
OPENAI = [
    ASKED,
    {"role": "assistant", "content": None, "tool_calls": [{"id": "c1", "type": "function", "function": FUNCTION}]},
    {"role": "tool", "tool_call_id": "c1", "content": "Refunded."},
    DONE,
]
USE = {"type": "tool_use", "id": "c1", "name": "create_refund", "input": PARAMS}
RESULT = {"type": "tool_result", "tool_use_id": "c1", "content": [{"type": "text", "text": "Refunded."}]}
ANTHROPIC = [
    ASKED,
    {
        "role": "assistant",
        "content": [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "On it."}, USE],
    },
    {"role": "user", "content": [RESULT]},
    DONE,
]
RESPONSES = [
    ASKED,
    {"type": "reasoning", "summary": []},
    {"type": "function_call", "call_id": "c1", **FUNCTION},
    {"type": "function_call_output", "call_id": "c1", "output": "Refunded."},
]
LEGACY = [ASKED, {"role": "assistant", "function_call": FUNCTION}, {"role": "function", "content": "Refunded."}, DONE]


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)
