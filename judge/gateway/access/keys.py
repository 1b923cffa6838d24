from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from judge.gateway import audit
from judge.gateway.access.credentials import checked_name, digest, new_token
from judge.gateway.access.roles import Role, check_grantable
from judge.gateway.models import ApiKey


def create_key(name: str, role: Role, *, author: str = audit.SERVER, by: str = Role.ADMIN) -> str:
    """Returns the key itself, which is not stored and cannot be shown again. `by` is the author's role."""
    check_grantable(role, by=by)
    key = f"hs_{new_token()}"
    with transaction.atomic():
        made = ApiKey.objects.create(
            name=checked_name(name), role=role, digest=digest(key), prefix=key[:10], created_by=author
        )
        audit.record(author, "key", f"created {_described(made)}")
    return key


def revoke_keys(name_or_prefix: str, *, author: str = audit.SERVER) -> int:
    return revoke(ApiKey.objects.filter(Q(name=name_or_prefix) | Q(prefix=name_or_prefix)), author=author)


def revoke(chosen: QuerySet[ApiKey], *, author: str, by: str = Role.ADMIN) -> int:
    with transaction.atomic():
        live = list(chosen.filter(revoked_at=None).select_for_update())
        for key in live:
            check_grantable(key.role, by=by)
            key.revoked_at = timezone.now()
            key.save(update_fields=["revoked_at"])
            audit.record(author, "key", f"revoked {_described(key)}")
    return len(live)


def _described(key: ApiKey) -> str:
    return f"the {key.role} key {key.name} ({key.prefix}…)"
