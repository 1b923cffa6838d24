"""Telling a database that cannot serve from a fault of holdshort's own."""

from django.db import InterfaceError, OperationalError, connection

_READ_ONLY = "25006"


def is_read_only(error: BaseException) -> bool:
    return getattr(error.__cause__, "sqlstate", None) == _READ_ONLY


def is_outage(error: BaseException) -> bool:
    return isinstance(error, OperationalError | InterfaceError) or is_read_only(error)


def reconnect_if_read_only(error: BaseException) -> None:
    """After a failover, the open connection may lead to what is now the standby."""
    if is_read_only(error):
        connection.close()
