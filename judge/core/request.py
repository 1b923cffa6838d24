"""The request of the contract: one step that an agent asks about."""

from dataclasses import dataclass, field
from typing import Any

from judge.core.conversation import Conversation, read_conversation
from judge.core.errors import BadInput
from judge.core.parsing import fields, strict_json
from judge.core.parsing.text import clip
from judge.core.vocabulary import Effect, Point

MAX_WAIT = 55
PARAMS_FIELDS = ("params", "action_params")
FIELDS = (
    *("point", "action", *PARAMS_FIELDS, "result", "answer", "messages", "context_summary", "tools", "schema"),
    *("sensitive_flags", "metadata", "usage", "branch_depth", "run_id", "call_id", "wait", "cwd", "truncated"),
    "parent",
)
_SHORT_ANSWER = 60
_NEED_ACTION = (Point.BEFORE_TOOL_CALL, Point.AFTER_TOOL_CALL, Point.HANDOFF)


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: dict[str, Any] | None
    # What its MCP annotations say outright: that it reads, writes or destroys.
    hinted: Effect | None = None


@dataclass(frozen=True)
class Arguments:
    """A call's arguments. When they cannot be read, `values` is empty, `error` says why and `sent` is their text."""

    values: dict[str, Any]
    sent: dict[str, Any] | str
    error: str = ""


@dataclass(frozen=True)
class Request:
    point: Point
    action: str
    arguments: Arguments
    result: Any
    answer: str
    conversation: Conversation
    context_summary: str
    tools: dict[str, Tool]
    schema: dict[str, Any] | bool | None
    sensitive_flags: list[str]
    metadata: dict[str, str]
    tokens_used: float
    cost_so_far: float
    run_id: str
    call_id: str
    wait: float
    body: dict[str, Any]
    branch_depth: int | None = None
    cwd: str = ""
    # The caller had to shorten the arguments, the handoff or the answer to send them at all.
    truncated: bool = False
    parent: str = ""
    # Hashes of the first messages, which storage adds to. A later step that resends them starts from these.
    message_hashes: list[bytes] = field(default_factory=list, compare=False, repr=False)

    @property
    def params(self) -> dict[str, Any]:
        return self.arguments.values

    @property
    def name(self) -> str:
        """What tables and mode switches call this step: its action, or its point when it has none."""
        return self.action or self.point.value

    @property
    def user_texts(self) -> list[str]:
        """What the user said, oldest first. The summary stands in when the messages hold none of it."""
        return self.conversation.said_by("user") or ([self.context_summary] if self.context_summary.strip() else [])

    @property
    def metadata_texts(self) -> list[str]:
        """What the agent may have drawn on. A trace's random digits would now and then pass for an amount's source."""
        return [text for key, text in self.metadata.items() if key != "trace_id"]

    @property
    def question(self) -> str:
        """What the agent had said, when the user's latest message is a short answer to it."""
        turns = [turn for turn in self.conversation.turns if turn.text and turn.role in ("user", "assistant")]
        latest = max((index for index, turn in enumerate(turns) if turn.role == "user"), default=0)
        is_answer = latest and turns[latest - 1].role == "assistant" and len(turns[latest].text) <= _SHORT_ANSWER
        return turns[latest - 1].text if is_answer else ""


def read_request(body: Any, known: Conversation | None = None) -> Request:
    """`known` is an earlier reading of the first of its messages."""
    fields.only(fields.expect(body, "The request", dict), FIELDS)
    named = body.get("point")
    point = Point.BEFORE_TOOL_CALL if named is None else Point(fields.choice(named, "point", list(Point)))
    action = fields.name(body, "action")
    if point in _NEED_ACTION and not action.strip():
        raise BadInput(f"action: required at {point}.")
    if point is Point.BEFORE_FINAL_ANSWER and body.get("answer") is None:
        raise BadInput(f"answer: required at {point}.")
    usage = fields.optional(body, "usage", dict) or {}
    fields.only(usage, ("tokens", "cost"), within="usage")
    flags = fields.optional(body, "sensitive_flags", list) or []
    metadata = fields.optional(body, "metadata", dict) or {}
    answer = fields.optional(body, "answer", str, dict, list)
    return Request(
        point=point,
        action=action,
        arguments=read_arguments(body),
        result=body.get("result"),
        answer="" if answer is None else strict_json.as_text(answer),
        conversation=read_conversation(fields.optional(body, "messages", list) or [], known),
        context_summary=fields.optional(body, "context_summary", str) or "",
        tools=_tools(fields.optional(body, "tools", list) or []),
        schema=fields.optional(body, "schema", dict, bool),
        sensitive_flags=[fields.expect(flag, f"sensitive_flags[{index}]", str) for index, flag in enumerate(flags)],
        metadata={key: fields.expect(value, f"metadata.{clip(key)}", str) for key, value in metadata.items()},
        tokens_used=fields.number(usage, "tokens", most=1e15, within="usage"),
        cost_so_far=fields.number(usage, "cost", most=1e15, within="usage"),
        run_id=fields.name(body, "run_id"),
        call_id=fields.name(body, "call_id"),
        wait=fields.number(body, "wait", most=MAX_WAIT),
        body=body,
        branch_depth=None if body.get("branch_depth") is None else int(fields.number(body, "branch_depth", most=1e6)),
        cwd=fields.optional(body, "cwd", str) or "",
        truncated=bool(fields.optional(body, "truncated", bool)),
        parent=fields.name(body, "parent"),
    )


def read_arguments(body: dict[str, Any]) -> Arguments:
    given = [key for key in PARAMS_FIELDS if body.get(key) is not None]
    if len(given) > 1:
        raise BadInput("action_params: an alias of params, so send only one of the two.")
    sent = fields.expect(body[given[0]], given[0], dict, str) if given else {}
    if isinstance(sent, dict):
        return Arguments(sent, sent)
    try:
        values = fields.expect(strict_json.loads(sent), "params", dict) if sent.strip() else {}
    except BadInput as error:
        return Arguments({}, sent, str(error))
    return Arguments(values, values)


def _tools(definitions: list[Any]) -> dict[str, Tool]:
    tools = {}
    for index, definition in enumerate(definitions):
        where = f"tools[{index}]"
        kind = fields.optional(fields.expect(definition, where, dict), "type", str, within=where) or "function"
        function = fields.optional(definition, kind, dict, within=where) or definition
        # A provider's own tools, such as web search, are named by their type alone.
        name = fields.expect(function.get("name", None if kind == "function" else kind), f"{where}.function.name", str)
        description = fields.optional(function, "description", str, within=f"{where}.function") or ""
        schema_key = next((key for key in ("input_schema", "inputSchema") if key in function), "parameters")
        parameters = fields.optional(function, schema_key, dict, within=f"{where}.function")
        tools[name] = Tool(name, description, parameters, _hinted(function.get("annotations")))
    return tools


def _hinted(annotations: Any) -> Effect | None:
    """MCP takes a missing `destructiveHint` for true, but most servers leave it out of every tool."""
    if not isinstance(annotations, dict):
        return None
    if annotations.get("readOnlyHint") is True:
        return Effect.READ
    if annotations.get("destructiveHint") is True:
        return Effect.DESTROY
    return Effect.WRITE if annotations.get("readOnlyHint") is False else None
