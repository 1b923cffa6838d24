import pytest
from django.test import Client
from django.urls import reverse

import evals.urls
import reviews.urls
from tests.support.roles import PEOPLE, table

ROUTES = table("PAGES")
# Those whose names start with "sign-" are open to all.
PATTERNS = {
    route.name: route.pattern
    for route in (*reviews.urls.urlpatterns, *evals.urls.urlpatterns)
    if not route.name.startswith("sign-")
}


@pytest.mark.parametrize(("method", "name"), ROUTES)
def test_each_page_admits_its_roles_and_no_others(gate, signed_in, method, name):
    arguments = {key: gate.hold()["id"] if key == "uid" else 1 for key in PATTERNS[name].converters}
    url = reverse(name, kwargs=arguments)

    statuses = {role: signed_in(role).generic(method, url).status_code for role in ("admin", *PEOPLE)}

    assert {role for role, status in statuses.items() if status != 403} == {"admin", *ROUTES[method, name]}
    assert set(statuses.values()) <= {200, 204, 302, 400, 403, 404, 409}
    assert Client().generic(method, url).url.startswith("/sign-in")


def test_the_matrix_covers_every_page():
    assert set(PATTERNS) == {name for _, name in ROUTES}
