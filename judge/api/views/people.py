"""The routes for reviewers and analysts."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from judge.api import analysis_schema, schema
from judge.api.access import KeyedView
from judge.api.replies import absolute, detailed_json
from judge.core.parsing import fields
from judge.core.vocabulary import Verdict
from judge.gateway.access import roles
from judge.gateway.analysis.misfires import GROUPINGS, misfires_by
from judge.gateway.analysis.scope import SCOPE_FILTERS, read_scope
from judge.gateway.inbox.decisions import VERDICTS, decide
from judge.gateway.inbox.labels import LABELS, set_label
from judge.gateway.selectors import search_reviews


class ReviewListView(KeyedView):
    roles = roles.PEOPLE

    @extend_schema(
        operation_id="list_reviews",
        summary="List reviews, the newest first",
        tags=["People"],
        parameters=[analysis_schema.ReviewFilters],
        responses=schema.responses(schema.ReviewPage),
    )
    def get(self, request: Request) -> Response:
        """Follow `next` for the next page."""
        page = search_reviews(self.query)
        following = f"{request.path}?{urlencode({**self.query, 'before': page.next_before})}"
        return Response(
            {
                "results": [detailed_json(request, review) for review in page.reviews],
                "next": absolute(request, following) if page.next_before else None,
            }
        )


class DecisionView(KeyedView):
    roles = roles.MAY_DECIDE

    @extend_schema(
        operation_id="decide",
        summary="Decide a pending review",
        tags=["People"],
        request=schema.PersonDecision,
        responses=schema.responses(schema.Review, 404, 409),
    )
    def post(self, request: Request, id: str) -> Response:
        """An edited call is judged again by the rules, and refused with 400 if they deny it."""
        review = self.review(id)
        body = self.body_with("verdict", "note", "edits")
        decided = decide(
            review,
            Verdict(fields.choice(body.get("verdict"), "verdict", VERDICTS)),
            author=self.key.name,
            note=fields.optional(body, "note", str) or "",
            edits=fields.optional(body, "edits", dict),
        )
        return Response(detailed_json(request, decided))


class LabelView(KeyedView):
    roles = roles.MAY_LABEL

    @extend_schema(
        operation_id="label",
        summary="Label a step",
        tags=["People"],
        request=schema.Labelling,
        responses=schema.responses(schema.Review, 404),
    )
    def post(self, request: Request, id: str) -> Response:
        """The label replaces any earlier one. It does not change the verdict."""
        review = self.review(id)
        set_label(review, fields.choice(self.body_with("label").get("label"), "label", LABELS), author=self.key.name)
        return Response(detailed_json(request, review))


class MisfiresView(KeyedView):
    roles = roles.PEOPLE

    @extend_schema(
        operation_id="misfires",
        summary="The misfire table",
        tags=["People"],
        parameters=[analysis_schema.ScopeFilters],
        responses=schema.responses(schema.MisfireTable),
    )
    def get(self, request: Request) -> Response:
        """One row for each action, counting shadow and enforced steps alike."""
        columns = list(schema.MisfireRow().fields)
        rows = _misfire_rows("action", self.query)
        return Response({"results": [{column: row[column] for column in columns} for row in rows]})


class GroupedMisfiresView(KeyedView):
    roles = roles.PEOPLE

    @extend_schema(
        operation_id="grouped_misfires",
        summary="The full misfire table, by action, rule, evaluator or tier",
        tags=["People"],
        parameters=[OpenApiParameter("by", str, "path", enum=list(GROUPINGS)), analysis_schema.ScopeFilters],
        responses=schema.responses(analysis_schema.GroupedMisfires, 404),
    )
    def get(self, request: Request, by: str) -> Response:
        """Each row is named under the key that `by` gives."""
        return Response({"results": _misfire_rows(fields.choice(by, "by", GROUPINGS), self.query)})


def _misfire_rows(by: str, query: Mapping[str, str]) -> list[dict[str, Any]]:
    fields.only(dict(query), SCOPE_FILTERS)
    return [{by: row.name, **row.as_json()} for row in misfires_by(by, read_scope(query))]
