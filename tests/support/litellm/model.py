"""A scripted model that speaks the three dialects which LiteLLM serves, streamed and not."""

import json
import uuid

from tests.support.model_server import Raw

_USAGE = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}


def says(text, *calls):
    """A reply for `ScriptedModel`. Each call is (tool, arguments), and its id is call_0, call_1 and so on."""
    numbered = [(f"call_{index}", name, json.dumps(arguments)) for index, (name, arguments) in enumerate(calls)]

    def reply(asked):
        dialect = _responses if "input" in asked else _anthropic if "max_tokens" in asked else _chat
        whole, events = dialect(text, numbered)
        if not asked.get("stream"):
            return Raw(whole, headers={"Content-Type": "application/json"})
        named = (f"event: {each['type']}\n" if "type" in each else "" for each in events)
        stream = "".join(f"{name}data: {json.dumps(each)}\n\n" for name, each in zip(named, events, strict=True))
        return Raw(stream.encode(), headers={"Content-Type": "text/event-stream"})

    return reply


def _pieces(text):
    return [text[start : start + 4] for start in range(0, len(text), 4)]


def _chat(text, calls):
    head = {"id": f"chatcmpl-{uuid.uuid4().hex}", "created": 1, "model": "scripted"}
    made, deltas = [], [{"role": "assistant"}, *({"content": piece} for piece in _pieces(text))]
    for index, (call_id, name, arguments) in enumerate(calls):
        made.append({"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}})
        deltas.append({"tool_calls": [{**made[-1], "index": index, "function": {"name": name, "arguments": ""}}]})
        deltas += [{"tool_calls": [{"index": index, "function": {"arguments": each}}]} for each in _pieces(arguments)]
    end = {"index": 0, "finish_reason": "tool_calls" if calls else "stop"}
    message = {"role": "assistant", "content": text or None, "tool_calls": made or None}
    choices = [*({"index": 0, "delta": delta} for delta in deltas), {**end, "delta": {}}]
    chunks = [{**head, "object": "chat.completion.chunk", "choices": [choice]} for choice in choices]
    return {**head, "object": "chat.completion", "choices": [{**end, "message": message}]}, chunks


def _anthropic(text, calls):
    blocks, starts = [], []
    if text:
        blocks.append({"type": "text", "text": text})
        starts.append(({"type": "text", "text": ""}, [{"type": "text_delta", "text": each} for each in _pieces(text)]))
    for call_id, name, arguments in calls:
        blocks.append({"type": "tool_use", "id": call_id, "name": name, "input": json.loads(arguments)})
        deltas = [{"type": "input_json_delta", "partial_json": each} for each in _pieces(arguments)]
        starts.append(({**blocks[-1], "input": {}}, deltas))
    head = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "model": "scripted"}
    end = {"stop_reason": "tool_use" if calls else "end_turn"}
    events = [{"type": "message_start", "message": {**head, "content": [], "usage": _USAGE}}]
    for index, (block, deltas) in enumerate(starts):
        events.append({"type": "content_block_start", "index": index, "content_block": block})
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        events.append({"type": "content_block_stop", "index": index})
    events += [{"type": "message_delta", "delta": end, "usage": _USAGE}, {"type": "message_stop"}]
    return {**head, **end, "content": blocks, "usage": _USAGE}, events


def _responses(text, calls):
    content = [{"type": "output_text", "text": text, "annotations": []}]
    items = [{"type": "message", "role": "assistant", "content": content}] if text else []
    items += [{"type": "function_call", "call_id": id, "name": name, "arguments": sent} for id, name, sent in calls]
    items = [{**item, "id": f"item_{index}", "status": "completed"} for index, item in enumerate(items)]
    head = {"id": f"resp_{uuid.uuid4().hex}", "object": "response", "created_at": 1, "model": "scripted"}
    whole = {**head, "status": "completed", "output": items, "usage": _USAGE}
    events = [{"type": "response.created", "response": {**head, "status": "in_progress", "output": []}}]
    for index, item in enumerate(items):
        place, is_call = {"output_index": index, "item_id": item["id"], "content_index": 0}, "arguments" in item
        empty, kind = ({"arguments": ""}, "function_call_arguments") if is_call else ({"content": []}, "output_text")
        events.append({"type": "response.output_item.added", "output_index": index, "item": {**item, **empty}})
        for piece in _pieces(item.get("arguments", text)):
            events.append({"type": f"response.{kind}.delta", **place, "delta": piece})
        events.append({"type": "response.output_item.done", "output_index": index, "item": item})
    return whole, [*events, {"type": "response.completed", "response": whole}]
