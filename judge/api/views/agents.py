"""The routes that an agent calls."""

import math

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from judge.api import schema
from judge.api.access import KeyedView
from judge.api.replies import detailed_json, review_json, wait_headers
from judge.core.errors import BadInput
from judge.core.parsing import fields
from judge.core.parsing.text import decode
from judge.core.request import MAX_WAIT, PARAMS_FIELDS, read_arguments
from judge.core.vocabulary import Point
from judge.gateway.access import roles
from judge.gateway.inbox.approvals import redeem
from judge.gateway.inbox.keyboard import note_that_it_ran
from judge.gateway.inbox.withdrawal import withdraw
from judge.gateway.intake.resent import read_step
from judge.gateway.intake.submit import submit


class AskView(KeyedView):
    roles = roles.MAY_ASK

    @extend_schema(
        operation_id="ask",
        summary="Ask about a step",
        tags=["Agents"],
        request=schema.Step,
        responses=schema.responses(schema.Review, 409, 413),
        examples=[schema.EXAMPLE_STEP],
    )
    def post(self, request: Request) -> Response:
        """Only the verdict `allow` means go as sent. A pending review is answered with 200 too."""
        if request.META.get("QUERY_STRING"):
            fields.only(dict(self.query), ())
        step = read_step(self.key.name, decode(request.body))
        review = submit(self.key.name, step, setup=self.caller.setup)
        return Response(review_json(request, review), headers=wait_headers(review, step.wait))


class ReviewView(KeyedView):
    roles = roles.EVERYONE

    @extend_schema(
        operation_id="read_review",
        summary="Read a review, or wait for it",
        tags=["Agents"],
        parameters=[OpenApiParameter("wait", float, description=schema.WAIT_HELP)],
        responses=schema.responses(schema.Review, 404),
    )
    def get(self, request: Request, id: str) -> Response:
        """An agent reads only its own reviews."""
        fields.only(dict(self.query), ("wait",))
        try:
            seconds = float(self.query.get("wait") or 0)
        except ValueError:
            seconds = math.nan
        wait = fields.number({"wait": seconds}, "wait", most=MAX_WAIT)
        review = self.review(id)
        as_json = detailed_json if self.key.role in roles.PEOPLE else review_json
        return Response(as_json(request, review), headers=wait_headers(review, wait))


class RedeemView(KeyedView):
    roles = roles.MAY_ASK

    @extend_schema(
        operation_id="redeem",
        summary="Spend a person's approval",
        tags=["Agents"],
        request=schema.Redemption,
        responses=schema.responses(schema.Review, 404, 409),
    )
    def post(self, request: Request, id: str) -> Response:
        """Succeeds once, for the call exactly as first sent. Run the call only after a 200."""
        review = self.review(id)
        body = self.body_with("action", *PARAMS_FIELDS, "attempt_id", "automatic")
        name = fields.name(body, "action")
        if not name and review.point == Point.BEFORE_TOOL_CALL:
            raise BadInput("action: required, with the params as first sent.")
        spent = redeem(
            review,
            name=name,
            arguments=read_arguments(body),
            attempt_id=fields.name(body, "attempt_id"),
            automatic=bool(fields.optional(body, "automatic", bool)),
        )
        return Response(review_json(request, spent))


class WithdrawView(KeyedView):
    roles = roles.MAY_ASK

    def check_throttles(self, request: Request) -> None:
        """An agent at its limit must still be able to take its calls out of the inbox."""

    @extend_schema(
        operation_id="withdraw",
        summary="Give up a pending review or an unspent approval",
        tags=["Agents"],
        request=None,
        responses=schema.responses(schema.Review, 404, 409),
    )
    def post(self, request: Request, id: str) -> Response:
        """The review leaves the inbox, and can no longer be decided or redeemed."""
        review = self.review(id)
        if review.agent != self.key.name:
            raise NotFound("id: only the key that asked can withdraw a review.")
        return Response(review_json(request, withdraw(review)))


class RanView(KeyedView):
    roles = roles.MAY_ASK

    @extend_schema(
        operation_id="report_ran",
        summary="Report that a call has run",
        tags=["Agents"],
        request=schema.RanCall,
        responses=schema.responses(schema.Noted),
    )
    def post(self, request: Request) -> Response:
        """If the call was left to the person at the keyboard, its review now says that they approved it."""
        body = self.body_with("run_id", "call_id")
        noted = note_that_it_ran(self.key.name, fields.name(body, "run_id"), fields.name(body, "call_id"))
        return Response({"noted": noted})
