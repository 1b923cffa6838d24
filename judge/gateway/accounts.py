"""Signing in, by one-time link or by password."""

from datetime import timedelta

from django.contrib.auth.hashers import make_password
from django.db.models import F
from django.utils import timezone

from judge.core.errors import BadInput
from judge.gateway.credentials import checked_name, digest, is_name, new_token
from judge.gateway.models import Account, SignInLink
from judge.gateway.roles import Role

LINK_LIFETIME = timedelta(hours=24)
PASSWORD_TRIES = 10
LOCKOUT = timedelta(minutes=15)


def create_link_token(name: str, role: Role | None) -> str:
    """Create the account or recover it. Without a role, it keeps the one it has."""
    account = Account.objects.filter(name=checked_name(name)).first()
    if account is None:
        if role is None:
            raise BadInput(f"There is no account named {name}. Give it a role to create it.")
        account = Account(name=name, password=make_password(None))
    account.role = role or account.role
    account.failed_sign_ins = 0
    account.save()
    token = new_token()
    SignInLink.objects.create(account=account, digest=digest(token), expires_at=timezone.now() + LINK_LIFETIME)
    return token


def use_link(token: str) -> Account | None:
    link = SignInLink.objects.filter(digest=digest(token), expires_at__gt=timezone.now()).first()
    # Of two people who open one link at once, only one deletes the row.
    return link.account if link and SignInLink.objects.filter(pk=link.pk).delete()[0] else None


def check_password(name: str, password: str) -> Account | None:
    named = Account.objects.filter(name=name) if is_name(name) else Account.objects.none()
    now = timezone.now()
    named.filter(last_failed_at__lt=now - LOCKOUT).update(failed_sign_ins=0)
    # A try is counted before the password is checked, so that parallel guesses cannot exceed the limit.
    counted = named.filter(failed_sign_ins__lt=PASSWORD_TRIES).update(
        failed_sign_ins=F("failed_sign_ins") + 1, last_failed_at=now
    )
    if not counted:
        make_password(password)  # take as long as a real check, so that timing reveals no names
        return None
    account = named.get()
    if not account.check_password(password):
        return None
    named.update(failed_sign_ins=0)
    return account
