import pytest

from tests.support.client.mcp_remote import SDK_SERVERS, TOKEN, Remote
from tests.support.client.parts import POLICY, Desk
from tests.support.server import Server, free_port

NO_DESTROYING = {"name": "no-destroying", "when": 'effect == "destroy" && metadata.host == "mcp"', "verdict": "deny"}
POISONED = 'action == "get_errors" ? result.error.message == "poison" : result == "poison"'
NO_POISON = {"name": "no-poison", "point": "after_tool_call", "when": POISONED, "verdict": "deny"}


@pytest.fixture(scope="module")
def running_remote():
    with Remote() as remote:
        yield remote


@pytest.fixture
def remote(running_remote):
    running_remote.ledger.clear()
    running_remote.requests.clear()
    return running_remote


@pytest.fixture(scope="module")
def live(tmp_path_factory, running_remote):
    """Two web processes, so that nothing may rest on one's memory."""
    servers = {name: {"url": running_remote.url(name), "api_key_env": "SHOP_MCP_TOKEN"} for name in SDK_SERVERS}
    scripted = {"url": running_remote.url("scripted"), "api_key_env": "SHOP_MCP_TOKEN"}
    servers |= {
        "scripted": scripted,
        "own-header": {**scripted, "api_key_header": "X-Api-Key"},
        "private": {**scripted, "agents": ["another"]},
        "unset": {**scripted, "api_key_env": "NOT_SET"},
        "no-key": {"url": scripted["url"]},
        "down": {"url": f"http://127.0.0.1:{free_port()}/secret-path"},
    }
    with Server(tmp_path_factory.mktemp("mcp"), SHOP_MCP_TOKEN=TOKEN, no_proxy="127.0.0.1") as server:
        server.policy = {"rules": [*POLICY["rules"], NO_DESTROYING, NO_POISON], "mcp_servers": servers}
        server.start("--mode", "enforce", "--web-workers", 2).set_policy(**server.policy)
        yield server
        assert "Traceback" not in server.log


@pytest.fixture
def desk(live):
    with Desk(live, "") as desk:
        yield desk
