"""What the adapters share: a model's tool call, taken through the gate."""

import hashlib
import json
import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from holdshort_client.ambient import current_run
from holdshort_client.asking import new_id
from holdshort_client.delegation import Link
from holdshort_client.errors import HoldshortError, ToolRejected
from holdshort_client.gate import Holdshort
from holdshort_client.review import Json, Review
from holdshort_client.values.encoding import jsonable, names


@dataclass(frozen=True)
class Call:
    id: str
    name: str
    params: Json | str


@dataclass(frozen=True)
class Context:
    """`thread` is the framework's own lasting name for the conversation, and `guess` a stand-in for one."""

    messages: Sequence[Json]
    tools: Sequence[Any]
    thread: str | None = None
    guess: str | None = None
    metadata: Json = field(default_factory=dict)
    # Those that brought the conversation to this agent.
    handoffs: Sequence[Link] = ()


class Calls:
    """With `durable`, a call that needs a person comes back pending, and asking again finds the same review."""

    def __init__(self, gate: Holdshort, durable: bool, low_risk: Collection[str]) -> None:
        self.gate, self.durable, self._low_risk = gate, durable, names(low_risk)

    def ask(self, call: Call, context: Context, *, count_reuses: bool = True, resumed: bool = False) -> Review:
        """Waits for a model's verdict, but not for a person's."""
        fields = {**self.fields(context), "call_id": self._call_id(call, context.messages if count_reuses else ())}
        review = self.gate.ask(call.name, call.params, wait=0, low_risk=call.name in self._low_risk, **fields)
        if resumed and self.durable and review.allowed and not review.reply and not self.gate.observing:
            return review.refused(review.reason)  # it was held, and the answer may have been no
        if review.pending and not self.durable:
            self.gate.withdraw_if_cancelled(review)
        return self.gate.follow(review, people=False)

    def settle(self, review: Review, *, once: bool = False) -> Review:
        """Waits for the decision, and spends an approval. `once` is for callers with no record of what has run."""
        automatic = once and self.durable and review.action not in self._low_risk
        return self.gate.redeem(self.gate.follow(review), automatic=automatic)

    def check_result(self, review: Review, result: Any) -> Review:
        # Never left pending: resuming would run the tool again.
        return self.gate.check_result(review, result, wait=math.inf)

    def fields(self, context: Context) -> Json:
        return {
            "run_id": self._run_id(context),
            "messages": list(context.messages) or None,
            "tools": list(context.tools) or None,
            "metadata": context.metadata,
            "parent": next((link.id for link in reversed(context.handoffs) if link.server == self.gate.url), None),
        }

    def _run_id(self, context: Context) -> str | None:
        run = current_run()
        if not self.durable or self.gate.observing:  # observing holds nothing, and never raises
            return run.id if run else context.thread or context.guess
        if lasting := context.thread or (run and run.is_named and run.id):
            return lasting
        raise HoldshortError("A durable run needs an id that outlasts the process: use `with gate.run(run_id=...)`.")

    def _call_id(self, call: Call, history: Sequence[Json]) -> str:
        """Some models number their calls afresh in every turn, so their ids alone do not tell calls apart."""
        if not self.durable:
            return f"{call.id[:150]}:{new_id()}"
        reuses = sum(message.get("tool_call_id") == call.id for message in history)
        return f"{call.id[:150]}:{digest(call.name, call.params, reuses)}"


def refusal(review: Review) -> str:
    """What the model gets in place of a result. Raises when the run has to end."""
    if review.decision == "terminate":
        raise ToolRejected(review)
    return review.feedback


def as_text(result: Any) -> str:
    return result if isinstance(result, str) else json.dumps(jsonable(result), ensure_ascii=False)


def with_note(result: Any, review: Review) -> Any:
    return f"{as_text(result)}\n\n{review.feedback}" if review.edits else result


def summary(review: Review) -> Json:
    """What a paused run shows about the review that it waits for."""
    return {"id": review.id, "url": review.url, "action": review.action, "reason": review.reason}


def definition(name: str, description: str | None, parameters: Any) -> Json:
    return {"type": "function", "function": {"name": name, "description": description or "", "parameters": parameters}}


def digest(*values: Any) -> str:
    return hashlib.sha256(json.dumps(jsonable(values), sort_keys=True).encode()).hexdigest()[:24]
