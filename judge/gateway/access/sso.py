"""Accounts that an identity provider vouches for. They go by its id for the person, and never by name."""

import json
import re
from dataclasses import dataclass

from django.contrib.auth.hashers import make_password

from judge.gateway import audit
from judge.gateway.access.accounts import shut_out
from judge.gateway.access.credentials import digest, is_name
from judge.gateway.access.roles import Forbidden, Role
from judge.gateway.config.setup import changing
from judge.gateway.models import Account

ACTOR = "single sign-on"


@dataclass(frozen=True)
class Identity:
    issuer: str
    subject: str
    name: str
    role: Role | None
    verified_email: str = ""


def admit(identity: Identity) -> Account:
    subject = digest(json.dumps([identity.issuer, identity.subject]))
    with changing():
        account = Account.objects.filter(subject=subject).first()
        if account is None and identity.role:
            account = Account(name=_free_name(identity.name, subject), subject=subject, password=make_password(None))
        if account and not account.removed_at:
            _follow_provider(account, identity.role)
            email = identity.verified_email if is_name(identity.verified_email) else ""
            Account.objects.filter(pk=account.pk).update(email=email)
    if account and account.removed_at:
        raise Forbidden("Your account was removed from holdshort. An admin can let you back in.")
    if account is None or not account.role:
        raise Forbidden("None of your groups has a role in holdshort. Ask whoever runs it to add you to one.")
    return account


def _follow_provider(account: Account, role: Role | None) -> None:
    earlier = account.role
    if role and role != earlier:
        account.role = role
        account.save()
        change = f"changed {account.name} from {earlier} to {role}" if earlier else f"added {account.name} as {role}"
        audit.record(ACTOR, "user", change)
    elif earlier and not role:
        shut_out(account)
        audit.record(ACTOR, "user", f"took the role {earlier} from {account.name}, who is in none of the groups")


def _free_name(wanted: str, subject: str) -> str:
    cleaned = re.sub(r"[^\w .@:+/-]", "_", wanted[:80]).strip(" .@:+/-")
    name = cleaned if is_name(cleaned) else "user"
    choices = (name, f"{name}/sso", f"{name}/{subject[:16]}")
    return next(choice for choice in choices if not Account.objects.filter(name__iexact=choice).exists())
