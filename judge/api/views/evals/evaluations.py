"""The routes that `eval run` and `eval pull` call."""

from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from evals import uploads
from evals.capturing import captured_cases
from evals.core.validation import validated
from evals.models import Evaluation
from evals.roles import MAY_EVALUATE
from evals.selectors import find_evaluation
from judge.api.access import KeyedView
from judge.api.replies import absolute
from judge.api.views.evals import shapes

_TAGS = ["Evals"]


class _EvalView(KeyedView):
    roles = MAY_EVALUATE

    def evaluation(self, number: int) -> Evaluation:
        if found := find_evaluation(number):
            return found
        raise NotFound("id: there is no such evaluation.")

    def reply(self, evaluation: Evaluation) -> Response:
        return Response(
            {
                "id": evaluation.pk,
                "url": absolute(self.request, reverse("evaluation", args=[evaluation.pk])),
                "state": evaluation.state,
                "runs": evaluation.expected_runs,
                "graded": evaluation.attempts.exclude(grade_json=None).count(),
                "error": evaluation.error,
                "result": evaluation.result_json,
            }
        )


class UploadView(_EvalView):
    @extend_schema(
        operation_id="begin_eval",
        summary="Begin an evaluation",
        tags=_TAGS,
        request=shapes.EvalUpload,
        responses=shapes.responses(shapes.Evaluation, 409, 413),
    )
    def post(self, request: Request) -> Response:
        """Names the suite and the prompt version. Send the runs next."""
        return self.reply(uploads.begin(validated(uploads.Upload, self.json_body()), author=self.key.name))


class RunsView(_EvalView):
    @extend_schema(
        operation_id="add_eval_runs",
        summary="Add recorded runs",
        tags=_TAGS,
        request=shapes.EvalBatch,
        responses=shapes.responses(shapes.Evaluation, 404, 413),
    )
    def post(self, request: Request, id: int) -> Response:
        """Grading starts once every phrasing of every case has all its repeats. A batch may be sent again."""
        evaluation = self.evaluation(id)
        uploads.add_runs(evaluation, validated(uploads.Batch, self.json_body()).runs)
        return self.reply(evaluation)


class EvaluationView(_EvalView):
    @extend_schema(
        operation_id="read_eval",
        summary="Read an evaluation",
        tags=_TAGS,
        responses=shapes.responses(shapes.Evaluation, 404),
    )
    def get(self, request: Request, id: int) -> Response:
        """Its progress, and then its result."""
        return self.reply(self.evaluation(id))


class CapturedView(_EvalView):
    @extend_schema(
        operation_id="list_captured_cases",
        summary="List the cases made from reviewed steps",
        tags=_TAGS,
        parameters=[shapes.CapturedFilter],
        responses=shapes.responses(shapes.CapturedCases),
    )
    def get(self, request: Request) -> Response:
        """Oldest first, with personal data masked."""
        return Response({"results": [case.as_json() for case in captured_cases(self.query.get("agent", ""))]})
