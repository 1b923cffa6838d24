from collections.abc import Mapping
from typing import Any, ClassVar, cast

from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed, NotFound, PermissionDenied, Throttled
from rest_framework.request import Request
from rest_framework.views import APIView

from judge.api.replies import REREAD
from judge.core.parsing import fields, strict_json
from judge.core.parsing.text import decode
from judge.core.request import PARAMS_FIELDS
from judge.gateway.access.callers import Caller, identify, seconds_to_wait
from judge.gateway.access.roles import Role, in_words
from judge.gateway.models import ApiKey, Review
from judge.gateway.selectors import find_review


class KeyAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[None, Caller]:
        scheme, _, token = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        if scheme.lower() != "bearer":
            raise AuthenticationFailed("Authorization: send the header as Bearer KEY.", "no_key")
        if caller := identify(token.strip()):
            return None, caller
        raise AuthenticationFailed("Authorization: this key is unknown or revoked.", "bad_key")

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class KeyedView(APIView):
    """A route that needs a key with one of `roles`."""

    authentication_classes = (KeyAuthentication,)
    roles: ClassVar[frozenset[Role]]

    @property
    def caller(self) -> Caller:
        return cast(Caller, self.request.auth)

    @property
    def key(self) -> ApiKey:
        return self.caller.key

    def check_throttles(self, request: Request) -> None:
        if not request.META.get(REREAD) and (seconds := seconds_to_wait(self.caller)):
            limit = self.caller.setup.policy.limits.requests_per_minute
            raise Throttled(seconds, f"This key is over its limit of {limit} requests a minute.", "rate_limited")

    def check_permissions(self, request: Request) -> None:
        if self.key.role not in self.roles:
            needed = in_words(self.roles)
            raise PermissionDenied(
                f"This needs the role {needed}, and this key's role is {self.key.role}.", "forbidden"
            )

    def review(self, uid: str) -> Review:
        review = find_review(uid)
        if review is None or (self.key.role == Role.AGENT and review.agent != self.key.name):
            raise NotFound("id: there is no such review.")
        return review

    def json_body(self) -> Any:
        """A body is JSON whatever its Content-Type says, since `curl -d` says otherwise."""
        return strict_json.loads(decode(self.request.body), spare=PARAMS_FIELDS)

    def body_with(self, *known: str) -> dict[str, Any]:
        body: dict[str, Any] = fields.expect(self.json_body(), "The body", dict)
        fields.only(body, known)
        return body

    @property
    def query(self) -> Mapping[str, str]:
        return {key: str(value) for key, value in self.request.query_params.items()}
