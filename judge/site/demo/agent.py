"""How an agent talks to holdshort: ask, wait, redeem, run."""

import threading
from typing import Any

import click
import httpx

from judge.core.parsing.merge_patch import apply_patch
from judge.core.parsing.strict_json import as_text
from judge.site.demo.shop import TOOLS

_COLOURS = {"allow": "green", "edit": "green", "review": "yellow", "deny": "red"}
_WAIT = 25
_TRIES = 30

Json = dict[str, Any]


class Stopped(Exception):
    pass


class Gate:
    def __init__(self, url: str, key: str, stopping: threading.Event) -> None:
        headers = {"Authorization": f"Bearer {key}"}
        self._http = httpx.Client(base_url=url, headers=headers, timeout=_WAIT + 5, trust_env=False)
        self._stopping = stopping

    def request(self, method: str, path: str, body: Json | None = None) -> Json:
        """Every request here is idempotent, so one that is lost is simply sent again."""
        for _ in range(_TRIES):
            try:
                response = self._http.request(method, path, json=body)
            except httpx.TransportError:
                response = None
            if response is not None and response.status_code < 500:
                reply: Json = response.json()
                if "error" in reply:
                    raise Stopped(reply["error"]["message"])
                return reply
            if self._stopping.wait(1):
                raise Stopped
        raise Stopped("the server does not answer.")


def _say(who: str, text: str, colour: str | None = None) -> None:
    click.echo(f"{click.style(who, fg=colour, bold=True)}  {text}")


class Conversation:
    def __init__(self, gate: Gate, run_id: str, request: str) -> None:
        self._gate, self._run_id = gate, run_id
        self._messages: list[Json] = [{"role": "user", "content": request}]
        _say("\nuser ", request)

    def call(self, action: str, **params: Any) -> Json | None:
        """The tool's result, or None when it was not allowed to run."""
        call_id = f"call-{len(self._messages)}"
        _say("agent", f"{action}({', '.join(f'{name}={value!r}' for name, value in params.items())})")
        review = self._ask(call_id, action=action, params=params)
        if review["status"] == "pending":
            _say("     ", f"Waiting for a person. Decide it in the inbox: {review['url']}")
            while review["status"] == "pending":
                review = self._gate.request("GET", f"/v1/reviews/{review['id']}?wait={_WAIT}")
            self._tell(review)
        result = None
        if review["verdict"] in ("allow", "edit"):
            if review["approval"]:
                redemption = {"action": action, "params": params, "attempt_id": call_id}
                self._gate.request("POST", f"/v1/reviews/{review['id']}/redeem", redemption)
            params = apply_patch(params, review["edits"] or {})
            result = TOOLS[action](params)
            _say("tool ", as_text(result))
        function = {"name": action, "arguments": as_text(params)}
        content = as_text(result or {"error": f"Stopped by holdshort: {review['reason']}"})
        self._messages += [
            {"role": "assistant", "tool_calls": [{"id": call_id, "type": "function", "function": function}]},
            {"role": "tool", "tool_call_id": call_id, "content": content},
        ]
        return result

    def answer(self, text: str) -> None:
        review = self._ask("answer", point="before_final_answer", answer=text)
        if review["verdict"] == "allow":
            _say("agent", text)

    def _ask(self, call_id: str, **step: Any) -> Json:
        context = {"messages": self._messages, "run_id": self._run_id, "metadata": {"source": "demo"}}
        review = self._gate.request("POST", "/v1/review", {**step, **context, "call_id": call_id})
        if "action" in step or review["verdict"] != "allow":
            self._tell(review)
        return review

    def _tell(self, review: Json) -> None:
        plain = review["would_verdict"] == "allow" and review["verdict"] == "allow"
        _say("gate ", review["verdict"] + ("" if plain else f": {review['reason']}"), _COLOURS[review["verdict"]])
