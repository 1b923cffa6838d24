"""Taking clicks over a connection that we open, for an install with no public address.

Each worker that does the sweep keeps one. Slack sends a click down any one of them.
"""

import logging
import threading
from contextlib import closing, suppress
from typing import TYPE_CHECKING, Any

from django.db import Error, connection

from judge.core.errors import BadInput
from judge.core.policy.notifications import Slack
from judge.gateway.notifications.senders import Undelivered
from judge.gateway.notifications.slack import clicks
from judge.gateway.notifications.slack.api import calling, token_in
from judge.gateway.notifications.slack.trouble import clear_trouble, note_trouble

if TYPE_CHECKING:
    from slack_sdk.socket_mode.client import BaseSocketModeClient
    from slack_sdk.socket_mode.request import SocketModeRequest

logger = logging.getLogger(__name__)

_SHORTEST_PAUSE, _LONGEST_PAUSE = 1, 60
# The SDK takes six pings to give up on a connection that was cut without a word.
_OPTIONS: dict[str, Any] = {"auto_reconnect_enabled": False, "ping_interval": 2, "concurrency": 2}


class _Listener(threading.Thread):
    """It reconnects in the SDK's place, which would neither slow down nor say why it fails."""

    def __init__(self, slack: Slack, token_variable: str) -> None:
        super().__init__(name="slack", daemon=True)
        self.slack, self.stopping, self._token_variable = slack, threading.Event(), token_variable

    def run(self) -> None:
        pause = 0
        while not self.stopping.wait(pause):
            try:
                self._listen()
                pause = _SHORTEST_PAUSE
            except Exception as error:
                pause = min(max(2 * pause, _SHORTEST_PAUSE), _LONGEST_PAUSE)
                cause = error if isinstance(error, Undelivered) else type(error).__name__
                with suppress(Error):  # the sweep reports an outage of the database
                    note_trouble(f"Socket Mode cannot connect: {cause}")
                connection.close()

    def _listen(self) -> None:
        """Returns when the connection is lost, or no longer wanted."""
        from slack_sdk.socket_mode.builtin import SocketModeClient

        token = token_in(self._token_variable)
        with calling(self.slack) as web, closing(SocketModeClient(token, web_client=web, **_OPTIONS)) as client:
            client.socket_mode_request_listeners.append(_take)
            client.connect()
            if not client.is_connected():
                raise Undelivered("its WebSocket did not open")
            clear_trouble()
            connection.close()
            while client.is_connected() and not self.stopping.wait(_SHORTEST_PAUSE):
                pass


def _take(client: "BaseSocketModeClient", request: "SocketModeRequest") -> None:
    """A click that could not be stored is not acknowledged, so Slack tells the person that it failed."""
    try:
        clicks.receive(request.payload)
    except BadInput as error:
        logger.warning("A click in Slack could not be read. %s", error)
    finally:
        connection.close()
    client.send_socket_mode_response({"envelope_id": request.envelope_id})


_listener: _Listener | None = None
_changing = threading.Lock()


def keep_to(slack: Slack | None) -> None:
    """Open, replace or close this process's connection, as the policy now says."""
    global _listener
    with _changing:
        if _listener and _listener.slack != slack:
            _listener.stopping.set()
            _listener = None
            clear_trouble()
        if slack and slack.app_token_env and not _listener:
            _listener = _Listener(slack, slack.app_token_env)
            _listener.start()
