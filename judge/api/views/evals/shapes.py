"""The release gate's shapes on the OpenAPI page. A test keeps them in step with the readers and the replies."""

from typing import Any

from drf_spectacular.utils import OpenApiResponse
from rest_framework import serializers as s

from evals.core.canary import LEAST_PERCENT, MOST_PERCENT
from evals.core.runs import MOST_REPEATS
from evals.core.suite import SLUG
from evals.models import Stage, Status
from evals.release.rollout import MOST_INTERNAL_USERS
from evals.release.stages import MAX_NOTE
from judge.api import schema
from judge.api.schema import Shape
from judge.core.parsing.fields import MAX_NAME

_ERRORS = {404: "There is no such prompt, version or evaluation.", 409: "The version's stages do not allow this."}
_STAGES = [stage.value for stage in Stage]


def responses(success: type[Shape], *errors: int) -> dict[int, Any]:
    own = {status: OpenApiResponse(schema.Failure, _ERRORS[status]) for status in errors if status in _ERRORS}
    return {**schema.responses(success, *errors), **own}


def _id(help_text: str) -> s.CharField:
    return s.CharField(required=False, allow_blank=True, max_length=MAX_NAME, help_text=help_text)


def _note() -> s.CharField:
    return s.CharField(required=False, allow_blank=True, max_length=MAX_NOTE)


def _fact() -> s.BooleanField:
    return s.BooleanField(required=False, allow_null=True)


class EvalUpload(Shape):
    suite = s.DictField(help_text="name, cases, and any of template, weights, gate and judge_samples.")
    version = s.RegexField(SLUG)
    prompt = s.CharField(required=False, allow_blank=True, help_text="The prompt's text. A version's never changes.")
    stage = s.ChoiceField(["local", "ci"], default="local")
    lane = s.ChoiceField(["full", "fast"], default="full")
    repeats = s.IntegerField(default=1, min_value=1, max_value=MOST_REPEATS)


class EvalRun(Shape):
    case = s.CharField(help_text="The case's id.")
    phrasing = s.IntegerField(default=0, min_value=0, help_text="0 is user_input, 1 the first paraphrase.")
    repeat = s.IntegerField(default=0, min_value=0)
    messages = s.ListField(child=s.DictField(), help_text="The whole conversation, as OpenAI chat messages.")
    seconds = s.FloatField(required=False, allow_null=True, min_value=0)
    tokens = s.FloatField(required=False, allow_null=True, min_value=0)
    error = s.CharField(required=False, allow_blank=True, help_text="Why the agent did not finish.")


class EvalBatch(Shape):
    runs = EvalRun(many=True)


class Evaluation(Shape):
    id = s.IntegerField()
    url = s.URLField(help_text="The report in the console.")
    state = s.ChoiceField(["receiving", "grading", "done", "broken"])
    runs = s.IntegerField(help_text="How many runs the suite needs.")
    graded = s.IntegerField()
    error = s.CharField(allow_blank=True)
    result = s.DictField(allow_null=True, help_text="As `holdshort eval run --json` writes it.")


class CapturedCases(Shape):
    results = s.ListField(child=s.DictField())


class CapturedFilter(Shape):
    agent = s.CharField(required=False, allow_blank=True)


class PromptQuery(Shape):
    user_id = _id("Decides who gets the canary. Without it, the stable version is given.")


class PromptText(Shape):
    version = s.CharField()
    text = s.CharField()


class ServedPrompt(Shape):
    name = s.CharField()
    version = s.CharField(allow_null=True, help_text="Null when nothing is released: use the agent's own prompt.")
    text = s.CharField(allow_null=True)
    canary = s.BooleanField()
    stable = PromptText(allow_null=True, help_text="What to fall back on in an outage.")


class OutcomeReport(Shape):
    version = s.RegexField(SLUG, allow_null=True, help_text="As it was given for this task.")
    user_id = _id("As sent when the prompt was fetched.")
    run_id = _id("Reports with the same user_id and run_id are one sample, so a complaint can follow later.")
    success = _fact()
    complaint = _fact()
    anomaly = _fact()


class Recorded(Shape):
    recorded = s.BooleanField()


class StageStanding(Shape):
    stage = s.ChoiceField(_STAGES)
    status = s.ChoiceField([status.value for status in Status])
    note = s.CharField(allow_blank=True)
    author = s.CharField(allow_blank=True)


class CanaryRate(Shape):
    count = s.IntegerField()
    samples = s.IntegerField()
    interval = s.ListField(child=s.FloatField(), allow_null=True, help_text="The 95% Wilson interval.")


class CanaryComparison(Shape):
    name = s.ChoiceField(["success", "complaint", "anomaly"])
    canary = CanaryRate()
    stable = CanaryRate()
    finding = s.ChoiceField(["too_few", "worse", "same", "better"])


class DrawnRun(Shape):
    id = s.IntegerField()
    case = s.CharField()
    messages = s.ListField(child=s.DictField())
    good = s.BooleanField(allow_null=True)


class JudgeAgreement(Shape):
    agreed = s.IntegerField()
    answers = s.IntegerField()
    interval = s.ListField(child=s.FloatField())
    kappa = s.FloatField(allow_null=True)


class PromptVersion(Shape):
    prompt = s.CharField()
    version = s.CharField()
    url = s.URLField()
    serving = s.ChoiceField(["stable", "canary", "none"])
    percent = s.IntegerField(help_text="Of its latest canary.")
    stages = StageStanding(many=True)
    spot_checks = DrawnRun(many=True)
    gate_agreement = JudgeAgreement(allow_null=True)
    model_agreement = JudgeAgreement(allow_null=True)
    rates = CanaryComparison(many=True)


class SpotAnswer(Shape):
    id = s.IntegerField(help_text="Of an entry in spot_checks.")
    good = s.BooleanField()
    note = _note()


class StageSkip(Shape):
    stage = s.ChoiceField(_STAGES[:-1])
    reason = s.CharField(max_length=MAX_NOTE)


class CanaryStart(Shape):
    users = s.ListField(child=s.CharField(max_length=MAX_NAME), min_length=1, max_length=MOST_INTERNAL_USERS)
    auto_rollback = s.BooleanField(default=False)


class CanaryShare(Shape):
    percent = s.IntegerField(min_value=LEAST_PERCENT, max_value=MOST_PERCENT)


class Rollback(Shape):
    reason = _note()
    accept_failure = s.BooleanField(default=False, help_text="Go back even to a version that has since done harm.")
