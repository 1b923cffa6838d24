"""Whose account a click belongs to. Only an admin, Slack and the identity provider have a say in that."""

from typing import Any

from judge.core.parsing.text import clip
from judge.core.policy.notifications import Slack
from judge.gateway.access import accounts
from judge.gateway.access.roles import MAY_DECIDE, Forbidden, in_words
from judge.gateway.inbox.approvers import person
from judge.gateway.models import Account
from judge.gateway.notifications.slack.api import SlackRefusal, calling

_STRANGER = "Only people of the workspace that holdshort is installed in can decide."


def decider(slack: Slack, *, user_id: str, team_id: str) -> Account:
    """Raises Forbidden, with words for the person, unless they may decide."""
    address = _address_of(slack, user_id, team_id)
    found = _accounts_of(slack, address)
    if not found:
        raise Forbidden(f"No holdshort account goes with your address, {clip(address)}. An admin can add it.")
    # Otherwise one person could be both approvers, here under one name and in the console under the other.
    if len({person(account.name) for account in found}) > 1:
        raise Forbidden(f"Several holdshort accounts go with {clip(address)}. An admin can say which is yours.")
    for account in found:
        if account.role in MAY_DECIDE:
            return account
    raise Forbidden(f"Deciding needs the role {in_words(MAY_DECIDE)}, and yours is {found[0].role}.")


def _address_of(slack: Slack, user_id: str, team_id: str) -> str:
    try:
        with calling(slack) as web:
            own_team = web.auth_test()["team_id"]
            user: dict[str, Any] = web.users_info(user=user_id)["user"]
    except SlackRefusal as refusal:
        if refusal.code in ("user_not_found", "user_not_visible"):
            raise Forbidden(_STRANGER) from None
        raise
    # In a shared channel, another company's Slack could give its people any address.
    if not own_team == team_id == user.get("team_id") or user.get("is_bot") or user.get("deleted"):
        raise Forbidden(_STRANGER)
    address: str | None = user.get("profile", {}).get("email")
    if not address or user.get("is_email_confirmed") is False:
        raise Forbidden(
            "Slack gave no confirmed email address for you, so holdshort cannot tell who you are. "
            "The app needs the scope users:read.email."
        )
    return address


def _accounts_of(slack: Slack, address: str) -> list[Account]:
    for listed, name in slack.people.items():
        if _is_same(listed, address):
            account = accounts.named(name)
            return [account] if account and account.role else []
    # With single sign-on, people may have chosen their own names.
    active = Account.objects.exclude(role="").order_by("pk")
    return [account for account in active if _is_same(account.email if account.subject else account.name, address)]


def _is_same(address: str, other: str) -> bool:
    """In any case of ASCII letters only, since Unicode's folding makes one address of two."""
    return address.encode().lower() == other.encode().lower()
