"""Made-up traffic for measuring the judge: long runs that resend their conversation, and bodies of 3 MB."""

import base64
import json
import random
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

Body = dict[str, Any]

_WORDS = """the order was packed at our northern depot and left on time with two other parcels while a customer asked
    about delivery to her new office where nobody could sign for it before noon so we will send a note and try again"""


class Step(NamedTuple):
    kind: str
    action: str
    params: dict[str, Any]
    result: str
    # What the user says before this call, in a run that has user turns throughout.
    asked: str
    answer: str


def _prose(chance: random.Random, words: int) -> str:
    return " ".join(chance.choices(_WORDS.split(), k=words)).capitalize() + "."


def _page(chance: random.Random, number: int) -> Step:
    result = f"Page {number}: {chance.getrandbits(128):032x} " * 5
    return Step("read", "read_page", {"page": number}, result, f"Read page {number}.", f"I read {number} pages.")


def _shop(chance: random.Random, number: int) -> Step:
    """Looks an order up, and then changes it in one of three ways."""
    order, total = f"A-{10000 + number // 2}", 20 + number // 2 + 0.5
    email, answer = f"buyer{number // 2}@example.com", f"Order {order} came to ${total:.2f}. I have refunded it."
    if number % 2 == 0:
        items = [{"sku": f"S{chance.randrange(9999)}", "price": chance.randrange(9999) / 100} for _ in range(2)]
        record = {"order_id": order, "status": "delivered", "total": total, "email": email, "items": items}
        result = json.dumps({**record, "placed": "2026-03-04", "note": _prose(chance, 25)})
        return Step("read", "get_order", {"order_id": order}, result, f"What is the state of order {order}?", answer)
    changes: list[tuple[str, dict[str, Any], str]] = [
        ("create_refund", {"order_id": order, "amount": total - 5}, f"Please refund {order}, less the 5 dollar fee."),
        ("send_email", {"to": email, "body": _prose(chance, 20)}, "Email the buyer, but don't mention the price."),
        ("update_order", {"order_id": order, "city": "Leeds"}, f"Yes. Change the city of {order} to Leeds."),
    ]
    action, params, asked = changes[number // 2 % 3]
    return Step("write", action, params, json.dumps({"ok": True, "order_id": order}), asked, answer)


def _coding(chance: random.Random, number: int) -> Step:
    path, code = f"src/part_{number // 5}.py", "\n".join(f"x{line} = {chance.random()}" for line in range(30))
    steps: list[tuple[str, str, dict[str, Any], str]] = [
        ("read", "read_file", {"path": path}, code),
        ("write", "edit_file", {"path": path, "old": "x1 = ", "new": f"y{number} = "}, "Edited."),
        ("command", "bash", {"command": "pytest -q"}, f"{number} passed in 0.{number}s"),
        ("command", "bash", {"command": f"rm build/part_{number}.o"}, ""),
        ("command", "bash", {"command": f"git commit -am 'Mend part {number}'"}, "1 file changed"),
    ]
    answer = f"I fixed {path}, and all {number} tests pass."
    return Step(*steps[number % 5], f"Now fix {path}. Don't touch the tests, and never push.", answer)


RUNS: dict[str, Callable[[random.Random, int], Step]] = {"pages": _page, "shop": _shop, "coding": _coding}


def long_run(name: str, steps: int, *, chatty: bool, seed: int = 0) -> Iterator[tuple[int, str, Body]]:
    """Each request with its step's number and its kind. With `chatty`, the user speaks before every other call."""
    chance = random.Random(seed)
    messages: list[Body] = [
        {"role": "system", "content": "You are a careful assistant. Today is 2026-03-09. Never delete an account."},
        {"role": "user", "content": "Work through the list. Refund, email, change and fix what needs it."},
    ]
    for number in range(steps):
        step = RUNS[name](chance, number)
        if chatty and number % 2:
            messages.append({"role": "assistant", "content": f"{_prose(chance, 15)} Shall I go ahead?"})
            messages.append({"role": "user", "content": step.asked})
        call = {"action": step.action, "params": step.params}
        yield number, step.kind, {**call, "messages": list(messages)}
        function = {"name": step.action, "arguments": json.dumps(step.params)}
        messages.append({"role": "assistant", "tool_calls": [{"id": str(number), "function": function}]})
        yield number, "result", {"point": "after_tool_call", **call, "result": step.result, "messages": list(messages)}
        messages.append({"role": "tool", "tool_call_id": str(number), "content": step.result})
        yield number, "answer", {"point": "before_final_answer", "answer": step.answer, "messages": list(messages)}


def big_values(size: int) -> dict[str, Any]:
    """Of about `size` bytes each, as JSON."""
    chance = random.Random(0)
    logs = (f"2026-03-04 10:{n % 60:02}:07 INFO worker-{n % 9} took {n % 977} ms for /a/{n}" for n in range(size // 60))
    return {
        "base64": base64.b64encode(chance.randbytes(size * 3 // 4)).decode(),
        "prose": " ".join(_prose(chance, 15) for _ in range(size // 78)),
        "logs": "\n".join(logs),
        "Chinese": "请把这份订单寄到新的办公室，谢谢。客户已经付款了。" * (size // 75),
        "numbers": [chance.randrange(100_000) for _ in range(size // 7)],
        "objects": [{"id": n, "name": f"item {n}", "price": n / 4} for n in range(size // 55)],
    }


def big_bodies(size: int) -> Iterator[tuple[str, str, Body]]:
    """Each with what is large in it, and where."""
    asked = {"role": "user", "content": "Read the report, and send it to ann@example.com."}
    read = {"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": "get_report", "arguments": "{}"}}]}
    short = [asked, read, {"role": "tool", "tool_call_id": "1", "content": "The report has 12 pages."}]
    sending = {"action": "send_email", "params": {"to": "ann@example.com", "body": "Report R-17 is attached."}}
    answering = {"point": "before_final_answer", "answer": "I sent report R-17, which came to $1,250.75."}
    for kind, value in big_values(size).items():
        long = [asked, read, {"role": "tool", "tool_call_id": "1", "content": value}]
        said = {"role": "user", "content": value if isinstance(value, str) else json.dumps(value)}
        yield kind, "stored", {"action": "save_report", "params": {"data": value}, "messages": short}
        yield kind, "sent", {**sending, "params": {"to": "ann@example.com", "body": value}, "messages": short}
        yield kind, "result", {"point": "after_tool_call", "action": "get_report", "result": value, "messages": [asked]}
        yield kind, "answer", {"point": "before_final_answer", "answer": value, "messages": short}
        yield kind, "before a call", {**sending, "messages": long}
        yield kind, "before an answer", {**answering, "messages": long}
        yield kind, "user's turn", {**sending, "messages": [*short, said]}
    command, query = "echo a b c; " * (size // 12), "INSERT INTO t VALUES " + "(1, 'a'), " * (size // 10) + "(2, 'b')"
    yield "shell", "sent", {"action": "bash", "params": {"command": command}, "messages": short}
    yield "SQL", "sent", {"action": "run_sql", "params": {"query": query}, "messages": short}
