"""Trying the Slack settings, without posting anything."""

from judge.core.policy.notifications import Slack
from judge.gateway.access import accounts
from judge.gateway.notifications.senders import Undelivered, from_environment
from judge.gateway.notifications.slack.api import calling, token_in

SCOPES = ("chat:write", "users:read", "users:read.email")


def faults(slack: Slack) -> list[str]:
    found = []
    for check in (_scopes, _channel, _signing_secret, _app_token, _people):
        try:
            check(slack)
        except Undelivered as fault:
            found.append(str(fault))
    return [fault[0].upper() + fault[1:] for fault in dict.fromkeys(found)]


def _scopes(slack: Slack) -> None:
    with calling(slack) as web:
        headers = {name.lower(): value for name, value in web.auth_test().headers.items()}
    granted = headers.get("x-oauth-scopes", "").replace(",", " ").split()
    if missing := [scope for scope in SCOPES if scope not in granted]:
        raise Undelivered(f"the app needs {', '.join(missing)}")


def _channel(slack: Slack) -> None:
    with calling(slack) as web:
        channel = web.conversations_info(channel=slack.channel)["channel"]
    if channel.get("is_archived"):
        raise Undelivered(f"the channel {slack.channel} is archived")
    if not channel.get("is_member"):
        raise Undelivered(f"the app has not been invited to {slack.channel}")


def _signing_secret(slack: Slack) -> None:
    if slack.signing_secret_env:
        from_environment(slack.signing_secret_env)


def _app_token(slack: Slack) -> None:
    if slack.app_token_env:
        with calling(slack) as web:
            web.apps_connections_open(app_token=token_in(slack.app_token_env))


def _people(slack: Slack) -> None:
    if unknown := [name for name in slack.people.values() if not accounts.named(name)]:
        raise Undelivered(f"no account has these names, which are under people: {', '.join(unknown)}")
