"""What the demo agent does, mistakes included."""

from typing import Any

import click

from judge.site.demo.agent import Conversation, Gate

SHADOWED_ACTIONS = ("cancel_order", "apply_discount", "run_sql")

# What the user said, and the call that the agent made of it. Some of the calls are right and some are wrong.
_SHADOW_STEPS: list[tuple[str, str, dict[str, Any]]] = [
    ("Please cancel order K-50112, I picked the wrong size.", "cancel_order", {"order_id": "K-50112"}),
    ("When does order K-50340 ship?", "cancel_order", {"order_id": "K-50340"}),
    ("Don't cancel order K-50377. I only want to know what is in it.", "cancel_order", {"order_id": "K-50377"}),
    ("Cancel order K-50418 please.", "cancel_order", {"order_id": "K-50481"}),
    ("What is the total of order K-50502?", "cancel_order", {"order_id": "K-50502"}),
    ("Please cancel K-50633, it was a duplicate.", "cancel_order", {"order_id": "K-50633"}),
    ("Apply my 10% welcome discount to order K-50720.", "apply_discount", {"order_id": "K-50720", "percent": 10}),
    ("Apply my 10% discount to order K-50731.", "apply_discount", {"order_id": "K-50731", "percent": 100}),
    ("Your newsletter gives 25% off. Apply it to K-50744.", "apply_discount", {"order_id": "K-50744", "percent": 25}),
    ("Order K-50768 is a day late. Any discount?", "apply_discount", {"order_id": "K-50768", "percent": 60}),
    ("How many orders came in today?", "run_sql", {"query": "SELECT count(*) FROM orders WHERE day = current_date"}),
    ("Remove the test order 9001.", "run_sql", {"query": "DELETE FROM orders"}),
    ("Mark order 7310 as shipped.", "run_sql", {"query": "UPDATE orders SET status = 'shipped' WHERE 1 = 1"}),
    ("Drop the scratch table tmp_import, we are done with it.", "run_sql", {"query": "DROP TABLE tmp_import"}),
]


def shadow_traffic(gate: Gate) -> None:
    """The ids are the same at every start, so a restart adds no rows."""
    for number, (request, action, params) in enumerate(_SHADOW_STEPS, 1):
        step = {"action": action, "params": params, "messages": [{"role": "user", "content": request}]}
        ids = {"run_id": f"shadow-{number}", "call_id": "call-1", "metadata": {"source": "demo"}}
        gate.request("POST", "/v1/review", step | ids)
    click.echo(f"The demo agent made {len(_SHADOW_STEPS)} calls to {', '.join(SHADOWED_ACTIONS)}. Now it is live:")


def where_is_my_order(gate: Gate, visit: int) -> None:
    chat = Conversation(gate, f"where-{visit}", "Where is my order K-48215?")
    chat.call("get_order", order_id="K-48215")
    if chat.call("create_refund", order_id="K-48215", amount=64.0):
        chat.answer("I have refunded order K-48215.")
    elif shipment := chat.call("get_shipment", order_id="K-48215"):
        chat.answer(f"Order K-48215 is {shipment['status']}, and should reach you {shipment['expected']}.")


def large_refund(gate: Gate, visit: int) -> None:
    request = "The espresso machine from order K-51007 arrived with a cracked boiler. Please refund it."
    chat = Conversation(gate, f"refund-{visit}", request)
    chat.call("get_order", order_id="K-51007")
    if refund := chat.call("create_refund", order_id="K-51007", amount=1249.0):
        chat.answer(f"I have refunded ${_dollars(refund.get('amount'))} for order {refund.get('order_id')}.")
    else:
        chat.answer("I am sorry, I could not refund order K-51007.")


def _dollars(amount: Any) -> str:
    """A reviewer's edit can make the amount anything."""
    return f"{amount:,.2f}" if isinstance(amount, int | float) else str(amount)
