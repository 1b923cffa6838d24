"""Calling Slack's Web API. An error names its cause, and never a token."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.client import HTTPException
from typing import TYPE_CHECKING

from judge.core.parsing.retry_after import asked_pause
from judge.core.parsing.text import clip
from judge.core.policy.notifications import Slack
from judge.gateway.notifications.senders import Undelivered, from_environment

if TYPE_CHECKING:
    from slack_sdk.web import SlackResponse, WebClient

_SECONDS = 10
_PASSING = ("ratelimited", "fatal_error", "internal_error", "service_unavailable", "request_timeout")
_CAUSES = {
    "invalid_auth": "the token is wrong",
    "not_allowed_token_type": "the bot token starts with xoxb-, and the app token with xapp-",
    "not_in_channel": "invite the app to the channel",
    "channel_not_found": "check the channel's ID, and invite the app if it is private",
}


class SlackRefusal(Undelivered):
    def __init__(self, response: "SlackResponse") -> None:
        body = response.data if isinstance(response.data, dict) else {}
        self.code = clip(str(body.get("error") or f"HTTP {response.status_code}"))
        # Only a change to the app or to its token mends it.
        self.is_lasting = response.status_code == HTTPStatus.OK and "error" in body and self.code not in _PASSING
        cause = f"the app needs {clip(str(body['needed']))}" if "needed" in body else _CAUSES.get(self.code)
        method = response.api_url.rpartition("/")[2]
        super().__init__(
            f"Slack answered {method} with {self.code}" + (f" ({cause})" if cause else ""),
            busy=response.status_code == HTTPStatus.TOO_MANY_REQUESTS,
            pause=asked_pause({name.lower(): value for name, value in response.headers.items()}),
        )


def token_in(variable: str) -> str:
    """Checked here, since the error about a bad header would put it in the log."""
    if not re.fullmatch(r"[!-~]+", token := from_environment(variable)):
        raise Undelivered(f"the environment variable {variable} holds more than a token")
    return token


@contextmanager
def calling(slack: Slack) -> Iterator["WebClient"]:
    """The app's client. Whatever goes wrong with a call inside the block leaves it as Undelivered."""
    from slack_sdk.errors import SlackApiError
    from slack_sdk.web import WebClient

    token = token_in(slack.bot_token_env)
    try:
        # The queue does the retrying. The SDK's own would post again at once, when only the answer was lost.
        yield WebClient(token, base_url=slack.api_url, timeout=_SECONDS, retry_handlers=[])
    except SlackApiError as error:
        raise SlackRefusal(error.response) from None
    except (OSError, HTTPException) as error:
        raise Undelivered(f"Slack could not be reached ({type(error).__name__})") from None
