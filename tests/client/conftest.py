import base64
import os
import uuid

import pytest

from holdshort_client import Holdshort
from tests.support.client.parts import CLIENT, POLICY, Desk, Inbox
from tests.support.server import PATIENCE, Server


@pytest.fixture(scope="package")
def webhooks():
    with Inbox("whsec_" + base64.b64encode(os.urandom(24)).decode()) as inbox:
        yield inbox


@pytest.fixture(scope="package")
def live(tmp_path_factory, webhooks):
    """One server for the whole folder, in enforce mode."""
    with Server(tmp_path_factory.mktemp("client"), WEBHOOK_SECRET=webhooks.secret) as server:
        notifications = {"webhooks": [{"url": webhooks.url, "secret_env": "WEBHOOK_SECRET"}]}
        server.start("--mode", "enforce").set_policy(**POLICY, notifications=notifications)
        yield server
        assert "Traceback" not in server.log


@pytest.fixture
def client(live):
    with Holdshort(live.url, live.key("agent"), grace=PATIENCE, observe=False) as gate:
        yield gate


@pytest.fixture
def desk(live):
    with Desk(live, f"run-{uuid.uuid4()}") as desk:
        yield desk


@pytest.fixture
def variables(live):
    """The environment of an agent's process."""
    return {**os.environ, "PYTHONPATH": str(CLIENT), "HOLDSHORT_URL": live.url, "HOLDSHORT_KEY": live.key("agent")}
