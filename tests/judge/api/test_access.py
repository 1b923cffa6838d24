import re

import pytest

from judge.api import schema
from judge.api.urls import urlpatterns
from judge.core.request import FIELDS
from judge.gateway.access.keys import revoke_keys
from judge.gateway.models import ApiKey
from tests.support.gate import error_of
from tests.support.roles import PEOPLE, table

ROUTES = table("API")


@pytest.mark.parametrize(("method", "path"), ROUTES)
def test_each_route_admits_its_roles_and_no_others(gate, method, path):
    url = re.sub(r"\{\w+\}", "1", path.replace("reviews/{id}", f"reviews/{gate.hold()['id']}"))

    statuses = {role: gate.call(method, url, {}, by=role).status_code for role in ("agent", "admin", *PEOPLE)}

    assert {role for role, status in statuses.items() if status != 403} == {"admin", *ROUTES[method, path]}
    assert set(statuses.values()) <= {200, 400, 403, 404}
    assert "Bearer" in error_of(gate.call(method, url, {}, by=None), 401)


def test_the_matrix_and_the_openapi_document_cover_every_route(gate):
    paths = gate.ok("GET", "/openapi.json", by=None)["paths"]

    assert {(method.upper(), path) for path in paths for method in paths[path]} == {*ROUTES, ("GET", "/healthz")}
    assert len(paths) == 1 + sum(str(route.pattern).startswith("v1/") for route in urlpatterns)


def test_the_openapi_shapes_have_the_real_fields(gate):
    review = gate.ok("GET", f"/v1/reviews/{gate.hold()['id']}")

    assert set(schema.Step().fields) == set(FIELDS)
    assert set(schema.Review().fields) == set(review)
    assert set(schema.Signal().fields) == set(review["signals"][0])
    assert set(schema.MisfireRow().fields) == set(gate.misfires()["create_refund"])
    assert set(schema.Modes().fields) == set(gate.set_mode("shadow", agent="nobody"))


def test_an_agent_cannot_read_or_redeem_anothers_review(gate):
    review = gate.hold()
    gate.decide(review, "allow")
    other = ("other", "agent")

    error_of(gate.call("GET", f"/v1/reviews/{review['id']}", by=other), 404)
    error_of(gate.call("POST", f"/v1/reviews/{review['id']}/redeem", {"action": "x"}, by=other), 404)
    assert gate.read(review)["approval"] == "open"


def test_keys_are_stored_hashed_and_can_be_revoked(gate):
    key = gate.key("agent")
    assert key not in str(list(ApiKey.objects.values()))

    revoke_keys("agent")

    assert "revoked" in error_of(gate.call("POST", "/v1/review", {"action": "x"}, by="agent"), 401)
