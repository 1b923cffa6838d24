import httpx

from tests.support.client.mcp_remote import TOKEN
from tests.support.client.parts import POLICY, Desk
from tests.support.server import PATIENCE, Server, eventually
from tests.support.services import Postgres


def refund(amount):
    params = {"name": "create_refund", "arguments": {"order_id": "R-7", "amount": amount}}
    return {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}


def test_nothing_is_forwarded_without_the_database_and_a_held_call_outlasts_that(tmp_path, remote):
    shop = {"url": remote.url("stateless"), "api_key_env": "TOKEN"}
    with (
        Postgres() as postgres,
        Server(tmp_path, HOLDSHORT_DATABASE_URL=postgres.url, TOKEN=TOKEN, no_proxy="127.0.0.1") as server,
    ):
        server.start("--mode", "enforce").set_policy(**POLICY, mcp_servers={"shop": shop})
        headers = {"Authorization": f"Bearer {server.key('agent')}"}
        with (
            httpx.Client(base_url=server.url, headers=headers, timeout=PATIENCE, trust_env=False) as http,
            Desk(server, "") as desk,
            http.stream("POST", "/mcp/shop", json=refund(900)) as held,
        ):
            postgres.stop()
            refused = http.post("/mcp/shop", json=refund(40))
            postgres.start()
            eventually(lambda: server.call("GET", "/v1/reviews", by="reviewer").status_code == 200)
            desk.decide("allow")

            assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
            assert b"Refunded 900" in held.read()
    assert remote.ledger == [900]
