"""Hosts that share a PostgreSQL must agree on the secret key, so the database holds it unless it is set."""

import os

from judge.site import environment


def is_in_database() -> bool:
    return bool(os.environ.get(environment.DATABASE_URL)) and not os.environ.get(environment.SECRET_KEY)


def shared_key() -> str:
    """The first host to ask gives its own."""
    from django.db import connection

    from judge.gateway.models import SharedKey

    if SharedKey._meta.db_table not in connection.introspection.table_names():
        return environment.secret_key()  # an earlier release's database, being backed up
    return SharedKey.objects.get_or_create(pk=1, defaults={"key": environment.secret_key})[0].key
