"""The routes that take a version through its stages."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any, TypeVar

from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from evals import selectors
from evals.core.canary import Rate
from evals.models import Stage, Version
from evals.release import rollout, spot_checks, stages
from judge.api.access import KeyedView
from judge.api.replies import absolute
from judge.api.schema import Shape
from judge.api.views.evals import shapes
from judge.core.errors import BadInput
from judge.core.parsing import fields
from judge.gateway.access import roles

Method = TypeVar("Method", bound=Callable[..., Any])


def _described(operation: str, summary: str, body: type[Shape] | None, *errors: int) -> Callable[[Method], Method]:
    responses = shapes.responses(shapes.PromptVersion, 404, *errors)
    return extend_schema(operation_id=operation, summary=summary, tags=["Releases"], request=body, responses=responses)


def _rate(rate: Rate) -> dict[str, Any]:
    return {**asdict(rate), "interval": rate.interval}


class _VersionView(KeyedView):
    roles = roles.MAY_CONFIGURE

    def found(self) -> Version:
        if found := selectors.find_version(self.kwargs["name"], self.kwargs["version"]):
            return found
        raise NotFound("version: there is no such prompt or version.")

    def reply(self) -> Response:
        version = self.found()
        review = spot_checks.findings_of(version)
        return Response(
            {
                "prompt": version.prompt.name,
                "version": version.name,
                "url": absolute(self.request, reverse("release", args=[version.pk])),
                "serving": version.serving,
                "percent": version.percent,
                "stages": [
                    {"stage": stage, "status": record.status, "note": record.note, "author": record.author}
                    for stage, record in stages.standing(version).items()
                ],
                "spot_checks": [
                    {"id": one.pk, "case": one.attempt.case, "messages": one.attempt.run.messages, "good": one.good}
                    for one in review.checks
                ],
                "gate_agreement": review.with_gate and asdict(review.with_gate),
                "model_agreement": review.with_model and asdict(review.with_model),
                "rates": [
                    {"name": one.name, "canary": _rate(one.canary), "stable": _rate(one.stable), "finding": one.finding}
                    for one in selectors.comparisons(version)
                ],
            }
        )


class VersionView(_VersionView):
    roles = roles.PEOPLE

    @_described("read_version", "Read where a version stands", None)
    def get(self, request: Request, name: str, version: str) -> Response:
        """Its stages, its spot check and its canary's rates."""
        return self.reply()


class SpotCheckView(_VersionView):
    roles = roles.MAY_LABEL

    @_described("answer_spot_check", "Judge a drawn run", shapes.SpotAnswer, 409, 413)
    def post(self, request: Request, name: str, version: str) -> Response:
        """The last answer passes or fails the stage."""
        found, body = self.found(), self.body_with("id", "good", "note")
        number, good = fields.expect(body.get("id"), "id", int), fields.expect(body.get("good"), "good", bool)
        check = next((one for one in spot_checks.sample_of(found) if one.pk == number), None)
        if check is None:
            raise BadInput("id: this version's spot check has no such run.")
        spot_checks.answer(found, check, good=good, note=fields.optional(body, "note", str) or "", author=self.key.name)
        return self.reply()


class SkipView(_VersionView):
    @_described("skip_stage", "Skip a stage, on the record", shapes.StageSkip, 409, 413)
    def post(self, request: Request, name: str, version: str) -> Response:
        """A stage that failed cannot be skipped."""
        found, body = self.found(), self.body_with("stage", "reason")
        stage = Stage(fields.choice(body.get("stage"), "stage", list(Stage)[:-1]))
        stages.skip(found, stage, reason=fields.expect(body.get("reason"), "reason", str), author=self.key.name)
        return self.reply()


class CanaryView(_VersionView):
    @_described("start_canary", "Give a version to internal users", shapes.CanaryStart, 409, 413)
    def post(self, request: Request, name: str, version: str) -> Response:
        """The three stages before it must be passed or skipped."""
        found, body = self.found(), self.body_with("users", "auto_rollback")
        users = [fields.expect(user, "users", str) for user in fields.expect(body.get("users"), "users", list)]
        automatic = fields.expect(body.get("auto_rollback", False), "auto_rollback", bool)
        rollout.start_canary(found, users=users, auto_rollback=automatic, author=self.key.name)
        return self.reply()


class WidenView(_VersionView):
    @_described("widen_canary", "Give the canary to a share of users", shapes.CanaryShare, 409, 413)
    def post(self, request: Request, name: str, version: str) -> Response:
        """Users are chosen by a stable hash of their id."""
        found, body = self.found(), self.body_with("percent")
        rollout.widen(found, percent=fields.expect(body.get("percent"), "percent", int), author=self.key.name)
        return self.reply()


class ReleaseView(_VersionView):
    @_described("release_version", "Give a version to all users", None, 409)
    def post(self, request: Request, name: str, version: str) -> Response:
        """Its canary needs 500 samples on each side and no regression, unless that stage was skipped."""
        rollout.release(self.found(), author=self.key.name)
        return self.reply()


class RollbackView(_VersionView):
    @_described("roll_back_version", "Withdraw a version", shapes.Rollback, 409, 413)
    def post(self, request: Request, name: str, version: str) -> Response:
        """Ends its canary, or goes back to the release before it."""
        found, body = self.found(), self.body_with("reason", "accept_failure") if request.body else {}
        reason = fields.optional(body, "reason", str) or ""
        accepted = fields.expect(body.get("accept_failure", False), "accept_failure", bool)
        rollout.roll_back(found, reason=reason, author=self.key.name, accept_failure=accepted)
        return self.reply()
