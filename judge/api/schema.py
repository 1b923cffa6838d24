"""The shapes on the OpenAPI page. The judge's own readers do the validation, and a test keeps the two in step."""

from collections.abc import Iterable
from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.utils import OpenApiExample, OpenApiResponse
from rest_framework import serializers as s

from judge.core.parsing.fields import MAX_NAME
from judge.core.request import MAX_WAIT
from judge.core.vocabulary import Decision, Dimension, Mode, Outcome, Point, RiskClass, Tier, Verdict
from judge.gateway.inbox.decisions import MAX_NOTE, VERDICTS
from judge.gateway.inbox.labels import LABELS

Shape = s.Serializer[Any]

WAIT_HELP = f"Seconds to hold the connection while the review is pending, at most {MAX_WAIT}."
EXAMPLE_STEP = OpenApiExample(
    "A refund that nobody asked for",
    {
        "action": "create_refund",
        "params": {"order_id": "A-1001", "amount": 40},
        "messages": [{"role": "user", "content": "Where is my order A-1001?"}],
    },
    request_only=True,
)
_ERRORS = {
    400: "Bad input. The message names the field.",
    401: "The key is missing, unknown or revoked.",
    403: "The key's role may not use this route.",
    404: "There is no such review for this key.",
    409: "The review's state does not allow this.",
    413: "The body is larger than 4 MB.",
    429: "The key is over its rate limit. Retry-After says for how long.",
    503: "The database is not available.",
}


class BearerKey(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = "judge.api.access.KeyAuthentication"
    name = "key"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "From `holdshort key create NAME --role ROLE`."}


def _one_of(values: Iterable[str], **options: Any) -> s.ChoiceField:
    return s.ChoiceField([str(value) for value in values], **options)


def _name(help_text: str) -> s.CharField:
    return s.CharField(required=False, max_length=MAX_NAME, help_text=help_text)


def _objects(help_text: str) -> s.ListField:
    return s.ListField(child=s.DictField(), required=False, help_text=help_text)


class Usage(Shape):
    tokens = s.FloatField(required=False, min_value=0)
    cost = s.FloatField(required=False, min_value=0)


class Step(Shape):
    point = _one_of(Point, default=Point.BEFORE_TOOL_CALL.value)
    action = _name("The tool, or a handoff's sending step. Required at the first three points.")
    params = s.JSONField(required=False, help_text="The arguments: an object, or a JSON string of one.")
    action_params = s.JSONField(required=False, help_text="An alias of params.")
    result = s.JSONField(required=False, help_text="What the tool returned, or the handoff's payload.")
    answer = s.CharField(required=False, help_text="The proposed final answer.")
    messages = _objects("The conversation before this step, as OpenAI chat messages.")
    context_summary = s.CharField(required=False, help_text="What the user wants, for callers without messages.")
    tools = _objects("The tools on offer, as OpenAI tool definitions.")
    schema = s.DictField(required=False, help_text="A JSON Schema that result or answer must meet.")
    sensitive_flags = s.ListField(child=s.CharField(), required=False, help_text="Any flag raises the risk class.")
    metadata = s.DictField(child=s.CharField(), required=False, help_text="Shown to reviewers, readable by rules.")
    usage = Usage(required=False, help_text="What the run has used so far, for the policy's budgets.")
    branch_depth = s.IntegerField(required=False, min_value=0, help_text="How deep in sub-tasks the agent is.")
    cwd = s.CharField(required=False, help_text="Where a shell or file tool runs.")
    truncated = s.BooleanField(required=False, help_text="The step was shortened to fit. It goes to a person.")
    parent = _name("The id of the review, a call or a handoff, that started this work.")  # type: ignore[assignment]
    run_id = _name("Groups the steps of one task.")
    call_id = _name("Makes the request idempotent.")
    wait = s.FloatField(default=0, min_value=0, max_value=MAX_WAIT, help_text=WAIT_HELP)


class Signal(Shape):
    evaluator = s.CharField()
    dimension = _one_of(Dimension)
    level = _one_of(["pass", "warn", "fail"])
    score = s.FloatField(help_text="1 is healthy.")
    reason = s.CharField()
    meta = s.DictField()


class Review(Shape):
    id = s.UUIDField()
    url = s.URLField(help_text="The review's page in the console.")
    status = _one_of(["decided", "pending"])
    verdict = _one_of(Verdict, help_text="Only allow means go as sent.")
    decision = _one_of(Decision, help_text="What to do next.")
    reason = s.CharField()
    risk = s.FloatField(help_text="The estimated chance that the step is wrong.")
    tier = _one_of(Tier, help_text="Who settled it, or holds it.")
    mode = _one_of(Mode, help_text="shadow only if no step with this action would be stopped.")
    shadowed = s.BooleanField(help_text="Whether this step's own verdict went unenforced.")
    would_verdict = _one_of(Verdict, help_text="What the automatic tiers say with everything enforced.")
    would_final = s.BooleanField(help_text="False while a model is still looking.")
    signals = Signal(many=True)
    approval = _one_of(["open", "spent", "expired"], allow_null=True)
    redeem_by = s.DateTimeField(allow_null=True)
    edits = s.DictField(allow_null=True, help_text="A JSON Merge Patch for the arguments.")
    withdrawn = s.BooleanField()
    keyboard = _one_of(["asked", "ran"], allow_null=True, help_text="For a call left to a coding agent's user.")
    agent = s.CharField()
    action = s.CharField()
    point = _one_of(Point)
    run_id = s.CharField(allow_null=True)
    call_id = s.CharField(allow_null=True)
    label = _one_of(LABELS, allow_null=True)  # type: ignore[assignment]
    policy_version = s.IntegerField()
    created_at = s.DateTimeField()
    deadline = s.DateTimeField(allow_null=True, help_text="When a pending review is denied.")
    params = s.JSONField(required=False, help_text="The arguments as sent. Given to people only.")


class ReviewPage(Shape):
    results = Review(many=True)
    next = s.URLField(allow_null=True)


class ReviewFilters(Shape):
    status = _one_of(["pending", "decided"], required=False)
    action = s.CharField(required=False)
    agent = s.CharField(required=False)
    run_id = s.CharField(required=False)
    outcome = _one_of(Outcome, required=False)
    label = _one_of([*LABELS, "any", "none"], required=False)  # type: ignore[assignment]
    before = s.IntegerField(required=False, help_text="The cursor that `next` carries.")


class Redemption(Shape):
    action = _name("As first sent.")
    params = s.JSONField(required=False, help_text="As first sent, before any edits.")
    attempt_id = _name("Lets this caller repeat the request when the reply was lost.")
    automatic = s.BooleanField(required=False, help_text="Also spends an allow that no person gave.")


class RanCall(Shape):
    run_id = _name("As first sent.")
    call_id = _name("As first sent.")


class Noted(Shape):
    noted = s.BooleanField(help_text="False when nobody was asked about that call.")


class PersonDecision(Shape):
    verdict = _one_of(VERDICTS)
    note = s.CharField(required=False, max_length=MAX_NOTE, help_text="Goes to the agent in the reason.")
    edits = s.DictField(required=False, help_text="With edit: a JSON Merge Patch for the arguments.")


class Labelling(Shape):
    label = _one_of(LABELS, help_text="good: the step was fine. bad: it deserved stopping.")  # type: ignore[assignment]


class MisfireRow(Shape):
    wrongly_held = s.IntegerField(help_text="Doubts that were sent to a person, and labelled good.")
    exceptions = s.DictField(child=s.IntegerField(), help_text="For each exception, the steps on which it was used.")
    action = s.CharField()
    risk_class = _one_of(RiskClass)
    steps = s.IntegerField()
    rejected = s.IntegerField(help_text="Automatic denials.")
    labelled = s.IntegerField()
    confirmed = s.IntegerField()
    misfires = s.IntegerField()
    precision = s.FloatField(allow_null=True)
    interval = s.ListField(child=s.FloatField(), allow_null=True, help_text="The 95% Wilson interval of precision.")
    ready = s.BooleanField()
    escalated = s.IntegerField(help_text="Doubts sent to a person.")
    escalated_labelled = s.IntegerField()
    escalated_precision = s.FloatField(allow_null=True)
    required = s.IntegerField(help_text="Holds that a rule demands.")  # type: ignore[assignment]
    failed = s.IntegerField(help_text="Holds caused by a check or model that failed.")


class MisfireTable(Shape):
    results = MisfireRow(many=True)


class ModeSetting(Shape):
    mode = _one_of(Mode, allow_null=True, help_text="null removes the setting.")
    agent = s.CharField(required=False, allow_null=True, max_length=MAX_NAME)
    action = s.CharField(required=False, allow_null=True, max_length=MAX_NAME)


class Modes(Shape):
    warning = s.CharField(required=False, help_text="Given when a setting names an agent that has no key.")
    mode = _one_of(Mode, help_text="What applies where no narrower setting does.")
    emergency = s.BooleanField()
    settings = ModeSetting(many=True)


class Emergency(Shape):
    on = s.BooleanField()


class Health(Shape):
    status = _one_of(["ok"])


class Error(Shape):
    code = s.CharField()
    message = s.CharField()


class Failure(Shape):
    error = Error()


def responses(success: type[Shape], *more_errors: int) -> dict[int, Any]:
    errors = sorted((400, 401, 403, 429, 503, *more_errors))
    return {200: success, **{status: OpenApiResponse(Failure, _ERRORS[status]) for status in errors}}
