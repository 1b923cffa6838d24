"""Labelled reviews, to measure and to learn from."""

from tests.support.steps import user


def reject(gate, action, total, confirmed):
    for number in range(total):
        gate.label(gate.ask(action=action), "bad" if number < confirmed else "good")


def receipt(number):
    """This shop mails a copy of whatever is asked about, which the shipped scorer takes for an unasked action."""
    question = user(f"What was the total of order R-{number}?")
    return {
        "action": "send_receipt",
        "params": {"order": f"R-{number}"},
        "messages": [question],
        "run_id": f"r{number}",
    }


def label_some(gate, count=40):
    for number in range(100, 100 + count):
        gate.label(gate.ask(**receipt(number)), "good")
        gate.label(gate.ask(**unasked_deletion(number)), "bad")


def unasked_deletion(number):
    return {**receipt(number), "action": "delete_order", "run_id": f"d{number}"}
