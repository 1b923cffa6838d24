"""People's accounts, and signing in by one-time link or by password. `by` is the role of whoever makes a change."""

from datetime import timedelta

from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from judge.core.errors import BadInput
from judge.core.parsing.text import clip
from judge.gateway import audit
from judge.gateway.access import keys, sign_in_limits
from judge.gateway.access.credentials import checked_name, digest, is_name, new_token
from judge.gateway.access.roles import Forbidden, Role, check_grantable
from judge.gateway.config.setup import changing
from judge.gateway.inbox.approvers import person
from judge.gateway.models import Account, ApiKey, SignInLink

LINK_LIFETIME = timedelta(hours=24)


def named(name: str) -> Account | None:
    """In any letter case. Of accounts that were made when case told them apart, the exact name wins."""
    if not is_name(name):
        return None
    alike = [pk for pk, other in Account.objects.values_list("pk", "name") if other.casefold() == name.casefold()]
    accounts = Account.objects.filter(pk__in=alike).order_by("pk")
    return accounts.filter(name=name).first() or accounts.first()


def create_link_token(name: str, role: Role | None, *, author: str = audit.SERVER, by: str = Role.ADMIN) -> str:
    """Create the account or recover it. Without a role, it keeps the one it has."""
    with changing():
        account = named(checked_name(name))
        if account and by != Role.ADMIN:
            raise Forbidden(f"The name {name} is taken. Only an admin may make a link that signs in as someone else.")
        if role is None and not (account and account.role):
            raise BadInput(f"There is no account named {name}. Give it a role to create it.")
        account = account or Account(name=name, password=make_password(None))
        _refuse_if_federated(account)
        if role:
            _give_role(account, role, author, by)
        sign_in_limits.forgive(name.casefold())
        token = new_token()
        SignInLink.objects.create(account=account, digest=digest(token), expires_at=timezone.now() + LINK_LIFETIME)
        audit.record(author, "user", f"made a sign-in link for {name}")
    return token


def invite(name: str, role: Role, *, author: str, by: str) -> str:
    """A link for a new account. A name that is in use is refused, so that a slip changes nobody's role."""
    with changing():
        if (existing := named(checked_name(name))) and existing.role:
            raise BadInput(f"There is already an account named {existing.name}.")
        return create_link_token(name, role, author=author, by=by)


def set_role(name: str, role: Role, *, author: str, by: str = Role.ADMIN) -> None:
    with changing():
        account = _existing(name)
        _refuse_if_federated(account)
        _give_role(account, role, author, by)


def remove(name: str, *, author: str, by: str = Role.ADMIN) -> None:
    with changing():
        account = _existing(name)
        check_grantable(account.role or Role.ADMIN, by=by)
        _keep_an_admin(account)
        account.removed_at = timezone.now()
        shut_out(account)
        audit.record(author, "user", f"removed {name}")
        keys.revoke(_own_keys(account), author=author)


def _own_keys(account: Account) -> QuerySet[ApiKey]:
    """A key that bears a person's name, such as `ana/laptop`, acts as that person."""
    others = Account.objects.exclude(role="").exclude(pk=account.pk).values_list("name", flat=True)
    is_only_one = person(account.name) not in map(person, others)
    held = ApiKey.objects.filter(revoked_at=None).exclude(role=Role.AGENT)
    own = [
        key.pk
        for key in held
        if f"{key.name}/".startswith(f"{account.name}/") or (is_only_one and person(key.name) == person(account.name))
    ]
    return held.filter(pk__in=own)


def readmit(name: str, *, author: str) -> None:
    """Let a removed person use single sign-on again. The provider says with which role."""
    with transaction.atomic():
        removed = Account.objects.filter(name=checked_name(name)).exclude(removed_at=None).exclude(subject=None)
        if not removed.update(removed_at=None):
            raise BadInput(f"{name} is not a removed account of single sign-on.")
        audit.record(author, "user", f"let {name} use single sign-on again")


def shut_out(account: Account) -> None:
    """The new, unusable password ends its sessions for good, even if it is given a role again."""
    account.role = ""
    account.set_unusable_password()
    account.save()
    SignInLink.objects.filter(account=account).delete()


def set_password(account: Account, password: str) -> None:
    _refuse_if_federated(account)
    account.set_password(password)
    with transaction.atomic():
        Account.objects.filter(pk=account.pk).exclude(role="").update(password=account.password)
        audit.record(account.name, "user", "set their password")


def use_link(token: str) -> Account | None:
    link = SignInLink.objects.filter(digest=digest(token), expires_at__gt=timezone.now()).first()
    # Of two people who open one link at once, only one deletes the row.
    return link.account if link and SignInLink.objects.filter(pk=link.pk).delete()[0] else None


def check_password(name: str, password: str, *, address: str = "", browser: str = "") -> Account | None:
    """Raises Throttled after too many wrong ones, whether or not the account exists."""
    attempt = sign_in_limits.Attempt(name.casefold(), address, browser)
    sign_in_limits.take_try(attempt)
    account = named(name)
    if account is None or not account.role:
        make_password(password)  # take as long as a real check, so that timing reveals no names
        return None
    if not account.check_password(password):
        return None
    sign_in_limits.give_back(attempt)
    return account


def _existing(name: str) -> Account:
    if (account := named(name)) and not account.removed_at:
        return account
    raise BadInput(f"There is no account named {clip(name)}.")


def _give_role(account: Account, role: Role, author: str, by: str) -> None:
    earlier = account.role
    for touched in filter(None, (role, earlier)):
        check_grantable(touched, by=by)
    if role == earlier:
        return
    _keep_an_admin(account)
    account.role, account.removed_at = role, None
    account.save()
    # Whoever made an unused link may have had the right to the old role only.
    SignInLink.objects.filter(account=account).delete()
    change = f"changed {account.name} from {earlier} to {role}" if earlier else f"added {account.name} as {role}"
    audit.record(author, "user", change)


def _keep_an_admin(leaving: Account) -> None:
    """Call it under the lock of `changing`, or two admins could remove each other."""
    if leaving.role == Role.ADMIN and not Account.objects.filter(role=Role.ADMIN).exclude(pk=leaving.pk).exists():
        raise BadInput(f"{leaving.name} is the last admin. Make someone else an admin first.")


def _refuse_if_federated(account: Account) -> None:
    """A link, a password or a role set here would outlast what the provider says."""
    if account.subject:
        raise BadInput(f"{account.name} uses single sign-on, so the identity provider holds their password and role.")
