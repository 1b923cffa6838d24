"""Where the policy sends word of reviews."""

import re
from enum import StrEnum
from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from judge.core.policy.section import Name, Seconds, Section, Url

Variable = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$", max_length=200)]


class Event(StrEnum):
    HELD = "review.held"
    DECIDED = "review.decided"
    EXPIRED = "review.expired"
    TURNED_AWAY = "desk.turned_away"


class Destination(Section):
    url: str | None = None
    url_env: Variable | None = None
    events: list[Event] = []

    @model_validator(mode="after")
    def _one_address(self) -> Self:
        if (self.url is None) == (self.url_env is None):
            raise ValueError("give either url, or url_env, the environment variable that holds it")
        return self

    @property
    def address(self) -> str:
        return self.url or f"${self.url_env}"


class Webhook(Destination):
    url: Url | None = None
    secret_env: Variable
    events: list[Event] = [Event.HELD, Event.DECIDED, Event.EXPIRED, Event.TURNED_AWAY]

    @model_validator(mode="after")
    def _names_a_variable(self) -> Self:
        if self.secret_env.startswith("whsec_"):
            raise ValueError("secret_env takes the name of an environment variable, not the secret itself")
        return self

    @property
    def address(self) -> str:
        # The pair is one grant: the same secret at another URL, or another secret here, is a new destination.
        return f"{super().address} signed with ${self.secret_env}"


class AppriseTarget(Destination):
    url: Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9]*://\S*$")] | None = None
    events: list[Event] = [Event.HELD, Event.TURNED_AWAY]

    @model_validator(mode="before")
    @classmethod
    def _bare_url(cls, given: Any) -> Any:
        return {"url": given} if isinstance(given, str) else given


class Slack(Section):
    """An app that posts held calls with buttons. Clicks come as signed requests, or by Socket Mode."""

    channel: Name
    bot_token_env: Variable
    signing_secret_env: Variable | None = None
    app_token_env: Variable | None = None
    # The account of each address in Slack that is not itself an account's name.
    people: dict[Name, Name] = {}
    api_url: Url = "https://slack.com/api/"

    @field_validator("channel")
    @classmethod
    def _is_an_id(cls, channel: str) -> str:
        if not re.fullmatch(r"[A-Z][A-Z0-9]+", channel):
            raise ValueError("give the channel's ID, such as C0123456789, which Slack shows under its details")
        return channel

    @model_validator(mode="after")
    def _takes_clicks(self) -> Self:
        if not (self.signing_secret_env or self.app_token_env):
            raise ValueError("give signing_secret_env, or app_token_env for Socket Mode, or no click can arrive")
        if re.fullmatch(r"[0-9a-f]{32}", self.signing_secret_env or ""):
            raise ValueError("signing_secret_env takes the name of an environment variable, not the secret itself")
        return self


class Notifications(Section):
    webhooks: list[Webhook] = []
    apprise: list[AppriseTarget] = []
    slack: Slack | None = None
    group_seconds: Seconds = 30.0

    @property
    def destinations(self) -> list[Destination]:
        return [*self.webhooks, *self.apprise]

    def wanting(self, event: Event) -> list[Destination]:
        return [destination for destination in self.destinations if event in destination.events]
