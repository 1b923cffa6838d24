from django.utils import timezone

from judge.gateway.credentials import checked_name, digest, new_token
from judge.gateway.models import ApiKey
from judge.gateway.roles import Role


def create_key(name: str, role: Role) -> str:
    """Returns the key itself, which is not stored and cannot be shown again."""
    key = f"hs_{new_token()}"
    ApiKey.objects.create(name=checked_name(name), role=role, digest=digest(key), prefix=key[:10])
    return key


def find_key(key: str) -> ApiKey | None:
    try:
        return ApiKey.objects.get(digest=digest(key), revoked_at=None)
    except ApiKey.DoesNotExist:
        return None


def revoke_keys(name_or_prefix: str) -> int:
    live = ApiKey.objects.filter(revoked_at=None)
    chosen = live.filter(name=name_or_prefix) | live.filter(prefix=name_or_prefix)
    return chosen.update(revoked_at=timezone.now())
