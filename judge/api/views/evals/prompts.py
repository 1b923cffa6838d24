"""The routes that agents call for their prompt."""

from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from evals.core.validation import validated
from evals.models import Prompt
from evals.release import serving
from evals.selectors import find_prompt
from judge.api.access import KeyedView
from judge.api.views.evals import shapes
from judge.core.parsing import fields
from judge.gateway.access import roles

_TAGS = ["Prompts"]


def _prompt(name: str) -> Prompt:
    if found := find_prompt(name):
        return found
    raise NotFound("name: there is no such prompt. It has the name of its suite.")


class PromptView(KeyedView):
    roles = roles.EVERYONE

    @extend_schema(
        operation_id="fetch_prompt",
        summary="Fetch the prompt for a user",
        tags=_TAGS,
        parameters=[shapes.PromptQuery],
        responses=shapes.responses(shapes.ServedPrompt, 404),
    )
    def get(self, request: Request, name: str) -> Response:
        """Keep the answer for well under a minute, so that a rollback reaches you."""
        prompt = _prompt(name)
        given, stable = serving.version_for(prompt, fields.name(dict(self.query), "user_id")), prompt.stable
        return Response(
            {
                "name": prompt.name,
                "version": given and given.name,
                "text": given and given.text,
                "canary": given != stable,
                "stable": stable and {"version": stable.name, "text": stable.text},
            },
            headers={"Cache-Control": "no-store"},
        )


class OutcomeView(KeyedView):
    roles = roles.MAY_ASK

    @extend_schema(
        operation_id="report_outcome",
        summary="Report how a task went",
        tags=_TAGS,
        request=shapes.OutcomeReport,
        responses=shapes.responses(shapes.Recorded, 404, 413),
    )
    def post(self, request: Request, name: str) -> Response:
        """Give at least one of success, complaint and anomaly. Report every task, whichever version it used."""
        serving.record_outcome(_prompt(name), validated(serving.Report, self.json_body()), agent=self.key.name)
        return Response({"recorded": True})
