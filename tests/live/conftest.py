import contextlib

import pytest

from tests.support.server import Server
from tests.support.services import Postgres, Redis


@pytest.fixture(scope="module", params=["sqlite", "postgresql-redis"])
def live(request, tmp_path_factory):
    """A server with two web processes, in enforce mode with RULES, on each kind of storage."""
    with contextlib.ExitStack() as stack:
        variables = {}
        if request.param != "sqlite":
            variables["HOLDSHORT_REDIS_URL"] = stack.enter_context(Redis()).url
            variables["HOLDSHORT_DATABASE_URL"] = stack.enter_context(Postgres()).url
        server = stack.enter_context(Server(tmp_path_factory.mktemp("live"), **variables))
        server.start("--mode", "enforce", "--web-workers", 2).set_policy()
        for role in ("agent", "reviewer"):
            server.key(role)
        yield server
        assert "Traceback" not in server.log
