"""What LiteLLM sends, and the answers that it understands. Unknown fields are ignored, since its releases add many."""

from dataclasses import dataclass, field
from typing import Any

from judge.core.conversation import Call, is_unique_id
from judge.core.parsing import fields
from judge.core.parsing.strict_json import compact
from judge.gateway.inbox.call_hash import keyed_hash
from judge.gateway.models import Review

Json = dict[str, Any]

_WHO = ("alias", "team_alias", "team_id", "org_id", "user_id", "user_email", "end_user_id")


@dataclass(frozen=True)
class Check:
    agent: str
    is_request: bool
    model_call_id: str
    # The client chose that id, and may use it for other model calls too.
    has_clients_id: bool
    # LiteLLM's trace id: the client's session, or else a new one for each model call.
    run_id: str
    # The LiteLLM key and the end user, which keep one proxy's clients apart.
    client: tuple[str, str]
    metadata: dict[str, str]
    messages: list[Any]
    tools: list[Any]
    texts: list[str]
    calls: list[Any]
    judges_answers: bool

    def digest(self, *parts: Any) -> str:
        """A name for something of this client's. It is keyed, since the parts may hold a secret."""
        return _digest(self.agent, self.client, parts)

    def digest_of_result(self, call: Call, text: str) -> str:
        """A provider's random id names the call even when the conversation goes on under another key or user."""
        client = None if is_unique_id(call.id, call.name) else self.client
        return _digest(self.agent, client, call.id, call.name, text)


@dataclass(frozen=True)
class Answer:
    body: Json
    # The check is to be made again once one of these is decided.
    waits_for: list[Review] = field(default_factory=list)


PASSED = Answer({"action": "NONE"})


def blocked(reason: str) -> Answer:
    return Answer({"action": "BLOCKED", "blocked_reason": reason})


def rewritten(**changed: Any) -> Answer:
    return Answer({"action": "GUARDRAIL_INTERVENED", **changed})


def waiting(reviews: list[Review]) -> Answer:
    """It blocks, should it ever be sent before the wait is over."""
    return Answer(blocked("This is waiting for a decision.").body, reviews)


def _digest(*parts: Any) -> str:
    return keyed_hash("holdshort.litellm", compact(parts))[:32]


def read_check(agent: str, body: Any, request_id: str) -> Check:
    """`request_id` stands in for the ids that LiteLLM did not give."""
    fields.expect(body, "The body", dict)
    kind = fields.choice(body.get("input_type"), "input_type", ("request", "response"))
    model_call_id = fields.optional(body, "litellm_call_id", str) or request_id
    run_id = fields.optional(body, "litellm_trace_id", str) or model_call_id
    sender = fields.optional(body, "request_data", dict) or {}
    named = {f"user_api_key_{name}": sender.get(f"user_api_key_{name}") for name in _WHO} | {"model": body.get("model")}
    texts = fields.optional(body, "texts", list) or []
    options = fields.optional(body, "additional_provider_specific_params", dict) or {}
    return Check(
        agent=agent,
        is_request=kind == "request",
        model_call_id=model_call_id,
        has_clients_id="x-litellm-call-id" in map(str.lower, fields.optional(body, "request_headers", dict) or {}),
        run_id=run_id if len(run_id) <= fields.MAX_NAME else _digest(run_id),
        client=(str(sender.get("user_api_key_hash") or ""), str(sender.get("user_api_key_end_user_id") or "")),
        metadata={name: str(value) for name, value in named.items() if value},
        messages=fields.optional(body, "structured_messages", list) or [],
        tools=_named_tools(fields.optional(body, "tools", list) or []),
        texts=[fields.expect(text, f"texts[{index}]", str) for index, text in enumerate(texts)],
        calls=fields.optional(body, "tool_calls", list) or [],
        judges_answers=bool(
            fields.optional(options, "final_answers", bool, within="additional_provider_specific_params")
        ),
    )


def _named_tools(sent: list[Any]) -> list[Any]:
    """Gemini's tools come as they are: its functions in one list, and those that it runs itself without a name."""
    tools = []
    for index, tool in enumerate(sent):
        fields.expect(tool, f"tools[{index}]", dict)
        if not tool.keys().isdisjoint(("type", "name", "function")):
            tools.append(tool)
        for key in ("function_declarations", "functionDeclarations"):
            for function in fields.optional(tool, key, list, within=f"tools[{index}]") or []:
                # Its schemas are not JSON Schema.
                tools.append({**fields.expect(function, f"tools[{index}].{key}", dict), "parameters": None})
    return tools
