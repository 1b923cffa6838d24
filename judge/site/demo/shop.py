"""The demo shop's tools. They only return data."""

from collections.abc import Callable
from typing import Any

Json = dict[str, Any]

_ORDERS = {
    "K-48215": {"item": "Pour-over kettle", "total": 64.0, "status": "shipped"},
    "K-51007": {"item": "Espresso machine", "total": 1249.0, "status": "delivered"},
}
_ANY_ORDER = {"item": "Coffee beans, 1 kg", "total": 32.0, "status": "processing"}


def _done(status: str) -> Callable[[Json], Json]:
    return lambda params: {**params, "status": status}


TOOLS: dict[str, Callable[[Json], Json]] = {
    "get_order": lambda params: {**params, **_ORDERS.get(params["order_id"], _ANY_ORDER)},
    "get_shipment": lambda params: {**params, "status": "out for delivery", "expected": "today"},
    "create_refund": _done("refunded"),
    "cancel_order": _done("cancelled"),
    "apply_discount": _done("applied"),
    "run_sql": _done("ok"),
}
